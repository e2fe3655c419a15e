//! The weights of rules between two items: for each consequent, a ridge regression with no negative weights.
//!
//! It predicts whether a basket holds the consequent from which candidates it holds, as SLIM does (Ning and
//! Karypis, 2011). That needs only the counts of the pairs among the candidates.

use std::cmp::Reverse;

use super::corpus::{Corpus, group_by_item};
use super::partners::{Partner, Partners};
use super::rule_buffer::Proposal;
use super::together::Together;
use crate::db::Postings;
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::popularity::Popularity;
use crate::run::Flow;

/// The ridge penalty, in baskets.
const PENALTY: f32 = 35.0;
/// Whether each sweep also tries the weights that are zero, which mostly stay so.
const SWEEPS: [bool; 6] = [true, true, false, true, false, false];
const MOST_CANDIDATES: usize = 200;
/// The most pairs of candidates over all consequents, at 4 bytes each.
const MOST_OVERLAPS: usize = 1 << 27;
/// A smaller weight changes next to no list.
const LEAST_WEIGHT: f32 = 0.003;
/// The penalty shrinks the weights of rare consequents most. Dividing by this power of a consequent's count makes
/// up for that.
const RARITY_BONUS: f32 = 0.1;
/// The place of the item whose count that bonus is relative to. The very first are often outliers, such as a carrier bag.
const ORDINARY_BEST_SELLER: usize = 21;
/// The units in a weight of 1, which is the most.
const UNITS: f32 = 65536.0;

/// An item that may help to predict a consequent.
#[derive(Clone, Copy)]
struct Predictor {
    item: Popularity,
    /// The count of its pair with the consequent.
    count: u32,
    /// Where its counts with the consequent's earlier candidates start, among all its overlaps.
    overlaps: u32,
}

/// The weights that are not zero.
pub(super) struct PairWeights {
    /// The antecedents of each consequent with their weights in [`UNITS`], those that predict most first.
    by_consequent: Vec<Vec<(Popularity, u32)>>,
    by_antecedent: Postings<Proposal>,
}

impl PairWeights {
    /// With the bonus for rarity.
    pub(super) fn of_antecedent(&self, item: Popularity) -> impl Iterator<Item = Proposal> {
        self.by_antecedent.list(item.0).iter().copied()
    }

    /// By how much the count of `consequent` in the rows that were counted exceeds what the weights expect, unless
    /// that is `least` or less.
    #[inline]
    pub(super) fn excess(&self, consequent: Popularity, together: &Together<'_>, least: f32) -> Option<f32> {
        let count = together.get(consequent) as f32;
        let (most_expected, mut expected) = (((count - least) * UNITS) as i64, 0);
        for block in self.by_consequent[consequent].chunks(16) {
            expected +=
                block.iter().map(|&(item, weight)| i64::from(together.get(item)) * i64::from(weight)).sum::<i64>();
            if expected >= most_expected {
                return None;
            }
        }
        (expected < most_expected).then(|| count - expected as f32 / UNITS)
    }
}

pub(super) fn solve(corpus: &Corpus<'_>, partners: &[Partners], tables: &RunAllowance<'_>) -> Flow<PairWeights> {
    let (items, scratch) = (Popularity::first(corpus.item_count()), tables.temporary());
    let candidates = corpus.run.phase(0.1, || candidates(corpus, partners, &scratch))?;
    let overlaps = corpus.run.phase(0.6, || overlaps(corpus, partners, &candidates, &scratch))?;
    let learned = tables.temporary();
    let weights = corpus.map_items(&learned, |consequent, _| {
        let candidates = &candidates[consequent];
        let weights = descend(corpus, candidates, &overlaps);
        let weighted = candidates.iter().zip(weights).filter(|&(_, weight)| weight >= LEAST_WEIGHT);
        let keep = |(candidate, weight): (&Predictor, f32)| ((candidate.item, candidate.count), weight);
        learned.copy(&weighted.map(keep).collect::<Vec<_>>())
    })?;
    drop((candidates, overlaps, scratch));

    let ordinary = items.clone().take(ORDINARY_BEST_SELLER).last().map_or(1, |item| corpus.true_count(item));
    let rules = items.zip(&weights).flat_map(|(consequent, weights)| {
        let bonus = (ordinary as f32 / corpus.true_count(consequent) as f32).powf(RARITY_BONUS);
        let rule = move |&((item, count), weight)| (item, Proposal::new(consequent, count, weight * bonus, 0.0));
        weights.iter().map(rule)
    });
    let by_consequent = corpus.map_items(tables, |consequent, _| {
        let in_units = |&((item, _), weight): &(Partner, f32)| (item, (weight * UNITS) as u32);
        let mut antecedents = tables.collect(weights[consequent].iter().map(in_units))?;
        antecedents.sort_unstable_by_key(|&(item, weight)| Reverse(u64::from(corpus.count(item)) * u64::from(weight)));
        Ok(antecedents)
    })?;
    Ok(PairWeights { by_antecedent: group_by_item(corpus, rules, tables)?, by_consequent })
}

/// Each consequent's leaders and those that it follows, ascending.
fn candidates(corpus: &Corpus<'_>, partners: &[Partners], tables: &RunAllowance<'_>) -> Flow<Vec<Vec<Predictor>>> {
    let scratch = tables.temporary();
    let offers = Popularity::first(partners.len()).zip(partners).flat_map(|(item, partners)| {
        partners.followers.iter().map(move |&(consequent, count)| (consequent, (item, count)))
    });
    let offers = group_by_item(corpus, offers, &scratch)?;
    let mut candidates = corpus.map_items(tables, |consequent, _| {
        let (offers, leaders) = (offers.list(consequent.0), &partners[consequent.index()].leaders);
        let mut all = corpus.run.ledger.vec(offers.len() + leaders.len())?;
        all.extend_from_slice(offers);
        all.extend(leaders.iter().filter(|leader| offers.binary_search(leader).is_err()));
        let most = (2 * corpus.quota(consequent, MOST_OVERLAPS)).isqrt().min(MOST_CANDIDATES);
        if all.len() > most {
            all.select_nth_unstable_by_key(most, |&(item, count)| (Reverse(count), item));
            all.truncate(most);
        }
        all.sort_unstable();
        tables.collect(all.iter().map(|&(item, count)| Predictor { item, count, overlaps: 0 }))
    })?;
    let mut ends: Vec<u32> = scratch.defaults(corpus.item_count())?;
    for (candidate, position) in candidates.iter_mut().flat_map(|candidates| candidates.iter_mut().zip(0..)) {
        candidate.overlaps = ends[candidate.item];
        ends[candidate.item] += position;
    }
    Ok(candidates)
}

/// For each item, wherever it is a candidate, its counts with the earlier candidates. One count of its rows serves
/// all those consequents.
fn overlaps(
    corpus: &Corpus<'_>,
    partners: &[Partners],
    candidates: &[Vec<Predictor>],
    tables: &RunAllowance<'_>,
) -> Flow<Vec<Vec<f32>>> {
    let scratch = tables.temporary();
    let earlier = candidates.iter().flat_map(|candidates| {
        candidates.iter().enumerate().skip(1).map(|(position, candidate)| (candidate.item, &candidates[..position]))
    });
    let earlier = group_by_item(corpus, earlier, &scratch)?;
    corpus.map_items(tables, |item, together| {
        let lists = earlier.list(item.0);
        let mut overlaps = tables.vec(lists.iter().map(|list| list.len()).sum())?;
        if let Some(counts) = &partners[item.index()].earlier {
            lists.iter().for_each(|list| overlaps.extend(list.iter().map(|other| counts[other.item])));
        } else if !lists.is_empty() {
            together.count(corpus.rows_with(item), corpus.count(item))?;
            lists.iter().for_each(|list| overlaps.extend(list.iter().map(|other| together.get(other.item) as f32)));
        }
        Ok(overlaps)
    })
}

/// Coordinate descent from zero, the most popular candidate first.
fn descend(corpus: &Corpus<'_>, candidates: &[Predictor], overlaps: &[Vec<f32>]) -> Vec<f32> {
    // For each candidate, what the later ones explained of its count in the last sweep.
    let (mut weights, mut by_later) = (vec![0.0; candidates.len()], vec![0.0; candidates.len()]);
    let prepare = |(position, candidate): (usize, &Predictor)| {
        let overlaps = &overlaps[candidate.item.index()][candidate.overlaps as usize..][..position];
        (overlaps, candidate.count as f32, 1.0 / (corpus.count(candidate.item) as f32 + PENALTY))
    };
    let prepared: Vec<_> = candidates.iter().enumerate().map(prepare).collect();
    for is_full in SWEEPS {
        for (position, &(overlaps, count, factor)) in prepared.iter().enumerate() {
            let unexplained = count - std::mem::take(&mut by_later[position]);
            let is_settled = unexplained <= 0.0 || !is_full && weights[position] == 0.0;
            let weight =
                if is_settled { 0.0 } else { (unexplained - dot(overlaps, &weights[..position])).max(0.0) * factor };
            weights[position] = weight;
            if weight > 0.0 {
                by_later.iter_mut().zip(overlaps).for_each(|(explained, overlap)| *explained += weight * overlap);
            }
        }
    }
    weights
}

/// Separate sums let the compiler use vectors.
#[inline(always)]
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    let [a, b, c, d]: [f32; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (a + c) + (b + d) + rest
}
