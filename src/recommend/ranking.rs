//! From the rules that match a basket to its best k items.

use std::cmp::Reverse;

use super::basket::Basket;
use super::index::Entry;
use super::{ROOM, Recommender, Scoring};
use crate::metrics::merit_of_rank;

/// Confidences are summed as multiples of 2⁻³², so that a sum does not depend on their order.
const UNITS: f64 = (1_u64 << 32) as f64;

/// An item that was chosen.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    /// Its position in the order of popularity.
    pub(super) item: u32,
    /// The position of the best rule for it, and its score; none for a popular item.
    pub(super) reason: Option<(u32, f64)>,
}

impl<T> Recommender<T> {
    /// Up to `k` items that are `eligible` and not in `basket`, best first. Items go by their
    /// position in the order of popularity.
    pub(super) fn rank(&self, basket: &Basket, k: usize, eligible: impl Fn(u32) -> bool) -> Vec<Pick> {
        let k = k.min(self.by_popularity.len());
        let is_open = |item: u32| basket.position(item).is_none() && eligible(item);
        let mut picks = Vec::with_capacity(ROOM.min(k));
        match self.scoring {
            _ if k == 0 => {}
            Scoring::Best(_) => picks.extend(self.by_best_rule(basket, k, is_open)),
            Scoring::SummedConfidence => picks.extend(self.by_sum(basket, k, is_open)),
        }
        if self.fills_up && picks.len() < k {
            let picked = Basket::new(picks.iter().map(|pick| pick.item).collect());
            let missing = k - picks.len();
            let fillers = self.fillers.iter().filter(|&&item| picked.position(item).is_none() && is_open(item));
            picks.extend(fillers.map(|&item| Pick { item, reason: None }).take(missing));
        }
        picks
    }

    /// Each list is sorted, so it is read only until it falls below the kth best so far.
    fn by_best_rule(&self, basket: &Basket, k: usize, is_open: impl Fn(u32) -> bool) -> impl Iterator<Item = Pick> {
        let most_unsettled = 2 * k + 8;
        let (mut best, mut bar) = (Vec::with_capacity(ROOM.min(most_unsettled)), None);
        let settle = |best: &mut Vec<Entry>| {
            best.sort_unstable_by_key(|entry| (entry.popularity, entry.rank, entry.rule));
            best.dedup_by_key(|entry| entry.popularity);
            best.sort_unstable();
            best.truncate(k);
            best.get(k - 1).copied()
        };
        let mut settle_at = k;
        self.index.for_each_match(basket, |entries| {
            for &entry in entries {
                if bar.is_some_and(|bar| entry >= bar) {
                    break;
                }
                if is_open(entry.popularity) {
                    best.push(entry);
                }
                if best.len() == settle_at {
                    (bar, settle_at) = (settle(&mut best), most_unsettled);
                }
            }
        });
        settle(&mut best);
        best.into_iter().map(|entry| pick(&entry, self.scoring.metric().value_of_merit(merit_of_rank(entry.rank))))
    }

    fn by_sum(&self, basket: &Basket, k: usize, is_open: impl Fn(u32) -> bool) -> impl Iterator<Item = Pick> {
        // By popularity: one more than the item's position in `sums`.
        let (mut slots, mut sums) = (vec![0_u32; self.by_popularity.len()], Vec::<(u64, Entry)>::with_capacity(ROOM));
        self.index.for_each_match(basket, |entries| {
            for &entry in entries {
                let slot = &mut slots[entry.popularity as usize];
                if *slot == 0 {
                    sums.push((0, entry));
                    *slot = sums.len() as u32;
                }
                let (sum, best) = &mut sums[*slot as usize - 1];
                *sum += (merit_of_rank(entry.rank) * UNITS + 0.5) as u64;
                *best = entry.min(*best);
            }
        });
        sums.retain(|(_, entry)| is_open(entry.popularity));
        let order = |&(sum, entry): &(u64, Entry)| (Reverse(sum), entry.popularity);
        if sums.len() > k {
            sums.select_nth_unstable_by_key(k, order);
            sums.truncate(k);
        }
        sums.sort_unstable_by_key(order);
        sums.into_iter().map(|(sum, entry)| pick(&entry, sum as f64 / UNITS))
    }
}

fn pick(entry: &Entry, score: f64) -> Pick {
    Pick { item: entry.popularity, reason: Some((entry.rule, score)) }
}
