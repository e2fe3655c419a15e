//! Picks and evaluations as serde writes them. The names here are public, and apart from any layout in memory.

use serde::{Serialize, Serializer};

use super::{Evaluation, Reason, Recommendation, Scores};
use crate::Rule;

#[derive(Serialize)]
#[serde(rename = "Rule")]
struct RuleFields<'a, T> {
    antecedent: Vec<&'a T>,
    consequent: Vec<&'a T>,
    count: u64,
    antecedent_count: u64,
    consequent_count: u64,
    basket_count: u64,
}

impl<'a, T> From<Rule<'a, T>> for RuleFields<'a, T> {
    fn from(rule: Rule<'a, T>) -> Self {
        let metrics = rule.metrics();
        Self {
            antecedent: rule.antecedent().collect(),
            consequent: rule.consequent().collect(),
            count: metrics.count(),
            antecedent_count: metrics.antecedent_count(),
            consequent_count: metrics.consequent_count(),
            basket_count: metrics.basket_count(),
        }
    }
}

/// Serialises a type as a struct with these fields.
macro_rules! serialize_as {
    ($name:ident $(<$label:ident>)?, |$value:ident| $($field:ident: $content:expr),+) => {
        impl<$($label: Serialize)?> Serialize for $name<$('_, $label)?> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let $value = self;
                let mut fields = serializer.serialize_struct(stringify!($name), [$(stringify!($field)),+].len())?;
                $(fields.serialize_field(stringify!($field), &$content)?;)+
                fields.end()
            }
        }
    };
}

serialize_as!(Recommendation<T>, |pick| item: pick.item(), score: pick.score(), rule: pick.rule().map(RuleFields::from));
serialize_as!(Reason<T>, |reason| rule: RuleFields::from(reason.rule()), share: reason.share());
serialize_as!(Evaluation, |evaluation|
    k: evaluation.k(),
    queries: evaluation.queries(),
    recommender: evaluation.recommender(),
    co_occurrence: evaluation.co_occurrence(),
    popularity: evaluation.popularity()
);
serialize_as!(Scores, |scores|
    hits: scores.hits(),
    hit_rate: scores.hit_rate(),
    mrr: scores.mrr(),
    ndcg: scores.ndcg(),
    coverage: scores.coverage()
);
