//! The body of a saved recommender.

use serde::{Deserialize, Serialize};

use super::record::{Body, Flaw, Model, NoBody, ensure};
use super::rules::RulesBody;
use crate::Recommender;
use crate::db::Origin;
use crate::interrupt::Never;
use crate::recommend::Scoring;

#[derive(Serialize, Deserialize)]
pub(super) struct RecommenderBody<Rules = RulesBody> {
    /// A metric's name, or [`SUMMED`].
    scoring: String,
    fill_with_popular: bool,
    /// The items that never fill up a list, ascending.
    barred: Vec<u32>,
    rules: Rules,
}

const SUMMED: &str = "summed_confidence";

impl<T> Model for Recommender<T> {
    type Label = T;
    type V1 = RecommenderBody;
    type V2 = NoBody;
    const KIND: u8 = b'M';
    const NEWEST_FORMAT: u32 = 1;

    fn origin(&self) -> &Origin<T> {
        &self.rules().origin
    }

    fn body(&self) -> Body<impl Serialize, impl Serialize> {
        let scoring = match self.scoring() {
            Scoring::Best(metric) => metric.name(),
            Scoring::SummedConfidence => SUMMED,
        };
        Body::<_, NoBody>::V1(RecommenderBody {
            scoring: scoring.to_owned(),
            fill_with_popular: self.fills_up,
            barred: self.barred(),
            rules: RulesBody::of(self.rules()),
        })
    }

    fn from_body(origin: Origin<T>, Body::V1(body): Body<RecommenderBody, NoBody>) -> Result<Self, Flaw> {
        let scoring = match body.scoring.as_str() {
            SUMMED => Scoring::SummedConfidence,
            name => Scoring::Best(
                name.parse().map_err(|_| "the scoring is unknown; a newer version of arules may know it")?,
            ),
        };
        ensure(body.barred.iter().all(|&id| (id as usize) < origin.labels().len()), "a barred item is unknown")?;
        // The index computes metrics, which need possible counts.
        let rules = body.rules.into_rules(origin)?;
        rules.check()?;
        let Ok(recommender) = Self::new(rules, scoring, &body.barred, &Never);
        Ok(recommender.fill_with_popular(body.fill_with_popular))
    }

    fn check(&self) -> Result<(), Flaw> {
        self.rules().check()
    }
}
