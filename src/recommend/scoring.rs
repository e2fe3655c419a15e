//! How the rules that match a basket score an item.

use crate::metrics::Metric;

/// How the rules that match a basket add up to an item's score. It converts from a [`Metric`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scoring {
    /// The best rule's value by this metric. The default is [`Metric::WilsonLowerBound`], because raw
    /// confidence trusts rules of two or three baskets and then loses to mere popularity.
    Best(Metric),
    /// The sum of the confidences of all matching rules. It can be a little more accurate, but has to
    /// visit them all, so a query is far slower.
    SummedConfidence,
}

impl Scoring {
    /// What each rule is rated by.
    pub(super) fn metric(self) -> Metric {
        match self {
            Self::Best(metric) => metric,
            Self::SummedConfidence => Metric::Confidence,
        }
    }
}

impl Default for Scoring {
    fn default() -> Self {
        Self::Best(Metric::WilsonLowerBound)
    }
}

impl From<Metric> for Scoring {
    fn from(metric: Metric) -> Self {
        Self::Best(metric)
    }
}
