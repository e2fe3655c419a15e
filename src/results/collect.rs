//! Keeping batches, within the memory budget.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::store::{Chunk, check_collected};
use super::{Output, Position, Sink, Store};
use crate::Result;
use crate::query::Monitor;

/// Copies each batch into an allocation of its exact size. Nothing is moved afterwards, so the peak
/// is the size of the result.
pub(crate) struct Collector<'a, R> {
    monitor: &'a Monitor<'a>,
    /// Whether the records are the caller's results, which the result limit is about.
    is_final: bool,
    tasks: Mutex<Vec<(Position, Vec<Chunk<R>>)>>,
    collected: AtomicU64,
}

impl<'a, R> Collector<'a, R> {
    pub(crate) fn new(monitor: &'a Monitor<'a>) -> Self {
        Self { monitor, is_final: true, tasks: Mutex::new(Vec::new()), collected: AtomicU64::new(0) }
    }

    /// A collector for records that are only a means to the results.
    pub(crate) fn intermediate(monitor: &'a Monitor<'a>) -> Self {
        Self { is_final: false, ..Self::new(monitor) }
    }

    pub(crate) fn into_store(self) -> Store<R> {
        let mut tasks = self.tasks.into_inner().unwrap_or_else(PoisonError::into_inner);
        tasks.sort_by(|(left, _), (right, _)| left.path.cmp(&right.path));
        Store::new(tasks.into_iter().flat_map(|(_, chunks)| chunks).collect())
    }
}

impl<R: Copy + Send> Output<R> for Collector<'_, R> {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_> {
        Box::new(CollectorSink { collector: self, position: position.clone(), chunks: Vec::new() })
    }

    fn keeps_results(&self) -> bool {
        true
    }
}

struct CollectorSink<'a, R> {
    collector: &'a Collector<'a, R>,
    position: Position,
    chunks: Vec<Chunk<R>>,
}

impl<R: Copy + Send> Sink<R> for CollectorSink<'_, R> {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Result<()> {
        let monitor = self.collector.monitor;
        if self.collector.is_final {
            monitor.add_results(records.len() as u128)?;
        }
        monitor.charge((size_of_val(ids) + size_of_val(records)) as u128)?;
        check_collected(self.collector.collected.fetch_add(records.len() as u64, Relaxed) + records.len() as u64)?;
        monitor.reserve(&mut self.chunks, 1)?;
        self.chunks.push(Chunk { ids: copy(monitor, ids)?, records: copy(monitor, records)? });
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let mut tasks = self.collector.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        tasks.push((self.position.clone(), std::mem::take(&mut self.chunks)));
        Ok(())
    }
}

fn copy<V: Copy>(monitor: &Monitor<'_>, values: &[V]) -> Result<Vec<V>> {
    let mut copy = Vec::new();
    monitor.reserve(&mut copy, values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}
