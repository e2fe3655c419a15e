//! The three ways to take itemsets: collect, stream and count.

use std::ops::ControlFlow;

use crate::Result;
use crate::db::Origin;
use crate::engine::emit::{CountOutput, SetOutput, Step};
use crate::itemsets::{ItemsetBatch, Itemsets, Provenance, SetRecord};
use crate::query::{Goal, Monitor};
use crate::results::{Collector, Output, StreamSummary, Streamer};

/// A checked query with its data, ready to run into any output.
pub(crate) trait SetSearch {
    fn goal(&self) -> Goal;

    fn monitor(&self) -> &Monitor<'_>;

    /// Sends the sets to `output`, and tells how they came about.
    fn run(&self, output: &dyn Output<Step>) -> Result<Provenance>;

    fn collect<T>(&self, origin: &Origin<T>) -> Result<Itemsets<T>> {
        let (monitor, lengths) = (self.monitor(), self.goal().lengths);
        let collector = Collector::new(monitor);
        let provenance = self.run(&SetOutput { monitor, lengths, batches: &collector })?;
        Ok(Itemsets::new(origin.clone(), collector.into_store(), provenance))
    }

    fn stream<T: Send + Sync>(
        &self,
        origin: &Origin<T>,
        mut callback: impl FnMut(ItemsetBatch<'_, T>) -> ControlFlow<()> + Send,
    ) -> Result<StreamSummary> {
        let (monitor, lengths) = (self.monitor(), self.goal().lengths);
        let mut deliver = |ids: &[u32], records: &[SetRecord]| callback(ItemsetBatch::new(ids, records, origin));
        let streamer = Streamer::new(monitor, &mut deliver);
        let searched = self.run(&SetOutput { monitor, lengths, batches: &streamer });
        streamer.close(searched.map(drop))
    }

    fn count(&self) -> Result<u64> {
        self.run(&CountOutput { monitor: self.monitor(), lengths: self.goal().lengths })?;
        Ok(self.monitor().results())
    }
}
