//! Which rules to find.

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
///     .threshold(Metric::Lift, 1.5)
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
    max_len: usize,
    pub(crate) control: Control,
}

impl RuleQuery {
    /// Asks for all rules.
    pub fn new() -> Self {
        Self {
            min_confidence: 0.0,
            thresholds: Vec::new(),
            max_antecedent_len: usize::MAX,
            max_consequent_len: usize::MAX,
            max_len: usize::MAX,
            control: Control::new(),
        }
    }

    /// Keeps the rules with at least this confidence, in [0, 1]. This also prunes the search.
    pub fn min_confidence(self, confidence: f64) -> Self {
        self.threshold(Metric::Confidence, confidence)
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

    /// The most items on the left side, at least 1.
    pub fn max_antecedent_len(mut self, items: usize) -> Self {
        self.max_antecedent_len = items;
        self
    }

    /// The most items on the right side, at least 1. R's arules always uses 1.
    pub fn max_consequent_len(mut self, items: usize) -> Self {
        self.max_consequent_len = items;
        self
    }

    /// The most items on both sides together, at least 1. A rule has at least 2.
    pub fn max_len(mut self, items: usize) -> Self {
        self.max_len = items;
        self
    }

    /// Sets the threads, budget, limit, deadline, cancellation and progress reports.
    pub fn control(mut self, control: Control) -> Self {
        self.control = control;
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        Metric::Confidence.check_threshold(self.min_confidence)?;
        self.thresholds.iter().try_for_each(|&(metric, value)| metric.check_threshold(value))?;
        let limits = [
            ("max_antecedent_len", self.max_antecedent_len),
            ("max_consequent_len", self.max_consequent_len),
            ("max_len", self.max_len),
        ];
        match limits.into_iter().find(|&(_, items)| items == 0) {
            Some((parameter, _)) => Err(Error::invalid(parameter, 0, "at least 1")),
            None => Ok(()),
        }
    }

    /// The most items in a rule.
    pub(super) fn longest(&self) -> usize {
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

    /// Whether there is a threshold other than confidence.
    #[inline(always)]
    pub(super) fn has_thresholds(&self) -> bool {
        !self.thresholds.is_empty()
    }

    /// Whether a rule passes the thresholds other than confidence.
    #[inline(always)]
    pub(super) fn admits(&self, metrics: &RuleMetrics) -> bool {
        self.thresholds.iter().all(|&(metric, value)| metric.passes(metrics, value))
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
