//! How far a run has got.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use super::Run;
use super::parallel::lock;
use crate::query::{Control, Progress};

type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// Turns the steps of a run's phases into one rising fraction.
pub(super) struct Meter {
    /// It is called on the calling thread alone, so that no thread ever waits for it.
    listener: Option<(Listener, ThreadId)>,
    /// From the last fraction reported, or where the current phase began, to where that will end.
    scale: Mutex<(f64, Range<f64>)>,
    steps_done: AtomicU64,
    steps_planned: AtomicU64,
    is_cut_short: AtomicBool,
}

impl Meter {
    pub(super) fn new(control: &Control) -> Self {
        Self {
            listener: control.on_progress.clone().map(|listener| (listener, thread::current().id())),
            scale: Mutex::new((0.0, 0.0..1.0)),
            steps_done: AtomicU64::new(0),
            steps_planned: AtomicU64::new(0),
            is_cut_short: AtomicBool::new(false),
        }
    }

    pub(super) fn report(&self, results: u64) {
        if let Some((listener, caller)) = &self.listener
            && *caller == thread::current().id()
        {
            listener(Progress { fraction: self.fraction(), results });
        }
    }

    pub(super) fn finish(&self, results: u64) {
        if let Some((listener, _)) = self.listener.as_ref().filter(|_| !self.is_cut_short.load(Relaxed)) {
            listener(Progress { fraction: 1.0, results });
        }
    }

    fn fraction(&self) -> f64 {
        let (reported, Range { start, end }) = &mut *lock(&self.scale);
        let share = self.steps_done.load(Relaxed) as f64 / (self.steps_planned.load(Relaxed) + 1) as f64;
        *reported = reported.max(*start + (*end - *start) * share).min(*end);
        *reported
    }

    /// Starts counting steps anew, over the range that `next` makes of what is left of the present one.
    fn rescale(&self, next: impl FnOnce(Range<f64>) -> Range<f64>) -> f64 {
        let reached = self.fraction();
        self.steps_done.store(0, Relaxed);
        self.steps_planned.store(0, Relaxed);
        let range = &mut lock(&self.scale).1;
        std::mem::replace(range, next(reached..range.end)).end
    }
}

impl Run {
    /// Does a phase that stands for this `share` of the progress still to come. Phases nest.
    pub(crate) fn phase<T>(&self, share: f64, work: impl FnOnce() -> T) -> T {
        let end = self.meter.rescale(|left| left.start..left.end.min(left.start + (left.end - left.start) * share));
        let done = work();
        self.meter.rescale(|left| left.end..end);
        done
    }

    /// Adds to the steps against which the current phase is measured.
    pub(crate) fn plan_steps(&self, steps: usize) {
        self.meter.steps_planned.fetch_add(steps as u64, Relaxed);
    }

    pub(crate) fn complete_steps(&self, steps: usize) {
        self.meter.steps_done.fetch_add(steps as u64, Relaxed);
    }

    /// Notes that the call ends well but early, as a stream may, and so never reports that it is done.
    pub(crate) fn cut_short(&self) {
        self.meter.is_cut_short.store(true, Relaxed);
    }
}
