//! The calls that give rules, from itemsets or straight from a database.

use std::hash::Hash;
use std::ops::ControlFlow;

use super::sides::Places;
use super::{RuleBatch, RuleQuery, RuleSearch, RuleSource, Rules};
use crate::results::Collector;
use crate::run::{Flow, Run};
use crate::{Itemsets, Result, StreamSummary, Support, TransactionDb};

impl<T> TransactionDb<T> {
    /// Collects the rules that have the given support. These are the [rules](Itemsets::rules) of
    /// [`self.mine(support)`](Self::mine), in another order, for about half the time and memory.
    /// With [`Support::TopK`] they are the k most frequent rules that the query admits.
    ///
    /// ```
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea", "jam"], vec!["tea"]]);
    /// let rules = db.mine_rules(Support::Count(2), RuleQuery::new().min_confidence(0.7))?;
    /// assert_eq!(rules.len(), 1); // {jam} => {tea}
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an invalid support or query, and when a limit of its [`Control`](crate::Control) is hit.
    pub fn mine_rules(&self, support: Support, query: impl Into<RuleQuery>) -> Result<Rules<T>> {
        RuleSource::from((self, support)).mine(&query.into())
    }

    /// Hands the rules that have the given support to `callback` in batches, as
    /// [`Itemsets::stream_rules`] does. The frequent itemsets are held meanwhile, at 12 bytes each,
    /// and twice that while they are found.
    ///
    /// # Errors
    ///
    /// For an invalid support or query, and when the itemsets exceed the memory budget.
    pub fn stream_rules(
        &self,
        support: Support,
        query: impl Into<RuleQuery>,
        callback: impl FnMut(RuleBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary>
    where
        T: Send + Sync,
    {
        RuleSource::from((self, support)).stream(&query.into(), callback)
    }
}

impl<T> Itemsets<T> {
    /// Collects the rules of these itemsets. Their order depends on neither the miner nor the
    /// number of threads.
    ///
    /// ```
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea", "jam"], vec!["tea"]]);
    /// let rules = db.mine(Support::Count(2))?.rules(RuleQuery::new().min_confidence(0.7))?;
    /// assert_eq!(rules.len(), 1); // {jam} => {tea}
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::IncompleteItemsets`](crate::Error::IncompleteItemsets) unless the itemsets are [complete](Self::is_complete); use
    /// [`rules_with_db`](Self::rules_with_db) then. Also for an invalid query, and when a limit of
    /// its [`Control`](crate::Control) is hit.
    pub fn rules(&self, query: impl Into<RuleQuery>) -> Result<Rules<T>> {
        RuleSource::from(self).mine(&query.into())
    }

    /// Collects the rules of these itemsets and of all their subsets, recounting in `db` whatever
    /// a closed, maximal or length-filtered result lacks.
    ///
    /// ```
    /// use arules::{FpMax, FrequentItemsetMiner, RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter(["abc", "abc", "a", "d"].map(str::chars));
    /// let maximal = FpMax::new().mine(&db, Support::Count(2))?;
    /// assert!(maximal.rules(RuleQuery::new()).is_err());
    /// assert_eq!(maximal.rules_with_db(&db, RuleQuery::new())?.len(), 12);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`with_subsets`](Self::with_subsets) and [`rules`](Self::rules). Subsets longer than
    /// the query's two sides together are not needed, so bounding the sides helps with long sets.
    pub fn rules_with_db(&self, db: &TransactionDb<T>, query: impl Into<RuleQuery>) -> Result<Rules<T>>
    where
        T: Hash + Eq,
    {
        let query = query.into();
        query.check()?;
        let search = RuleSearch { query: &query, places: &Places::new(&query.sides, &self.origin)? };
        Run::call(&query.control, |run| {
            let counts = run.phase(0.5, || self.subset_counts(db, query.longest(), run))?;
            let collector = Collector::new(run);
            search.generate(&counts.trie, counts.ids().into_iter(), run, &collector)?;
            Flow::Ok(Rules::new(self.origin.clone(), collector.into_store().into_inner()))
        })
    }

    /// Hands the rules to `callback` in batches, as
    /// [`FrequentItemsetMiner::stream`](crate::FrequentItemsetMiner::stream) does with itemsets.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let itemsets = TransactionDb::from_iter([0..8]).mine(Support::Count(1))?;
    /// let mut longest = 0;
    /// let summary = itemsets.stream_rules(RuleQuery::new(), |batch| {
    ///     longest = batch.map(|rule| rule.consequent().len()).fold(longest, usize::max);
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!((summary.delivered(), longest), (6050, 7));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an invalid query, and for itemsets that are not [complete](Self::is_complete); stream
    /// from their [`with_subsets`](Self::with_subsets) then.
    pub fn stream_rules(
        &self,
        query: impl Into<RuleQuery>,
        callback: impl FnMut(RuleBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary>
    where
        T: Send + Sync,
    {
        RuleSource::from(self).stream(&query.into(), callback)
    }
}
