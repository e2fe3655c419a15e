//! How the rules that match a basket score an item.

use crate::metrics::Metric;

/// How the rules that match a basket add up to an item's score. It converts from a [`Metric`].
/// The [module docs](super#choosing-the-scoring) compare them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scoring {
    /// The best rule's value by this metric. [`Metric::WilsonLowerBound`] does best: raw confidence trusts
    /// rules of two or three baskets, and then loses to mere popularity.
    Best(Metric),
    /// The sum of the confidences of all matching rules. It counts the same evidence many times, which on
    /// long baskets gives little but best-sellers.
    SummedConfidence,
    /// The sum of the weights of all matching rules. Fitting chooses the rules and learns the weights, so
    /// that rules which say the same share one weight. A score orders the items for one basket, and is no
    /// probability.
    #[default]
    Weighted,
}

impl Scoring {
    /// What stands in for [`Weighted`](Self::Weighted) where the rules are given, and so have no weights.
    pub(super) fn for_given_rules(self) -> Self {
        if self == Self::Weighted { Self::Best(Metric::WilsonLowerBound) } else { self }
    }
}

impl From<Metric> for Scoring {
    fn from(metric: Metric) -> Self {
        Self::Best(metric)
    }
}
