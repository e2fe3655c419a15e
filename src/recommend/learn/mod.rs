//! Choosing rules and learning their weights.
//!
//! Each stage goes item by item, and counts what the baskets of one item hold, so there is no table of all
//! pairs. What it finds for an item depends on neither the threads nor the order of the baskets.
//!
//! 1. [`partners`] picks each item's few promising rules, and gives those with it on the left their votes.
//! 2. [`regression`] shares out each item's evidence among the items that predict it.
//! 3. [`conjunctions`] adds rules with two items on the left, where those weights predict too little.

mod conjunctions;
mod corpus;
mod cuts;
mod partners;
mod regression;
mod rule_buffer;
mod together;

use super::allowance::{Allowance, RunAllowance};
use super::builder::DEFAULT_MIN_COUNT;
use super::index::WeightedRule;
use super::popularity::{Popularity, PopularityOrder};
use super::shortlist::Shortlist;
use crate::db::{ItemMarks, Origin};
use crate::run::Flow;
use crate::{Result, RuleMetrics, RuleQuery, Rules, TransactionDb};
use corpus::Corpus;
use rule_buffer::{Proposal, collect_rules};

/// The most rules in a model, roughly. They then take under half of the default budget.
const MOST_RULES: usize = 1 << 24;
/// The rules for an item in the baseline of plain co-occurrence.
const NEIGHBOURS: usize = 100;

/// The rules of `db` that `query` admits and that earn a weight, grouped by antecedent, and their weights.
pub(super) fn weighted_rules<T>(
    db: &TransactionDb<T>,
    order: &PopularityOrder,
    min_count: u64,
    query: &RuleQuery,
    allowance: &RunAllowance<'_>,
) -> Flow<(Rules<T>, Vec<WeightedRule>)> {
    let (run, tables) = (allowance.run, allowance.temporary());
    let corpus = Corpus::new(db, order, min_count, &tables)?;
    let test = query.metrics_test();
    let admission = Admission::new(db.origin(), &corpus, query, test.as_ref().map(|test| test as _))?;
    let partners = run.phase(0.3, || partners::find(&corpus, &admission, &tables))?;
    let weights = run.phase(0.5, || regression::solve(&corpus, &partners, &tables))?;
    collect_rules(db.origin(), &corpus, &admission, allowance, |item, together, rules| {
        let votes = partners[item].votes.iter().copied();
        let mut proposals: Vec<Proposal> = weights.of_antecedent(item).chain(votes).collect();
        proposals.sort_unstable_by_key(|proposal| proposal.consequent);
        proposals.dedup_by(|next, kept| {
            let is_same = next.consequent == kept.consequent;
            if is_same {
                (kept.weight, kept.vote) = (kept.weight + next.weight, kept.vote + next.vote);
            }
            is_same
        });
        rules.add(&[item], corpus.true_count(item), &proposals)?;
        conjunctions::add(item, &partners[item].companions, &weights, &admission, together, rules)
    })
}

/// For each item, the rules to those that are most often with it, but for those with an id in `barred`.
pub(super) fn co_occurrence_rules<T>(
    db: &TransactionDb<T>,
    order: &PopularityOrder,
    barred: &[u32],
    allowance: &RunAllowance<'_>,
) -> Flow<Rules<T>> {
    let tables = allowance.temporary();
    let corpus = Corpus::new(db, order, DEFAULT_MIN_COUNT, &tables)?;
    let mut admission = Admission::new(db.origin(), &corpus, &RuleQuery::new(), None)?;
    admission.barred_consequents.extend(barred.iter().map(|&id| order.of(id).index()));
    let found = collect_rules(db.origin(), &corpus, &admission, allowance, |item, together, rules| {
        together.count(corpus.rows_with(item), corpus.count(item))?;
        let mut best = BestItems::new(corpus.quota(item, MOST_RULES).min(NEIGHBOURS));
        for (other, count) in together.frequent().filter(|&(other, _)| other != item) {
            if admission.admits(corpus.true_count(item), other, count) {
                best.offer(other, count as f32);
            }
        }
        let propose = |(other, _)| Proposal::new(other, together.get(other), 0.0, 0.0);
        rules.add(&[item], corpus.true_count(item), &best.sorted().map(propose).collect::<Vec<_>>())
    });
    found.map(|(rules, _)| rules)
}

/// Which rules the caller allows.
struct Admission<'a> {
    corpus: &'a Corpus<'a>,
    /// By [`Popularity`].
    barred_antecedents: ItemMarks,
    barred_consequents: ItemMarks,
    allows_conjunctions: bool,
    test: Option<&'a (dyn Fn(&RuleMetrics) -> bool + Sync)>,
    basket_count: u32,
}

impl<'a> Admission<'a> {
    fn new<T>(
        origin: &Origin<T>,
        corpus: &'a Corpus<'a>,
        query: &RuleQuery,
        test: Option<&'a (dyn Fn(&RuleMetrics) -> bool + Sync)>,
    ) -> Result<Self> {
        let mark = |ids: Vec<u32>| origin.mark(ids.into_iter().map(|id| corpus.order.of(id).0));
        Ok(Self {
            corpus,
            barred_antecedents: mark(query.barred_antecedents(origin)?),
            barred_consequents: mark(query.barred_consequents(origin)?),
            allows_conjunctions: query.allows_antecedent_len(2),
            test,
            basket_count: origin.basket_count,
        })
    }

    #[inline(always)]
    fn may_lead(&self, item: Popularity) -> bool {
        !self.barred_antecedents[item.index()]
    }

    /// Whether a frequent rule may be, given that its antecedent [may](Self::may_lead).
    #[inline(always)]
    fn admits(&self, antecedent_count: u32, consequent: Popularity, count: u32) -> bool {
        let passes = |test: &dyn Fn(&RuleMetrics) -> bool| {
            let (consequent_count, basket_count) = (self.corpus.true_count(consequent), self.basket_count);
            // Counts from a cut basket may be too low to be possible.
            let count = count.max(antecedent_count.saturating_sub(basket_count - consequent_count));
            test(&RuleMetrics { count, antecedent_count, consequent_count, basket_count })
        };
        !self.barred_consequents[consequent.index()] && self.test.is_none_or(|test| passes(test))
    }
}

/// The items with the highest positive merits. The more popular one wins a tie.
struct BestItems(Shortlist<u64>);

impl BestItems {
    fn new(k: usize) -> Self {
        Self(Shortlist::new(k.max(1)))
    }

    /// The bits of positive floats sort as they do.
    #[inline(always)]
    fn offer(&mut self, item: Popularity, merit: f32) {
        self.0.offer(u64::from(!merit.to_bits()) << 32 | u64::from(item.0));
    }

    /// Each with its merit, best first.
    fn sorted(self) -> impl ExactSizeIterator<Item = (Popularity, f32)> {
        let mut keys = self.0.finish(|_| {});
        keys.sort_unstable();
        keys.into_iter().map(Self::unpack)
    }

    /// The same in no particular order.
    fn finish(self) -> impl ExactSizeIterator<Item = (Popularity, f32)> {
        self.0.finish(|_| {}).into_iter().map(Self::unpack)
    }

    fn unpack(key: u64) -> (Popularity, f32) {
        (Popularity(key as u32), f32::from_bits(!(key >> 32) as u32))
    }
}
