//! One recommended item.

use std::fmt;

use crate::{Rule, Rules};

/// A recommended item, with its score and the rule behind it. [`Recommender`](super::Recommender)
/// has an example.
pub struct Recommendation<'a, T> {
    pub(super) item: &'a T,
    pub(super) score: f64,
    pub(super) rules: &'a Rules<T>,
    /// A position in `rules`. Most callers never ask for the rule, so it is not fetched before.
    pub(super) rule: Option<u32>,
}

impl<'a, T> Recommendation<'a, T> {
    /// The item's label.
    pub fn item(&self) -> &'a T {
        self.item
    }

    /// The score by the recommender's [`Scoring`](super::Scoring). For a
    /// [popular item](Self::is_popular_fill) it is the item's support, which is on another scale.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// The best of the rules that match the basket and predict this item.
    pub fn rule(&self) -> Option<Rule<'a, T>> {
        self.rules.get(self.rule? as usize)
    }

    /// Whether no rule predicts this item, and it only fills up the list.
    pub fn is_popular_fill(&self) -> bool {
        self.rule.is_none()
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
            .field("score", &self.score)
            .field("rule", &self.rule())
            .finish()
    }
}

/// Prints `jam (0.342): in 2 of the 2 baskets with {tea}`, or `egg (0.250): popular`.
impl<T: fmt::Display> fmt::Display for Recommendation<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:.3}): ", self.item, self.score)?;
        match self.rule() {
            Some(rule) => write!(
                f,
                "in {} of the {} baskets with {}",
                rule.count(),
                rule.metrics().antecedent_count(),
                rule.antecedent()
            ),
            None => f.write_str("popular"),
        }
    }
}
