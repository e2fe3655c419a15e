//! From a query to a miner's job: constraints and top-k, for every miner alike.

use std::borrow::Cow;

use super::{FrequentItemsetMiner, MiningJob, SetSearch};
use crate::db::{Baskets, Origin, Selection, marked_ids};
use crate::engine::emit::{RequiredOutput, Step, send_sets};
use crate::itemsets::{Itemsets, Provenance, set_at};
use crate::query::{Goal, Monitor, Query, Target};
use crate::results::Output;
use crate::{Result, TransactionDb};

/// A checked query on a database, ready to run into any output.
pub(crate) struct Plan<'a> {
    miner: &'a dyn FrequentItemsetMiner,
    /// The rows that hold the required items, without the excluded ones.
    pub(super) baskets: Cow<'a, Baskets>,
    /// The required items if they were taken out of `baskets`, to be added to every set.
    implied: Vec<u32>,
    requires_items: bool,
    top_k: Option<u64>,
    pub(super) goal: Goal,
    pub(super) monitor: Monitor<'a>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new<T>(
        miner: &'a dyn FrequentItemsetMiner,
        db: &'a TransactionDb<T>,
        query: &'a Query,
    ) -> Result<Self> {
        let mut baskets = Cow::Borrowed(db.whole_baskets()?);
        let goal = query.resolve(baskets.total_weight(), miner.default_target())?;
        let monitor = Monitor::start(&query.control)?;
        let (mut implied, mut requires_items) = (Vec::new(), false);
        if !query.required.is_empty() || !query.excluded.is_empty() {
            let [is_required, is_excluded] =
                [&query.required, &query.excluded].map(|items| Selection::union(items, db.origin()));
            let (is_required, is_excluded) = (is_required?, is_excluded?);
            let required = marked_ids(&is_required);
            requires_items = !required.is_empty();
            // An item that is in every row is in every closed or maximal set anyway.
            let is_implied = |id: u32| goal.target == Target::All && is_required[id as usize];
            let holds_all = |ids: &[u32]| {
                ids.iter().filter(|&&id| is_required[id as usize] & !is_excluded[id as usize]).count() == required.len()
            };
            let weight = |_, ids: &[u32], weight| if holds_all(ids) { weight } else { 0 };
            let derived = baskets.derive(weight, |id| !is_excluded[id as usize] && !is_implied(id), &monitor);
            // What stopped this also stops the search at its first step, where a stream can report it.
            baskets = Cow::Owned(derived.unwrap_or_else(|_| Baskets::with_items(db.labels().len())));
            implied = required.into_iter().filter(|&id| is_implied(id)).collect();
        }
        Ok(Self { miner, baskets, implied, requires_items, top_k: query.support.top_k(), goal, monitor })
    }

    /// Collects the sets. The top k are collected already, and need no second copy.
    pub(super) fn mine<T>(&self, origin: &Origin<T>) -> Result<Itemsets<T>> {
        let Some(k) = self.top_k else { return self.collect(origin) };
        let (sets, provenance) = self.top(k)?;
        self.monitor.add_results(sets.len() as u128)?;
        self.monitor.finish();
        Ok(Itemsets::new(origin.clone(), sets, provenance))
    }

    /// The count that the query's support comes to.
    pub(crate) fn min_count(&self) -> Result<u64> {
        self.top_k.map_or(Ok(self.goal.min_count), |k| Ok(self.race(k, false)?.min_count().into()))
    }

    /// Runs the miner once, and gives the name of the one that did the work.
    pub(super) fn search(
        &self,
        baskets: &Baskets,
        goal: Goal,
        monitor: &Monitor<'_>,
        output: &dyn Output<Step>,
    ) -> Result<&'static str> {
        if self.implied.is_empty() {
            return MiningJob::run(self.miner, baskets, goal, monitor, output);
        }
        let (lengths, output) = (goal.lengths.beyond(self.implied.len()), RequiredOutput::new(&self.implied, output));
        let algorithm = MiningJob::run(self.miner, baskets, Goal { lengths, ..goal }, monitor, &output)?;
        if goal.min_count <= baskets.total_weight().into() {
            output.finish(baskets.total_weight())?;
        }
        Ok(algorithm)
    }
}

impl SetSearch for Plan<'_> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn monitor(&self) -> &Monitor<'_> {
        &self.monitor
    }

    fn run(&self, output: &dyn Output<Step>) -> Result<Provenance> {
        let Goal { min_count, target, lengths } = self.goal;
        let provenance = if let Some(k) = self.top_k {
            let (sets, provenance) = self.top(k)?;
            send_sets(sets.slots().map(|slot| set_at(sets.locate(slot))), output)?;
            provenance
        } else {
            let algorithm = self.search(&self.baskets, self.goal, &self.monitor, output)?;
            let complete = target == Target::All && lengths.min == 1 && !self.requires_items;
            Provenance { algorithm, min_count, target, complete, part: None }
        };
        self.monitor.finish();
        Ok(provenance)
    }
}
