//! Metrics as values, for thresholds and sorting.

use std::fmt;
use std::str::FromStr;

use super::RuleMetrics;
use crate::{Error, Result};

/// Names one of the measures of [`RuleMetrics`], to filter or sort rules by.
///
/// ```
/// use arules::{Metric, RuleMetrics};
///
/// let metric: Metric = "lift".parse()?;
/// assert_eq!(metric, Metric::Lift);
/// assert_eq!(metric.of(&RuleMetrics::from_counts(7, 40, 10, 100)?), 1.75);
/// assert!(Metric::ALL.iter().any(|metric| metric.name() == "antecedent_support"));
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// [`RuleMetrics::support`]
    Support,
    /// [`RuleMetrics::antecedent_support`]
    AntecedentSupport,
    /// [`RuleMetrics::consequent_support`]
    ConsequentSupport,
    /// [`RuleMetrics::confidence`]
    Confidence,
    /// [`RuleMetrics::lift`]
    Lift,
    /// [`RuleMetrics::leverage`]
    Leverage,
    /// [`RuleMetrics::conviction`]
    Conviction,
    /// [`RuleMetrics::zhang`]
    Zhang,
}

impl Metric {
    /// Every metric.
    pub const ALL: &'static [Self] = &[
        Self::Support,
        Self::AntecedentSupport,
        Self::ConsequentSupport,
        Self::Confidence,
        Self::Lift,
        Self::Leverage,
        Self::Conviction,
        Self::Zhang,
    ];

    /// The metric's value for a rule.
    #[inline]
    pub fn of(self, metrics: &RuleMetrics) -> f64 {
        match self {
            Self::Support => metrics.support(),
            Self::AntecedentSupport => metrics.antecedent_support(),
            Self::ConsequentSupport => metrics.consequent_support(),
            Self::Confidence => metrics.confidence(),
            Self::Lift => metrics.lift(),
            Self::Leverage => metrics.leverage(),
            Self::Conviction => metrics.conviction(),
            Self::Zhang => metrics.zhang(),
        }
    }

    /// The name of the [`RuleMetrics`] method, which is also what `Display` prints and `FromStr`
    /// reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Support => "support",
            Self::AntecedentSupport => "antecedent_support",
            Self::ConsequentSupport => "consequent_support",
            Self::Confidence => "confidence",
            Self::Lift => "lift",
            Self::Leverage => "leverage",
            Self::Conviction => "conviction",
            Self::Zhang => "zhang",
        }
    }

    /// Refuses a threshold outside the metric's range, such as a confidence given in percent.
    pub(crate) fn check_threshold(self, threshold: f64) -> Result<()> {
        let (least, most) = match self {
            Self::Support | Self::AntecedentSupport | Self::ConsequentSupport | Self::Confidence => (0.0, 1.0),
            Self::Lift | Self::Conviction => (0.0, f64::INFINITY),
            Self::Leverage | Self::Zhang => (-1.0, 1.0),
        };
        if (least..=most).contains(&threshold) {
            Ok(())
        } else {
            Err(Error::invalid(self.name(), threshold, format_args!("in [{least}, {most}]")))
        }
    }

    /// Whether a rule is at least as good as `threshold`. NaN never is.
    #[inline]
    pub(crate) fn passes(self, metrics: &RuleMetrics, threshold: f64) -> bool {
        self.of(metrics) >= threshold
    }

    /// An integer that is smaller for a better rule, and largest for NaN.
    #[inline]
    pub(crate) fn rank(self, metrics: &RuleMetrics) -> u64 {
        let value = self.of(metrics);
        match value.to_bits() {
            _ if value.is_nan() => u64::MAX,
            bits if value < 0.0 => bits,
            bits => !bits & (u64::MAX >> 1),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads a [name](Metric::name) in any case, with `_` or `-` between words.
impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.replace('-', "_");
        Self::ALL.iter().copied().find(|metric| metric.name().eq_ignore_ascii_case(&name)).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|metric| metric.name()).collect();
            Error::invalid("metric", format_args!("{text:?}"), format_args!("one of {}", names.join(", ")))
        })
    }
}
