//! Enforcing a [`Control`] while the work runs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::{Control, Progress, Tuning};
use crate::interrupt::{Interrupt, STEPS_PER_CHECK};
use crate::{Error, Result};

/// The state of one call's limits, shared by its threads.
pub(crate) struct Monitor<'a> {
    control: &'a Control,
    halted: AtomicBool,
    /// No result with a lower count is wanted any more.
    floor: AtomicU32,
    results: AtomicU64,
    bytes: AtomicU64,
    steps_done: AtomicU64,
    steps_planned: AtomicU64,
    /// The last fraction reported. The lock keeps reports in order.
    reported: Mutex<f64>,
    /// Held while a stream's callback runs.
    pub(crate) delivering: Mutex<()>,
}

impl<'a> Monitor<'a> {
    pub(crate) fn start(control: &'a Control) -> Result<Self> {
        if control.threads == Some(0) {
            return Err(Error::invalid("threads", 0, "at least 1"));
        }
        Ok(Self {
            control,
            halted: AtomicBool::new(false),
            floor: AtomicU32::new(0),
            results: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            steps_done: AtomicU64::new(0),
            steps_planned: AtomicU64::new(0),
            reported: Mutex::new(0.0),
            delivering: Mutex::new(()),
        })
    }

    pub(crate) fn control(&self) -> &'a Control {
        self.control
    }

    pub(crate) fn floor(&self) -> u32 {
        self.floor.load(Relaxed)
    }

    pub(crate) fn raise_floor(&self, count: u32) {
        self.floor.fetch_max(count, Relaxed);
    }

    pub(crate) fn tuning(&self) -> Tuning {
        self.control.tuning
    }

    /// Asking rayon starts its pool, so this is called only once work has proved long.
    #[cfg(feature = "rayon")]
    pub(crate) fn threads(&self) -> usize {
        self.control.threads.unwrap_or_else(rayon::current_num_threads)
    }

    /// Fails if the work should stop, and reports progress otherwise.
    pub(crate) fn check(&self) -> Result<()> {
        if self.halted.load(Relaxed) || self.control.cancel.as_ref().is_some_and(|token| token.is_cancelled()) {
            return Err(Error::Cancelled);
        }
        if self.control.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::DeadlineExceeded);
        }
        self.report(|| self.steps_done.load(Relaxed) as f64 / (self.steps_planned.load(Relaxed) + 1) as f64);
        Ok(())
    }

    /// Maps each of `items`, looking at the limits and reporting progress on the way.
    pub(crate) fn map<I, V>(
        &self,
        items: impl ExactSizeIterator<Item = I>,
        mut map: impl FnMut(I) -> Result<V>,
    ) -> Result<Vec<V>> {
        let mut mapped = Vec::new();
        self.charge(items.len() as u128 * size_of::<V>() as u128)?;
        self.reserve(&mut mapped, items.len())?;
        self.plan_steps(items.len().div_ceil(STEPS_PER_CHECK));
        for item in items {
            if mapped.len().is_multiple_of(STEPS_PER_CHECK) {
                self.check()?;
                self.complete_steps(1);
            }
            mapped.push(map(item)?);
        }
        self.finish();
        Ok(mapped)
    }

    /// Makes every later [`check`](Self::check) fail. The caller keeps the true cause.
    pub(crate) fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    /// Sends the last progress report.
    pub(crate) fn finish(&self) {
        self.report(|| 1.0);
    }

    fn report(&self, fraction: impl FnOnce() -> f64) {
        if let Some(callback) = &self.control.on_progress
            && let Ok(mut reported) = self.reported.try_lock()
        {
            *reported = reported.max(fraction().min(1.0));
            callback(Progress { fraction: *reported, results: self.results() });
        }
    }

    /// Adds to the steps against which progress is measured.
    pub(crate) fn plan_steps(&self, steps: usize) {
        self.steps_planned.fetch_add(steps as u64, Relaxed);
    }

    pub(crate) fn complete_steps(&self, steps: usize) {
        self.steps_done.fetch_add(steps as u64, Relaxed);
    }

    pub(crate) fn results(&self) -> u64 {
        self.results.load(Relaxed)
    }

    /// How many more results the limit allows.
    pub(crate) fn results_left(&self) -> u64 {
        self.control.max_results - self.results()
    }

    /// Counts results, or fails and counts none if they are too many.
    pub(crate) fn add_results(&self, results: u128) -> Result<()> {
        add_within(&self.results, results, self.control.max_results).ok_or_else(|| self.too_many_results())
    }

    pub(crate) fn too_many_results(&self) -> Error {
        match self.control.max_results {
            u64::MAX => Error::Overflow { what: "results", limit: u64::MAX },
            limit => Error::ResultLimit { limit },
        }
    }

    /// Takes bytes from the memory budget.
    pub(crate) fn charge(&self, bytes: u128) -> Result<()> {
        add_within(&self.bytes, bytes, self.control.memory_budget).ok_or_else(|| self.out_of_memory())
    }

    /// Takes bytes from the budget for buffers that are about to be allocated infallibly, and fails
    /// now if the allocator would refuse them.
    pub(crate) fn claim(&self, bytes: u128) -> Result<()> {
        self.charge(bytes)?;
        let mut probe = Vec::<u8>::new();
        let reserved = self.reserve(&mut probe, bytes.try_into().unwrap_or(usize::MAX));
        std::hint::black_box(&probe);
        reserved
    }

    /// Fails if results that are certain to come would break the result limit or the budget.
    pub(crate) fn foresee(&self, results: u128, bytes: u128) -> Result<()> {
        if self.control.max_results < u64::MAX && results > self.results_left().into() {
            Err(self.too_many_results())
        } else if bytes > (self.control.memory_budget - self.bytes.load(Relaxed)).into() {
            Err(self.out_of_memory())
        } else {
            Ok(())
        }
    }

    /// Makes room in `buffer`, turning a failed allocation into the budget's error.
    pub(crate) fn reserve<V>(&self, buffer: &mut Vec<V>, additional: usize) -> Result<()> {
        buffer.try_reserve(additional).map_err(|_| self.out_of_memory())
    }

    pub(crate) fn out_of_memory(&self) -> Error {
        Error::MemoryBudget { budget: self.control.memory_budget }
    }
}

impl Interrupt for Monitor<'_> {
    type Error = Error;

    fn check(&self) -> Result<()> {
        Monitor::check(self)
    }
}

impl Interrupt for Option<&Monitor<'_>> {
    type Error = Error;

    fn check(&self) -> Result<()> {
        self.map_or(Ok(()), Monitor::check)
    }
}

fn add_within(total: &AtomicU64, amount: u128, limit: u64) -> Option<()> {
    let amount = u64::try_from(amount).ok()?;
    let within = |total: u64| total.checked_add(amount).filter(|&sum| sum <= limit);
    total.fetch_update(Relaxed, Relaxed, within).ok().map(drop)
}
