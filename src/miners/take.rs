//! The three ways to take itemsets: collect, stream and count.

use std::ops::ControlFlow;

use crate::Result;
use crate::db::Origin;
use crate::engine::emit::{CountOutput, SetOutput, Step};
use crate::itemsets::{ItemsetBatch, Itemsets, Provenance, SetRecord};
use crate::query::{Control, Goal};
use crate::results::{Collector, Store, StreamSummary, Streamer};
use crate::run::{Flow, Output, Run};

/// A checked query with its data, ready to run into any output.
pub(crate) trait SetSearch {
    fn goal(&self) -> Goal;

    /// Sends the sets to `output`, and tells how they came about.
    fn send(&self, run: &Run, output: &dyn Output<Step>) -> Flow<Provenance>;

    /// The sets, if finding them means keeping them, so that they need no second copy.
    fn kept(&self, _run: &Run) -> Flow<Option<(Store<SetRecord>, Provenance)>> {
        Ok(None)
    }

    fn mine<T>(&self, origin: &Origin<T>, control: &Control) -> Result<Itemsets<T>> {
        Run::call(control, |run| -> Flow<_> {
            if let Some((sets, provenance)) = self.kept(run)? {
                return run.add_results(sets.len() as u128).map(|()| Itemsets::new(origin.clone(), sets, provenance));
            }
            let collector = Collector::new(run);
            let provenance = self.send(run, &SetOutput { run, lengths: self.goal().lengths, batches: &collector })?;
            Ok(Itemsets::new(origin.clone(), collector.into_store().into_inner(), provenance))
        })
    }

    fn stream<T: Send + Sync>(
        &self,
        origin: &Origin<T>,
        control: &Control,
        mut callback: impl FnMut(ItemsetBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary> {
        let mut deliver = |ids: &[u32], records: &[SetRecord]| callback(ItemsetBatch::new(ids, records, origin));
        Run::call(control, |run| {
            let streamer = Streamer::new(run, &mut deliver);
            let searched = self.send(run, &SetOutput { run, lengths: self.goal().lengths, batches: &streamer });
            streamer.close(searched.map(drop))
        })
    }

    fn count(&self, control: &Control) -> Result<u64> {
        Run::call(control, |run| {
            let output = CountOutput { lengths: self.goal().lengths, add: &|sets| run.add_results(sets) };
            self.send(run, &output).map(|_| run.results())
        })
    }
}
