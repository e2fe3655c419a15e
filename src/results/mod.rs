//! How results travel from the working threads to the caller, for itemsets and rules alike.
//!
//! They move in batches: a flat buffer of item ids, and records that point into it.

mod collect;
mod leaders;
mod store;
mod stream;
mod table;

pub(crate) use collect::Collector;
pub(crate) use leaders::Leaders;
#[cfg(feature = "serde")]
pub(crate) use store::Chunk;
pub(crate) use store::{Slot, Slots, Store};
#[cfg(feature = "io")]
pub(crate) use stream::Gate;
pub(crate) use stream::Streamer;
pub use stream::{StopReason, StreamSummary};
pub(crate) use table::{format_share, write_table};

use crate::Result;

/// Takes the batches of one task, in order.
pub(crate) trait Sink<R>: Send {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Result<()>;

    /// Passes on whatever is still held back.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Where the results of one call go.
pub(crate) trait Output<R>: Sync {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_>;

    /// Whether results are kept, and so count against the memory budget.
    fn keeps_results(&self) -> bool {
        false
    }
}

/// Puts one of several searches, whose results follow each other in the order of `part`, into an output.
pub(crate) struct InPart<'a, R> {
    pub(crate) part: u64,
    pub(crate) inner: &'a dyn Output<R>,
}

impl<R> Output<R> for InPart<'_, R> {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_> {
        let mut position = position.clone();
        position.path.insert(0, self.part);
        self.inner.open(&position)
    }
}

/// A task's place in the order in which one thread would have found the results.
#[derive(Clone, Debug, Default)]
pub(crate) struct Position {
    path: Vec<u64>,
    #[cfg(feature = "rayon")]
    forks: u64,
}

#[cfg(feature = "rayon")]
impl Position {
    /// The position for the last part of this task's remaining work: after this task, and before
    /// the parts that it gave away earlier.
    pub(crate) fn fork(&mut self) -> Self {
        self.forks += 1;
        let path = self.path.iter().copied().chain([u64::MAX - self.forks]).collect();
        Self { path, forks: 0 }
    }
}
