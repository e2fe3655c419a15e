//! One recommended item.

use std::fmt;

use crate::{Rule, Rules};

/// A recommended item, with its score and the rule behind it. [`Recommender`](super::Recommender)
/// has an example.
pub struct Recommendation<'a, T> {
    pub(super) item: &'a T,
    pub(super) rules: &'a Rules<T>,
    /// A position in `rules`, and the score. Most callers never ask for the rule, so it is not fetched before.
    pub(super) reason: Option<(u32, f64)>,
}

impl<'a, T> Recommendation<'a, T> {
    /// The item's label.
    pub fn item(&self) -> &'a T {
        self.item
    }

    /// The score by the recommender's [`Scoring`](super::Scoring). A
    /// [popular item](Self::is_popular_fill) has none.
    pub fn score(&self) -> Option<f64> {
        self.reason.map(|(_, score)| score)
    }

    /// The best of the rules that match the basket and predict this item.
    pub fn rule(&self) -> Option<Rule<'a, T>> {
        self.rules.get(self.reason?.0 as usize)
    }

    /// Whether no rule predicts this item, and it only fills up the list.
    pub fn is_popular_fill(&self) -> bool {
        self.reason.is_none()
    }
}

impl<T> Clone for Recommendation<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Recommendation<'_, T> {}

impl<T: fmt::Debug> fmt::Debug for Recommendation<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recommendation")
            .field("item", self.item)
            .field("score", &self.score())
            .field("rule", &self.rule())
            .finish()
    }
}

/// Prints `jam (0.342): in 2 of the 2 baskets with {tea}`, or `egg: popular`.
impl<T: fmt::Display> fmt::Display for Recommendation<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((rule, score)) = self.rule().zip(self.score()) else { return write!(f, "{}: popular", self.item) };
        let (count, baskets) = (rule.count(), rule.metrics().antecedent_count());
        write!(f, "{} ({score:.3}): in {count} of the {baskets} baskets with {}", self.item, rule.antecedent())
    }
}
