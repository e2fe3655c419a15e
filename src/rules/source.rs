//! What rules are drawn from, and the two ways of taking them.

use std::fmt;
use std::ops::ControlFlow;

use super::sides::Places;
use super::{RuleBatch, RuleQuery, RuleRecord, RuleSearch, Rules, send_in_order};
use crate::db::Origin;
use crate::itemsets::Itemsets;
use crate::query::Support;
use crate::results::{Collector, StreamSummary, Streamer};
use crate::run::{Flow, Held, Output, Run};
use crate::{Error, Result, TransactionDb};

/// What a writer can draw rules from. It converts from `&itemsets`, and from `(&db, support)`.
pub struct RuleSource<'a, T>(RulesFrom<'a, T>);

enum RulesFrom<'a, T> {
    Itemsets(&'a Itemsets<T>),
    Db(&'a TransactionDb<T>, Support),
}

impl<'a, T> From<&'a Itemsets<T>> for RuleSource<'a, T> {
    fn from(itemsets: &'a Itemsets<T>) -> Self {
        Self(RulesFrom::Itemsets(itemsets))
    }
}

impl<'a, T> From<(&'a TransactionDb<T>, Support)> for RuleSource<'a, T> {
    fn from((db, support): (&'a TransactionDb<T>, Support)) -> Self {
        Self(RulesFrom::Db(db, support))
    }
}

impl<T> fmt::Debug for RuleSource<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            RulesFrom::Itemsets(itemsets) => f.debug_struct("RuleSource").field("itemsets", &itemsets.len()).finish(),
            RulesFrom::Db(db, support) => {
                f.debug_struct("RuleSource").field("db", db).field("support", &support).finish()
            }
        }
    }
}

impl<'a, T> RuleSource<'a, T> {
    pub(crate) fn origin(&self) -> &'a Origin<T> {
        match self.0 {
            RulesFrom::Itemsets(itemsets) => &itemsets.origin,
            RulesFrom::Db(db, _) => db.origin(),
        }
    }

    /// The items that a rule can hold.
    #[cfg(feature = "io")]
    pub(crate) fn possible_items(&self) -> Result<crate::db::ItemMarks> {
        match self.0 {
            RulesFrom::Itemsets(itemsets) => Ok(itemsets.items_used()),
            RulesFrom::Db(db, support) => {
                Ok(db.origin().frequent_items(support.min_count(db.whole_baskets()?.total_weight())?))
            }
        }
    }

    pub(crate) fn check(&self, query: &RuleQuery) -> Result<()> {
        query.check()?;
        match self.0 {
            RulesFrom::Itemsets(itemsets) if !itemsets.is_complete() => Err(Error::IncompleteItemsets),
            _ => Ok(()),
        }
    }

    /// Collects the rules, which count as the run's results.
    pub(crate) fn collect<'r>(&self, query: &RuleQuery, run: &'r Run) -> Flow<Held<'r, Rules<T>>> {
        let rules = if let RulesFrom::Db(db, Support::TopK(k @ 1..)) = self.0 {
            // They are kept as they are found, and need no second copy.
            let rules = RuleSearch { query, places: &self.places(query)? }.top(db.whole_baskets()?, k, run)?;
            run.add_results(rules.len() as u128).map(|()| rules)?
        } else {
            let collector = Collector::new(run);
            self.send(query, run, &collector).map(|()| collector.into_store())?
        };
        Ok(rules.map(|rules| Rules::new(self.origin().clone(), rules)))
    }

    pub(super) fn mine(self, query: &RuleQuery) -> Result<Rules<T>> {
        Run::call(&query.control, |run| self.collect(query, run).map(Held::into_inner))
    }

    pub(super) fn stream(
        self,
        query: &RuleQuery,
        mut callback: impl FnMut(RuleBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary>
    where
        T: Send + Sync,
    {
        let origin = self.origin();
        let mut deliver =
            |ids: &[u32], records: &[RuleRecord]| callback(RuleBatch { ids, records: records.iter(), origin });
        Run::call(&query.control, |run| {
            let streamer = Streamer::new(run, &mut deliver);
            let generated = self.send(query, run, &streamer);
            streamer.close(generated)
        })
    }

    pub(crate) fn send(&self, query: &RuleQuery, run: &Run, output: &dyn Output<RuleRecord>) -> Flow {
        let search = RuleSearch { query, places: &self.places(query)? };
        let (db, support) = match self.0 {
            RulesFrom::Db(db, support) => (db, support),
            RulesFrom::Itemsets(itemsets) => {
                return search.generate(*itemsets.index(run)?, 0..itemsets.origin.labels().len() as u32, run, output);
            }
        };
        let baskets = db.whole_baskets()?;
        let min_count = support.min_count(baskets.total_weight())?;
        if let Some(k) = support.top_k() {
            let rules = search.top(baskets, k, run)?;
            return send_in_order(&rules, rules.slots(), output);
        }
        let sets = run.phase(0.5, || search.needed_sets(baskets, min_count, None, run))?;
        search.generate(&sets.trie, sets.ids.iter().copied(), run, output)
    }

    fn places(&self, query: &RuleQuery) -> Result<Places> {
        self.check(query).and_then(|()| Places::new(&query.sides, self.origin()))
    }
}
