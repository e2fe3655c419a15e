//! Keeping batches, within the memory budget.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::store::{Chunk, Store, check_collected};
use crate::run::parallel::{lock, unwrap_lock};
use crate::run::{Flow, Held, Lease, Output, Position, Run, Sink};

/// Copies each batch into an allocation of its exact size. Nothing is moved afterwards, so the peak
/// is the size of the result.
pub(crate) struct Collector<'a, R> {
    run: &'a Run,
    /// Whether the records are the caller's results, which the result limit is about.
    is_final: bool,
    tasks: Mutex<Vec<(Position, Vec<Chunk<R>>)>>,
    collected: AtomicU64,
    lease: Lease<'a>,
}

impl<'a, R> Collector<'a, R> {
    pub(crate) fn new(run: &'a Run) -> Self {
        Self { run, is_final: true, tasks: Mutex::default(), collected: AtomicU64::new(0), lease: run.ledger.open() }
    }

    /// A collector for records that are only a means to the results.
    pub(crate) fn intermediate(run: &'a Run) -> Self {
        Self { is_final: false, ..Self::new(run) }
    }

    pub(crate) fn into_store(self) -> Held<'a, Store<R>> {
        let mut tasks = unwrap_lock(self.tasks);
        tasks.sort_by(|(left, _), (right, _)| left.path.cmp(&right.path));
        self.lease.hold(Store::new(tasks.into_iter().flat_map(|(_, chunks)| chunks).collect()))
    }

    fn copy<V: Copy>(&self, values: &[V]) -> Flow<Vec<V>> {
        let mut copy = self.lease.vec(values.len())?;
        copy.extend_from_slice(values);
        Ok(copy)
    }
}

impl<R: Copy + Send> Output<R> for Collector<'_, R> {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_> {
        Box::new(CollectorSink { collector: self, position: position.clone(), chunks: Vec::new() })
    }

    fn foresee(&self, size: &dyn Fn() -> (u128, u128)) -> Flow {
        let (records, bytes) = size();
        self.run.foresee_results(if self.is_final { records } else { 0 })?;
        self.run.ledger.foresee(bytes)
    }
}

struct CollectorSink<'a, R> {
    collector: &'a Collector<'a, R>,
    position: Position,
    chunks: Vec<Chunk<R>>,
}

impl<R: Copy + Send> Sink<R> for CollectorSink<'_, R> {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Flow {
        let collector = self.collector;
        if collector.is_final {
            collector.run.add_results(records.len() as u128)?;
        }
        check_collected(collector.collected.fetch_add(records.len() as u64, Relaxed) + records.len() as u64)?;
        self.chunks.push(Chunk { ids: collector.copy(ids)?, records: collector.copy(records)? });
        Ok(())
    }

    fn finish(&mut self) -> Flow {
        lock(&self.collector.tasks).push((self.position.clone(), std::mem::take(&mut self.chunks)));
        Ok(())
    }
}
