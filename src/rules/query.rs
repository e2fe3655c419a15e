//! Which rules to find.

use std::fmt;
use std::sync::Arc;

use super::sides::{Place, Places, Side, SideQuery};
use crate::db::{Origin, Selection};
use crate::metrics::{Metric, RuleMetrics};
use crate::query::Control;
use crate::{Error, Result};

/// A request for rules. With nothing set it asks for all of them: every split of every itemset into
/// two non-empty sides.
///
/// Thresholds are inclusive. Setters never fail; the call that runs the query checks it.
///
/// ```
/// use arules::{Control, Metric, RuleQuery, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter(["abc", "abc", "a", "d"].map(str::chars));
/// let itemsets = db.mine(Support::Count(2))?;
/// assert_eq!(itemsets.rules(RuleQuery::new())?.len(), 12);
///
/// let query = RuleQuery::new()
///     .min_confidence(0.8)
///     .min_lift(1.5)
///     .threshold(Metric::Leverage, 0.1)
///     .max_antecedent_len(1)
///     .max_consequent_len(1)
///     .control(Control::new().threads(1));
/// assert_eq!(itemsets.rules(query)?.len(), 2); // b => c and c => b
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RuleQuery {
    min_confidence: f64,
    /// At most one for each metric, and none for confidence.
    thresholds: Vec<(Metric, f64)>,
    pub(super) max_antecedent_len: usize,
    pub(super) max_consequent_len: usize,
    pub(super) min_len: usize,
    max_len: usize,
    /// Whether the caller bounded the antecedent or the whole rule, and whether the consequent.
    is_bounded: [bool; 2],
    pub(crate) sides: [SideQuery; 2],
    filters: Vec<Filter>,
    pub(crate) control: Control,
}

#[derive(Clone)]
struct Filter(Arc<dyn Fn(&RuleMetrics) -> bool + Send + Sync>);

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Filter")
    }
}

impl RuleQuery {
    /// Asks for all rules.
    pub fn new() -> Self {
        Self {
            min_confidence: 0.0,
            thresholds: Vec::new(),
            max_antecedent_len: usize::MAX,
            max_consequent_len: usize::MAX,
            min_len: 0,
            max_len: usize::MAX,
            is_bounded: [false; 2],
            sides: Default::default(),
            filters: Vec::new(),
            control: Control::new(),
        }
    }

    /// Keeps the rules with at least this confidence, in [0, 1]. This also prunes the search.
    pub fn min_confidence(self, confidence: f64) -> Self {
        self.threshold(Metric::Confidence, confidence)
    }

    /// Keeps the rules with at least this lift, 0 or more.
    pub fn min_lift(self, lift: f64) -> Self {
        self.threshold(Metric::Lift, lift)
    }

    /// Keeps the rules that are at least as good as `value` by `metric`. A rule must pass the
    /// thresholds of all metrics; a second value for the same metric replaces the first.
    pub fn threshold(mut self, metric: Metric, value: f64) -> Self {
        if metric == Metric::Confidence {
            self.min_confidence = value;
        } else {
            self.thresholds.retain(|&(other, _)| other != metric);
            self.thresholds.push((metric, value));
        }
        self
    }

    /// Keeps the rules whose metrics pass a test of your own. A rule must pass every filter.
    ///
    /// The test may use rayon. For that, a call from inside a rayon pool draws its rules on that thread alone.
    ///
    /// ```
    /// # use arules::{RuleQuery, Support, TransactionDb};
    /// let db = TransactionDb::from_iter(["ab", "ab", "a", "cd"].map(str::chars));
    /// let no_exceptions = RuleQuery::new().filter(|metrics| metrics.contingency_table()[0][1] == 0);
    /// assert_eq!(db.mine_rules(Support::Count(1), no_exceptions)?.len(), 3);
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn filter(mut self, test: impl Fn(&RuleMetrics) -> bool + Send + Sync + 'static) -> Self {
        self.filters.push(Filter(Arc::new(test)));
        self
    }

    /// Lets only these items, and any that are required there, stand on a side. A second call
    /// allows more.
    ///
    /// With [`mine_rules`](crate::TransactionDb::mine_rules), constraints on the sides also narrow
    /// the search for itemsets.
    ///
    /// ```
    /// use arules::{RuleQuery, Side, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([["tea", "jam", "egg", "bag"]]);
    /// let query = RuleQuery::new()
    ///     .allow(Side::Consequent, db.select(["tea"])?)
    ///     .require(Side::Antecedent, db.select(["jam"])?)
    ///     .exclude(Side::Antecedent, db.select(["bag"])?);
    /// assert_eq!(db.mine_rules(Support::Count(1), query)?.len(), 2); // from {jam} and {jam, egg}
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn allow(mut self, side: Side, items: impl Into<Selection>) -> Self {
        self.sides[side as usize].allowed.push(items.into());
        self
    }

    /// Keeps the rules that have all these items on a side. A second call requires more. For "any
    /// of these" as a one-item side, use [`allow`](Self::allow).
    pub fn require(mut self, side: Side, items: impl Into<Selection>) -> Self {
        self.sides[side as usize].required.push(items.into());
        self
    }

    /// Keeps the rules that have none of these items on a side. A second call excludes more.
    pub fn exclude(mut self, side: Side, items: impl Into<Selection>) -> Self {
        self.sides[side as usize].excluded.push(items.into());
        self
    }

    /// The fewest items on both sides together. A rule has at least 2 anyway.
    pub fn min_len(mut self, items: usize) -> Self {
        self.min_len = items;
        self
    }

    /// The most items on the left side, at least 1.
    pub fn max_antecedent_len(mut self, items: usize) -> Self {
        (self.max_antecedent_len, self.is_bounded[0]) = (items, true);
        self
    }

    /// The most items on the right side, at least 1. R's arules always uses 1.
    pub fn max_consequent_len(mut self, items: usize) -> Self {
        (self.max_consequent_len, self.is_bounded[1]) = (items, true);
        self
    }

    /// The most items on both sides together, at least 1. A rule has at least 2.
    pub fn max_len(mut self, items: usize) -> Self {
        (self.max_len, self.is_bounded[0]) = (items, true);
        self
    }

    /// Sets the threads, budget, limit, deadline, cancellation and progress reports.
    pub fn control(mut self, control: impl Into<Control>) -> Self {
        self.control = control.into();
        self
    }

    /// Fills in the bounds that the caller left open. They give way to a minimum length and to
    /// required items.
    pub(crate) fn or_bounded_by(mut self, max_len: usize, max_consequent_len: usize) -> Self {
        let [left, right] =
            self.sides.each_ref().map(|side| side.required.iter().map(Selection::len).sum::<usize>().max(1));
        if !self.is_bounded[1] {
            self.max_consequent_len = max_consequent_len.max(right);
        }
        if !self.is_bounded[0] {
            self.max_len = max_len.max(self.min_len).max(left + right);
        }
        self
    }

    /// The ids of the items that cannot be in a consequent, ascending.
    pub(crate) fn barred_consequents<T>(&self, origin: &Origin<T>) -> Result<Vec<u32>> {
        let places = Places::new(&self.sides, origin)?;
        let is_barred = |place: Place| place.is_barred[Side::Consequent as usize];
        let is_full = places.ids(|place| place.is_required && !is_barred(place)).len() >= self.max_consequent_len;
        Ok(places.ids(|place| is_barred(place) || is_full && !place.is_required))
    }

    /// The ids of the items that are kept out of antecedents, ascending.
    pub(crate) fn barred_antecedents<T>(&self, origin: &Origin<T>) -> Result<Vec<u32>> {
        Ok(Places::new(&self.sides, origin)?.ids(|place| place.is_barred[Side::Antecedent as usize]))
    }

    /// Whether a rule may have `items` of any kind on the left, and one on the right.
    pub(crate) fn allows_antecedent_len(&self, items: usize) -> bool {
        let requires_nothing = self.sides.iter().all(|side| side.required.is_empty());
        requires_nothing && items <= self.max_antecedent_len && (self.min_len..=self.max_len).contains(&(items + 1))
    }

    /// The test of all thresholds and filters, if there is any.
    pub(crate) fn metrics_test(&self) -> Option<impl Fn(&RuleMetrics) -> bool> {
        let test = |rule: &RuleMetrics| self.is_confident(rule.count, rule.antecedent_count) && self.admits(rule);
        (self.min_confidence > 0.0 || self.has_thresholds()).then_some(test)
    }

    pub(crate) fn check(&self) -> Result<()> {
        Metric::Confidence.check_threshold(self.min_confidence)?;
        self.thresholds.iter().try_for_each(|&(metric, value)| metric.check_threshold(value))?;
        let limits = [
            ("max_antecedent_len", self.max_antecedent_len),
            ("max_consequent_len", self.max_consequent_len),
            ("max_len", self.max_len),
        ];
        match limits.into_iter().find(|&(_, items)| items == 0) {
            Some((parameter, _)) => Err(Error::invalid(parameter, 0, "at least 1")),
            None if self.min_len > self.longest() => Err(Error::invalid(
                "min_len",
                self.min_len,
                format_args!("at most the longest rule allowed, {}", self.longest()),
            )),
            None => Ok(()),
        }
    }

    /// The most items in a rule.
    pub(crate) fn longest(&self) -> usize {
        self.max_antecedent_len.saturating_add(self.max_consequent_len).min(self.max_len)
    }

    #[inline(always)]
    pub(super) fn is_confident(&self, count: u32, antecedent_count: u32) -> bool {
        f64::from(count) / f64::from(antecedent_count) >= self.min_confidence
    }

    /// At least the highest antecedent count with which a set of this count is confident.
    #[inline(always)]
    pub(super) fn antecedent_count_bound(&self, count: u32) -> u32 {
        // `abs` is for a confidence of -0.0, and the 1 for rounding.
        (f64::from(count) / self.min_confidence.abs() + 1.0) as u32
    }

    /// No rule among this many baskets has a higher count: each side is at least as frequent as the rule,
    /// which bounds its lift.
    pub(super) fn count_bound(&self, basket_count: u32) -> u32 {
        let lift = self.thresholds.iter().find(|&&(metric, _)| metric == Metric::Lift).map_or(1.0, |&(_, lift)| lift);
        (f64::from(basket_count) / lift.max(1.0) + 1.0) as u32
    }

    pub(crate) fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    /// Whether there is a filter, or a threshold other than confidence.
    #[inline(always)]
    pub(super) fn has_thresholds(&self) -> bool {
        !self.thresholds.is_empty() || self.has_filters()
    }

    /// Whether a rule passes the filters and the thresholds other than confidence.
    #[inline(always)]
    pub(super) fn admits(&self, metrics: &RuleMetrics) -> bool {
        self.thresholds.iter().all(|&(metric, value)| metric.passes(metrics, value))
            && self.filters.iter().all(|filter| filter.0(metrics))
    }
}

impl Default for RuleQuery {
    fn default() -> Self {
        Self::new()
    }
}

impl From<&RuleQuery> for RuleQuery {
    fn from(query: &RuleQuery) -> Self {
        query.clone()
    }
}
