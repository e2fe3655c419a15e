//! From the rules that match a cart to its best k items.

use std::ops::Range;

use smallvec::SmallVec;

use super::Recommender;
use super::boosts::{Boosts, boosted};
use super::cart::Cart;
use super::index::{Prediction, Predictions, RuleIndex, WeightedRule};
use super::popularity::Popularity;
use super::shortlist::Shortlist;
use super::sums::Sums;
use crate::metrics::{descending_rank, merit_of_rank};

/// Confidences are summed as multiples of 2⁻³², so that a sum does not depend on their order.
const CONFIDENCE_UNITS: f64 = (1_u64 << 32) as f64;

/// An item that was chosen.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub(super) item: Popularity,
    /// The position of the rule with the largest share, and the score; none for a popular item.
    pub(super) grounds: Option<(u32, f64)>,
}

type Picks = SmallVec<[Pick; 16]>;
type Predicted = SmallVec<[Prediction; 32]>;

impl<T> Recommender<T> {
    /// Up to `k` items that are `eligible` and not in `cart`, best first.
    pub(super) fn rank(&self, cart: &Cart, k: usize, eligible: impl Fn(Popularity) -> bool) -> Picks {
        let mut picks = self.predict(cart, k, &eligible);
        if self.fills_up && picks.len() < k {
            let (picked, missing) = (Cart::new(picks.iter().map(|pick| pick.item).collect()), k - picks.len());
            let fillers = self.boosts.as_ref().map_or(&self.index.fillers, |boosts| &boosts.fillers).iter().copied();
            let open = fillers.filter(|&item| !picked.contains(item) && !cart.contains(item) && eligible(item));
            picks.extend(open.map(|item| Pick { item, grounds: None }).take(missing));
        }
        picks
    }

    /// The same, from the rules alone.
    pub(super) fn predict(&self, cart: &Cart, k: usize, eligible: impl Fn(Popularity) -> bool) -> Picks {
        let (index, boosts) = (&*self.index, self.boosts.as_deref());
        let k = k.min(index.order.len());
        let is_open = |item| !cart.contains(item) && eligible(item);
        let mut predicted = match (&index.predictions, boosts) {
            _ if k == 0 => Predicted::new(),
            (Predictions::Best(_, predictions), _) => index.by_best_rule(predictions, cart, k, boosts, is_open),
            (_, None) => index.by_sum(cart, k, |_| 1.0, is_open),
            (_, Some(boosts)) => index.by_sum(cart, k, |item| boosts.factors[item], is_open),
        };
        predicted.sort_unstable();
        let pick = |&Prediction { rank, item, rule }: &Prediction| {
            let score = match index.predictions {
                Predictions::Best(metric, _) => metric.value_of_merit(merit_of_rank(rank)),
                _ => merit_of_rank(rank) / index.units(),
            };
            Pick { item, grounds: Some((rule, score)) }
        };
        predicted.iter().map(pick).collect()
    }
}

impl<T> RuleIndex<T> {
    /// The units in a score of 1, where that is a sum.
    pub(super) fn units(&self) -> f64 {
        if let Predictions::Weighted(_) = self.predictions { WeightedRule::UNITS as f64 } else { CONFIDENCE_UNITS }
    }

    /// Where the score is a sum, visits each item that a rule in `lists` predicts for `cart`, with the rule's
    /// share in units and its position.
    #[inline(always)]
    pub(super) fn for_each_share(
        &self,
        lists: impl Iterator<Item = Range<usize>>,
        cart: &Cart,
        mut visit: impl FnMut(Popularity, u64, u32),
    ) {
        let vote_factor = WeightedRule::vote_factor(cart.len());
        for list in lists {
            match &self.predictions {
                Predictions::Best(..) => {}
                Predictions::Summed(predictions) => {
                    for &Prediction { rank, item, rule } in &predictions[list] {
                        visit(item, (merit_of_rank(rank) * CONFIDENCE_UNITS + 0.5) as i64 as u64, rule);
                    }
                }
                Predictions::Weighted(rules) => {
                    for (position, rule) in list.clone().zip(&rules[list]) {
                        visit(rule.item, rule.share(vote_factor), position as u32);
                    }
                }
            }
        }
    }

    /// Every sum is complete before any is judged, so the ranking is exact under any boosts.
    fn by_sum(
        &self,
        cart: &Cart,
        k: usize,
        boost: impl Fn(Popularity) -> f64,
        is_open: impl Fn(Popularity) -> bool,
    ) -> Predicted {
        let matches = self.antecedents.matches(cart);
        let mut sums = Sums::new(matches.clone().map(|list| list.len()).sum(), self.order.len());
        self.for_each_share(matches, cart, |item, share, rule| sums.add(item, share, rule));
        // An item with no share, or a boost of 0, never reaches even the first bar.
        let (mut best, mut bar) = (Shortlist::new(k), f64::from_bits(1));
        sums.for_each(|item, sum| {
            let score = sum.units as i64 as f64 * boost(item);
            if score >= bar && is_open(item) {
                best.offer(Prediction { rank: descending_rank(score), item, rule: sum.rule() });
                bar = best.bar().map_or(bar, |last| merit_of_rank(last.rank));
            }
        });
        best.finish(|_| {})
    }

    /// Each list is sorted, so it is read only until even the largest boost leaves it below the kth best so far.
    fn by_best_rule(
        &self,
        predictions: &[Prediction],
        cart: &Cart,
        k: usize,
        boosts: Option<&Boosts>,
        is_open: impl Fn(Popularity) -> bool,
    ) -> Predicted {
        let best_for_each_item = |predicted: &mut Predicted| {
            predicted.sort_unstable_by_key(|prediction| (prediction.item, prediction.rank, prediction.rule));
            predicted.dedup_by_key(|prediction| prediction.item);
        };
        let mut best = Shortlist::<Prediction>::new(k);
        for list in self.antecedents.matches(cart) {
            for mut prediction in predictions[list].iter().copied() {
                if let Some(Boosts { factors, largest, .. }) = boosts {
                    let times = |factor| descending_rank(boosted(merit_of_rank(prediction.rank), factor));
                    if best.bar().is_some_and(|bar| times(*largest) > bar.rank) {
                        break;
                    } else if factors[prediction.item] == 0.0 {
                        continue;
                    }
                    prediction.rank = times(factors[prediction.item]);
                } else if best.bar().is_some_and(|bar| prediction >= bar) {
                    break;
                }
                if is_open(prediction.item) {
                    best.offer_with(prediction, best_for_each_item);
                }
            }
        }
        best.finish(best_for_each_item)
    }
}
