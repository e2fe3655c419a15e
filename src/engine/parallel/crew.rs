//! The threads that share one task, on the caller's rayon pool.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::Scope;

use super::{Running, Status, Task};
use crate::query::Monitor;
use crate::results::{Output, Position};
use crate::{Error, Result};

struct Crew<'a, T: Task> {
    output: &'a dyn Output<T::Record>,
    monitor: &'a Monitor<'a>,
    threads: usize,
    /// Workers that are running or about to.
    workers: AtomicUsize,
    /// Work that was given away and not yet taken. Every worker empties this before it leaves, so
    /// nothing depends on a helper ever starting.
    waiting: Mutex<Vec<(T, Position)>>,
    first_error: OnceLock<Error>,
}

/// Finishes `running` with the help of other threads.
pub(super) fn share<'a, T: Task>(
    running: Running<'a, T>,
    output: &'a dyn Output<T::Record>,
    monitor: &'a Monitor<'a>,
) -> Result<()> {
    let crew = Crew {
        output,
        monitor,
        // The calling thread may be outside the pool, and then works beside it.
        threads: monitor.threads().min(rayon::current_num_threads() + 1),
        workers: AtomicUsize::new(1),
        waiting: Mutex::new(Vec::new()),
        first_error: OnceLock::new(),
    };
    rayon::in_place_scope(|scope| crew.work(Some(running), scope));
    crew.first_error.into_inner().map_or(Ok(()), Err)
}

impl<'a, T: Task> Crew<'a, T> {
    fn work<'s>(&'s self, mut first: Option<Running<'a, T>>, scope: &Scope<'s>) {
        let _halt_on_panic = HaltOnPanic(self.monitor);
        while let Some(running) = first.take().or_else(|| self.take_waiting()) {
            if let Err(error) = self.finish(running, scope) {
                self.first_error.get_or_init(|| error);
                self.monitor.halt();
            }
        }
        self.workers.fetch_sub(1, Relaxed);
    }

    fn finish<'s>(&'s self, mut running: Running<'a, T>, scope: &Scope<'s>) -> Result<()> {
        loop {
            if self.workers.load(Relaxed) < self.threads {
                self.offer(&mut running, scope);
            }
            if running.advance(self.monitor)? == Status::Done {
                return Ok(());
            }
        }
    }

    /// Sets work aside, unless some is waiting already, and calls a helper to it.
    fn offer<'s>(&'s self, running: &mut Running<'a, T>, scope: &Scope<'s>) {
        let mut waiting = self.waiting();
        if waiting.is_empty() {
            waiting.extend(running.task.split().map(|task| (task, running.position.fork())));
        }
        if !waiting.is_empty() && self.workers.load(Relaxed) < self.threads {
            self.workers.fetch_add(1, Relaxed);
            scope.spawn(|scope| self.help(scope));
        }
    }

    fn help<'s>(&'s self, scope: &Scope<'s>) {
        // A stream's callback may itself use rayon, which can then run this helper beneath it. The
        // helper would wait for that callback to end, forever. So it only starts between callbacks.
        if self.monitor.delivering.try_lock().is_ok() {
            self.work(None, scope);
        } else {
            self.workers.fetch_sub(1, Relaxed);
        }
    }

    fn take_waiting(&self) -> Option<Running<'a, T>> {
        let (task, position) = self.waiting().pop()?;
        Some(Running::new(task, position, self.output))
    }

    fn waiting(&self) -> MutexGuard<'_, Vec<(T, Position)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stops the other workers when a callback panics; rayon passes the panic on once they have left.
struct HaltOnPanic<'a>(&'a Monitor<'a>);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.halt();
        }
    }
}
