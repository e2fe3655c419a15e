//! What rules are drawn from, and the two ways of taking them.

use std::fmt;
use std::ops::ControlFlow;

use super::counts::Counts;
use super::from_db::needed_sets;
use super::generate::generate;
use super::sides::Places;
use super::top_k::TopRules;
use super::{RuleBatch, RuleQuery, RuleRecord, Rules, send_in_order};
use crate::db::Origin;
use crate::itemsets::Itemsets;
use crate::query::{Monitor, Support};
use crate::results::{Collector, Output, StreamSummary, Streamer};
use crate::{Error, Result, TransactionDb};

/// What a writer can draw rules from. It converts from `&itemsets`, and from `(&db, support)`.
pub struct RuleSource<'a, T>(Source<'a, T>);

enum Source<'a, T> {
    Itemsets(&'a Itemsets<T>),
    /// Itemsets with the recounted subsets that they lack.
    Counts(&'a Itemsets<T>, &'a Counts<'a>),
    Db(&'a TransactionDb<T>, Support),
}

impl<'a, T> From<&'a Itemsets<T>> for RuleSource<'a, T> {
    fn from(itemsets: &'a Itemsets<T>) -> Self {
        Self(Source::Itemsets(itemsets))
    }
}

impl<'a, T> From<(&'a TransactionDb<T>, Support)> for RuleSource<'a, T> {
    fn from((db, support): (&'a TransactionDb<T>, Support)) -> Self {
        Self(Source::Db(db, support))
    }
}

impl<T> fmt::Debug for RuleSource<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Source::Itemsets(itemsets) | Source::Counts(itemsets, _) => {
                f.debug_struct("RuleSource").field("itemsets", &itemsets.len()).finish()
            }
            Source::Db(db, support) => f.debug_struct("RuleSource").field("db", db).field("support", &support).finish(),
        }
    }
}

impl<'a, T> RuleSource<'a, T> {
    pub(super) fn recounted(itemsets: &'a Itemsets<T>, counts: &'a Counts<'a>) -> Self {
        Self(Source::Counts(itemsets, counts))
    }

    pub(crate) fn origin(&self) -> &'a Origin<T> {
        match self.0 {
            Source::Itemsets(itemsets) | Source::Counts(itemsets, _) => &itemsets.origin,
            Source::Db(db, _) => db.origin(),
        }
    }

    /// The items that a rule can hold.
    #[cfg(feature = "io")]
    pub(crate) fn possible_items(&self) -> Result<crate::db::ItemMarks> {
        match self.0 {
            Source::Itemsets(itemsets) | Source::Counts(itemsets, _) => Ok(itemsets.items_used()),
            Source::Db(db, support) => {
                Ok(db.origin().frequent_items(support.min_count(db.whole_baskets()?.total_weight())?))
            }
        }
    }

    pub(crate) fn check(&self, query: &RuleQuery) -> Result<()> {
        query.check()?;
        match self.0 {
            Source::Itemsets(itemsets) if !itemsets.is_complete() => Err(Error::IncompleteItemsets),
            _ => Ok(()),
        }
    }

    pub(super) fn collect(self, query: &RuleQuery) -> Result<Rules<T>> {
        let monitor = Monitor::start(&query.control)?;
        let rules = if let Source::Db(db, Support::TopK(k @ 1..)) = self.0 {
            query.check()?;
            let rules = TopRules { db, query, places: &Places::new(&query.sides, db.origin())? }.find(k)?;
            monitor.add_results(rules.len() as u128)?;
            monitor.finish();
            rules
        } else {
            let collector = Collector::new(&monitor);
            self.send(query, &monitor, &collector)?;
            collector.into_store()
        };
        Ok(Rules { origin: self.origin().clone(), rules })
    }

    pub(super) fn stream(
        self,
        query: &RuleQuery,
        mut callback: impl FnMut(RuleBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary>
    where
        T: Send + Sync,
    {
        let (monitor, origin) = (Monitor::start(&query.control)?, self.origin());
        let mut deliver =
            |ids: &[u32], records: &[RuleRecord]| callback(RuleBatch { ids, records: records.iter(), origin });
        let streamer = Streamer::new(&monitor, &mut deliver);
        let generated = self.send(query, &monitor, &streamer);
        streamer.close(generated)
    }

    pub(crate) fn send(&self, query: &RuleQuery, monitor: &Monitor<'_>, output: &dyn Output<RuleRecord>) -> Result<()> {
        self.check(query)?;
        let places = &Places::new(&query.sides, self.origin())?;
        match self.0 {
            Source::Itemsets(itemsets) => generate(
                itemsets.index(Some(monitor))?,
                0..self.origin().labels().len() as u32,
                query,
                places,
                monitor,
                output,
            ),
            Source::Counts(_, counts) => {
                generate(&counts.trie, counts.ids().into_iter(), query, places, monitor, output)
            }
            Source::Db(db, support) => {
                let min_count = support.min_count(db.origin().basket_count)?;
                match support.top_k() {
                    Some(k) => {
                        let rules = TopRules { db, query, places }.find(k)?;
                        send_in_order(&rules, rules.slots(), output)
                    }
                    None => {
                        let sets = needed_sets(db, min_count, query, places)?;
                        monitor.charge(sets.trie.bytes())?;
                        generate(&sets.trie, sets.ids.into_iter(), query, places, monitor, output)
                    }
                }
            }
        }?;
        monitor.finish();
        Ok(())
    }
}
