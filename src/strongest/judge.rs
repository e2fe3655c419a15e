//! Whether a rule qualifies, and whether any longer one can.

use super::Strongest;
use crate::db::Baskets;
use crate::itemsets::LONGEST_SET;
use crate::metrics::{LnFactorials, Metric, RuleMetrics, ln_weight};
use crate::rules::RuleSearch;

pub(super) struct Judge<'a> {
    pub(super) strongest: Strongest,
    pub(super) search: RuleSearch<'a>,
    pub(super) basket_count: u32,
    /// The most items in an antecedent.
    pub(super) longest: usize,
    /// By an antecedent's length, the −ln p that each of its items must reach,
    needed: Vec<f64>,
    /// and the least of that from this length on.
    needed_from: Vec<f64>,
    factorials: LnFactorials,
}

impl<'a> Judge<'a> {
    pub(super) fn new(strongest: Strongest, search: RuleSearch<'a>, baskets: &Baskets) -> Self {
        let items = baskets.item_counts().filter(|&count| count > 0).count();
        let longest = search.query.longest().min(LONGEST_SET).min(items).saturating_sub(1);
        let needed: Vec<f64> = (0..=longest).map(|len| ln_weight(items, len, 1) - strongest.level.ln()).collect();
        let needed_from = (0..=longest + 1).map(|len| needed[len..].iter().copied().fold(f64::INFINITY, f64::min));
        let (needed_from, basket_count) = (needed_from.collect(), baskets.total_weight());
        Self {
            strongest,
            search,
            basket_count,
            longest,
            needed,
            needed_from,
            factorials: LnFactorials::new(basket_count),
        }
    }

    /// The baskets in which the consequent holds, if its item has this count.
    pub(super) fn consequent_count(&self, item_count: u32) -> u32 {
        if self.strongest.is_negative { self.basket_count - item_count } else { item_count }
    }

    /// Whether an item of this count can be in any rule.
    pub(super) fn may_use(&self, id: u32, count: u32) -> bool {
        self.search.places.of(id).is_barred != [true; 2]
            && (self.strongest.is_negative || u64::from(count) >= self.strongest.min_count)
            && self.may_be_productive(count, self.basket_count - count, 1)
    }

    /// Whether a rule of at least `len` antecedent items, with no more than this count and slack, can be productive.
    #[inline(always)]
    pub(super) fn may_be_productive(&self, count: u32, slack: u32, len: usize) -> bool {
        self.factorials.most_surprise(count, slack) >= self.needed_from[len]
    }

    /// No more than the least count with which one more item can add to a rule of `len` antecedent items and these counts.
    #[inline(always)]
    pub(super) fn least_extension(&self, [count, antecedent_count]: [u32; 2], len: usize) -> u32 {
        // A positive rule's own count comes cheaper than this.
        if !self.strongest.is_negative {
            return 0;
        }
        self.factorials.least_part(count, antecedent_count - count, self.needed[len + 1]).min(u32::MAX.into()) as u32
    }

    /// The merit of the best rule that there could be for an item of this count.
    pub(super) fn best_possible(&self, item_count: u32) -> f64 {
        let count = self.consequent_count(item_count);
        self.bound(count, count)
    }

    /// No attracting rule with at most this count has more merit than the one without exceptions.
    #[inline(always)]
    pub(super) fn bound(&self, count: u32, consequent_count: u32) -> f64 {
        self.merit_range(&self.metrics(count, count, consequent_count))[1]
    }

    #[inline(always)]
    pub(super) fn metrics(&self, count: u32, antecedent_count: u32, consequent_count: u32) -> RuleMetrics {
        RuleMetrics { count, antecedent_count, consequent_count, basket_count: self.basket_count }
    }

    /// Bounds on a rule's merit. Fisher's p takes far longer to work out exactly.
    #[inline(always)]
    pub(super) fn merit_range(&self, metrics: &RuleMetrics) -> [f64; 2] {
        match self.strongest.metric {
            Metric::FisherP => self.factorials.surprise_range(metrics),
            metric => [metric.merit(metrics); 2],
        }
    }

    /// Whether the item that a `general` rule lacks adds to it in `rule`, of `len` antecedent items. Both are
    /// given as their count and their antecedent's. Unless `is_exact`, a no is sure and a yes only likely.
    #[inline(always)]
    pub(super) fn adds(&self, rule: [u32; 2], general: [u32; 2], len: usize, is_exact: bool) -> bool {
        let test = RuleMetrics::within(rule, general);
        let [least, most] = self.factorials.surprise_range(&test);
        most >= self.needed[len] && (!is_exact || least >= self.needed[len] || -test.ln_fisher_p() >= self.needed[len])
    }
}
