//! Fitting a recommender to a database.

use super::{Recommender, Scoring};
use crate::miners::Plan;
use crate::rules::RuleSource;
use crate::run::{Flow, Run};
use crate::{Auto, Control, Query, Result, RuleQuery, Support, TransactionDb};

/// Longer rules multiply the model's size.
const DEFAULT_MAX_LEN: usize = 3;
/// By default a rule is in this share of the baskets, and in at least two.
const DEFAULT_SUPPORT: f64 = 0.001;
/// The default support rises until there are at most this many itemsets. A few large baskets, or
/// dense data, would otherwise give more rules than fit in memory.
const DEFAULT_MAX_ITEMSETS: u64 = 1_000_000;

/// The settings with which a [`Recommender`] is fitted.
///
/// ```
/// use arules::recommend::Scoring;
/// use arules::{Control, Recommender, RuleQuery, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["egg"]]);
/// let recommender = Recommender::builder()
///     .support(Support::Count(1))
///     .rules(RuleQuery::new().max_len(2).min_confidence(0.1))
///     .scoring(Scoring::SummedConfidence)
///     .fill_with_popular(false)
///     .control(Control::new().threads(1))
///     .fit(&db)?;
/// assert_eq!(recommender.recommend(["tea"], 10).len(), 1);
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RecommenderBuilder {
    support: Option<Support>,
    rules: RuleQuery,
    control: Option<Control>,
    scoring: Scoring,
    fills_up: bool,
}

impl RecommenderBuilder {
    /// The defaults, which suit databases from twenty baskets to many millions.
    pub fn new() -> Self {
        Self { support: None, rules: RuleQuery::new(), control: None, scoring: Scoring::default(), fills_up: true }
    }

    /// The least support of a rule. The default is 0.1% of the baskets, but a count of at least 2,
    /// and more where that would give over a million itemsets.
    pub fn support(mut self, support: Support) -> Self {
        self.support = Some(support);
        self
    }

    /// Which rules to mine. Unless the query bounds those lengths itself, a rule has at most three
    /// items and a consequent has one. An item that the query bars from consequents is never
    /// recommended, not even to fill up a list.
    pub fn rules(mut self, query: impl Into<RuleQuery>) -> Self {
        self.rules = query.into();
        self
    }

    /// Sets the threads, budget, limit, deadline, cancellation and progress reports, in place of those
    /// of the [rule query](Self::rules).
    pub fn control(mut self, control: impl Into<Control>) -> Self {
        self.control = Some(control.into());
        self
    }

    /// How rules score an item.
    pub fn scoring(mut self, scoring: impl Into<Scoring>) -> Self {
        self.scoring = scoring.into();
        self
    }

    /// As [`Recommender::fill_with_popular`].
    pub fn fill_with_popular(mut self, fills_up: bool) -> Self {
        self.fills_up = fills_up;
        self
    }

    /// Mines the rules of `db` and indexes them.
    ///
    /// # Errors
    ///
    /// As for [`TransactionDb::mine_rules`].
    pub fn fit<T>(&self, db: &TransactionDb<T>) -> Result<Recommender<T>> {
        Run::call(&self.query().control, |run| self.fit_in(db, run))
    }

    pub(super) fn fit_in<T>(&self, db: &TransactionDb<T>, run: &Run) -> Flow<Recommender<T>> {
        let query = self.query();
        let support = self.support.map_or_else(|| Self::default_min_count(db, &query, run).map(Support::Count), Ok)?;
        let (rules, _lease) = RuleSource::from((db, support)).collect(&query, run)?.into_parts();
        let barred = query.barred_consequents(db.origin())?;
        Ok(Recommender::new(rules, self.scoring, &barred, run)?.fill_with_popular(self.fills_up))
    }

    pub(super) fn query(&self) -> RuleQuery {
        let control = self.control.as_ref().unwrap_or(&self.rules.control);
        self.rules.clone().or_bounded_by(DEFAULT_MAX_LEN, 1).control(control)
    }

    fn default_min_count<T>(db: &TransactionDb<T>, query: &RuleQuery, run: &Run) -> Flow<u64> {
        let min_count = Support::Fraction(DEFAULT_SUPPORT).min_count(db.origin().basket_count)?.max(2);
        let itemsets = Query::new(Support::TopK(DEFAULT_MAX_ITEMSETS + 1)).max_len(query.longest().max(1));
        let crowded = run.phase(0.2, || Plan::new(&Auto::new(), db, &itemsets)?.top_count(min_count, run))?;
        // Just above the count of the last set that fits, as any number may tie with it.
        Ok(crowded.map_or(min_count, |last| last + last / 256 + 1))
    }
}

impl Default for RecommenderBuilder {
    fn default() -> Self {
        Self::new()
    }
}
