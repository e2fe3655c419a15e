//! How many threads a run may start.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::run::Run;

/// The helper threads of all runs. Without a common bound, many calls at once would each start a pool's worth.
static AT_WORK: AtomicUsize = AtomicUsize::new(0);

/// The most threads of a run, the calling one included. Asking rayon starts its pool, so this is called
/// only once work has proved long.
pub(super) fn threads(run: &Run) -> usize {
    match run.control.threads {
        None => rayon::current_num_threads(),
        // The calling thread may be outside the pool, and then counts beside it.
        Some(threads @ 3..) => threads.min(rayon::current_num_threads() + 1),
        Some(threads) => threads,
    }
}

/// The right to one more thread.
pub(super) struct Permit<'a>(&'a Run);

impl<'a> Permit<'a> {
    /// Gives nothing if the run has its `threads`, or the other runs leave none. It never waits.
    pub(super) fn take(run: &'a Run, threads: usize) -> Option<Self> {
        run.helpers.fetch_update(Relaxed, Relaxed, |helpers| (helpers + 1 < threads).then_some(helpers + 1)).ok()?;
        let others = AT_WORK.fetch_add(1, Relaxed);
        Some(Self(run)).filter(|_| others < threads || others < rayon::current_num_threads() || run.tuning().eager)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.helpers.fetch_sub(1, Relaxed);
        AT_WORK.fetch_sub(1, Relaxed);
    }
}
