//! From what was learned to rules with their true counts.

use super::Admission;
use super::corpus::Corpus;
use super::together::Together;
use crate::Rules;
use crate::db::Origin;
use crate::interrupt::Interrupt;
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::index::WeightedRule;
use crate::recommend::popularity::Popularity;
use crate::results::{Chunk, Store};
use crate::rules::RuleRecord;
use crate::run::Flow;

/// A rule for an antecedent that the context gives.
#[derive(Clone, Copy, Default)]
pub(super) struct Proposal {
    pub(super) consequent: Popularity,
    /// Among the rows of the [`Corpus`].
    count: u32,
    pub(super) weight: f32,
    pub(super) vote: f32,
}

impl Proposal {
    pub(super) fn new(consequent: Popularity, count: u32, weight: f32, vote: f32) -> Self {
        Self { consequent, count, weight, vote }
    }
}

/// The rules of one piece of work.
pub(super) struct RuleBuffer<'a> {
    admission: &'a Admission<'a>,
    ids: Vec<u32>,
    records: Vec<RuleRecord>,
    weights: Vec<WeightedRule>,
    allowance: RunAllowance<'a>,
}

impl RuleBuffer<'_> {
    /// Adds the rules of one antecedent of one or two items, the less popular first.
    pub(super) fn add(&mut self, antecedent: &[Popularity], antecedent_count: u32, proposals: &[Proposal]) -> Flow {
        let (corpus, lease) = (self.admission.corpus, &self.allowance.lease);
        lease.reserve(&mut self.ids, 3 * proposals.len())?;
        lease.reserve(&mut self.records, proposals.len())?;
        lease.reserve(&mut self.weights, proposals.len())?;
        let [first, last] = [0, antecedent.len() - 1].map(|position| corpus.order.id(antecedent[position]));
        let (low, high, len) = (first.min(last), first.max(last), antecedent.len() + 1);
        for &Proposal { consequent, count, weight, vote } in proposals {
            let missed = corpus.cuts.missed(antecedent[0], antecedent[1..].iter().copied().chain([consequent]));
            if missed > 0 && !self.admission.admits(antecedent_count, consequent, count + missed) {
                continue;
            }
            let (start, id) = (self.ids.len(), corpus.order.id(consequent));
            // Without a branch, as the order of the ids is a guess. A single antecedent item is both low and high.
            let position = usize::from(low < id) + usize::from(high < id && low < high);
            let middle = if low < high { id.clamp(low, high) } else { id.max(high) };
            self.ids.extend_from_slice(&[id.min(low), middle, id.max(high)]);
            self.ids.truncate(start + len);
            self.records.push(RuleRecord {
                start: start as u32,
                antecedent: ((1 << len) - 1) ^ (1 << position),
                consequent: 1 << position,
                count: count + missed,
                antecedent_count,
                consequent_count: corpus.true_count(consequent),
            });
            let units = |value: f32| (value * WeightedRule::UNITS as f32) as u32;
            self.weights.push(WeightedRule { item: consequent, weight: units(weight), vote: units(vote) });
        }
        Ok(())
    }
}

/// The rules that `propose` adds for each frequent item in turn, which count as the run's results, and their weights.
pub(super) fn collect_rules<T>(
    origin: &Origin<T>,
    corpus: &Corpus<'_>,
    admission: &Admission<'_>,
    allowance: &RunAllowance<'_>,
    propose: impl Fn(Popularity, &mut Together<'_>, &mut RuleBuffer<'_>) -> Flow + Sync,
) -> Flow<(Rules<T>, Vec<WeightedRule>)> {
    let scratch = allowance.temporary();
    let pieces = corpus.map_pieces(|items, together| {
        let mut rules = RuleBuffer {
            admission,
            ids: Vec::new(),
            records: Vec::new(),
            weights: Vec::new(),
            allowance: scratch.temporary(),
        };
        for item in items {
            propose(item, together, &mut rules)?;
        }
        corpus.run.add_results(rules.records.len() as u128)?;
        let chunk = Chunk { ids: allowance.copy(&rules.ids)?, records: allowance.copy(&rules.records)? };
        Ok((chunk, scratch.copy(&rules.weights)?))
    })?;
    let len = pieces.iter().map(|(_, weights)| weights.len()).sum();
    crate::results::check_collected(len as u64)?;
    let (mut chunks, mut all_weights) = (allowance.vec(pieces.len())?, allowance.vec(len)?);
    for (chunk, weights) in pieces.into_iter().filter(|(_, weights)| !weights.is_empty()) {
        allowance.check()?;
        chunks.push(chunk);
        all_weights.extend(weights);
    }
    Ok((Rules::new(origin.clone(), Store::new(chunks)), all_weights))
}
