//! What saving takes from a recommender, and what loading makes one of.

use super::index::{Predictions, RuleIndex, WeightedRule};
use super::popularity::PopularityOrder;
use super::{Recommender, Scoring};
use crate::Rules;
use crate::interrupt::Never;

impl<T> Recommender<T> {
    /// `weights` has each rule's weight and vote if the scoring is weighted, and is empty otherwise.
    pub(crate) fn from_saved(rules: Rules<T>, scoring: Scoring, weights: Vec<[u32; 2]>, barred: &[u32]) -> Self {
        let order = PopularityOrder::new(&rules.origin);
        let weights = weights.into_iter().zip(&rules).map(|([weight, vote], rule)| {
            let item = order.of(rule.ids[rule.record.consequent.trailing_zeros() as usize]);
            WeightedRule { item, weight, vote }
        });
        let weights = weights.collect();
        let Ok(index) = RuleIndex::new(rules, order, (scoring, weights), barred, &Never);
        Self::new(index)
    }

    /// Each rule's weight and vote, if it has them.
    pub(crate) fn weights(&self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let rules = if let Predictions::Weighted(rules) = &self.index.predictions { &rules[..] } else { &[] };
        rules.iter().map(|rule| [rule.weight, rule.vote])
    }

    /// The ids of the items that occur in training, but never fill up a list; ascending.
    pub(crate) fn barred(&self) -> Vec<u32> {
        let mut is_barred = self.rules().origin.frequent_items(1);
        self.index.fillers.iter().for_each(|&item| is_barred.remove(self.index.order.id(item) as usize));
        crate::db::marked_ids(&is_barred)
    }
}
