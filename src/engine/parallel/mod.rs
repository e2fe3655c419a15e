//! Running a task that can pause and give away part of its work.
//!
//! A task starts on the calling thread, and a short one ends there without touching rayon. At each
//! pause of a longer one, if a thread is free, it hands over the later part of what is left. Heavy
//! branches are thus split as deep as needed, and no further.

use crate::Result;
use crate::query::Monitor;
use crate::results::{Output, Position, Sink};

/// The estimated work between two pauses, about a tenth of a millisecond.
pub(crate) const PAUSE_CYCLES: usize = 1 << 18;

/// Whether a task has work left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Paused,
    Done,
}

/// Work that yields records in a fixed order.
pub(crate) trait Task: Send + Sized {
    type Record;

    /// Works for about [`PAUSE_CYCLES`].
    fn advance(&mut self, sink: &mut dyn Sink<Self::Record>) -> Result<Status>;

    /// Gives away work whose records all come after those of the work that is kept.
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    fn split(&mut self) -> Option<Self>;
}

/// The work that one [`Task::advance`] should do.
pub(crate) fn work_per_pause(monitor: &Monitor<'_>) -> usize {
    if monitor.tuning().eager { 1 } else { PAUSE_CYCLES }
}

/// A task with its place in the order and its open sink.
struct Running<'a, T: Task> {
    task: T,
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    position: Position,
    sink: Box<dyn Sink<T::Record> + 'a>,
}

impl<'a, T: Task> Running<'a, T> {
    fn new(task: T, position: Position, output: &'a dyn Output<T::Record>) -> Self {
        Self { task, sink: output.open(&position), position }
    }

    fn advance(&mut self, monitor: &Monitor<'_>) -> Result<Status> {
        monitor.check()?;
        let status = self.task.advance(&mut *self.sink)?;
        if status == Status::Done {
            self.sink.finish()?;
        }
        Ok(status)
    }
}

/// Pauses to let pass before sharing work. Starting rayon's pool or waking a thread costs a few
/// pauses' worth of time, which must be small against the job.
#[cfg(feature = "rayon")]
const SOLO_PAUSES: usize = 24;

/// Runs `task` to its end, on as many threads as the monitor allows.
pub(crate) fn run<T: Task>(task: T, output: &dyn Output<T::Record>, monitor: &Monitor<'_>) -> Result<()> {
    let mut running = Running::new(task, Position::default(), output);
    #[cfg(feature = "rayon")]
    let mut pauses = 0;
    while running.advance(monitor)? == Status::Paused {
        #[cfg(feature = "rayon")]
        {
            pauses += 1;
            if (pauses == SOLO_PAUSES || monitor.tuning().eager) && monitor.threads() > 1 {
                return crew::share(running, output, monitor);
            }
        }
    }
    Ok(())
}

#[cfg(feature = "rayon")]
mod crew;
