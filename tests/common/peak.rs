//! Measuring the bytes that a call really holds. A test file that includes this gets a counting allocator.

use std::sync::{Mutex, MutexGuard, PoisonError};

use arules::{Control, Error, Result};
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The allocator and the threads belong to the whole process, so these tests take turns.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `work` gives, and the most bytes that it held.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> (T, u64) {
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    let done = work();
    (done, (ALLOCATOR.peak_usage() - before) as u64)
}

/// Raises the budget until `call` succeeds. Its peak must stay within each budget and the `spare` bytes for one
/// thread and for two. It must need at least `least` bytes, so that this says something.
#[track_caller]
pub fn assert_peak_within<T>(spare: [u64; 2], least: u64, mut call: impl FnMut(Control) -> Result<T>) {
    for (threads, spare) in [1, 2].into_iter().zip(spare) {
        let mut budgets = std::iter::successors(Some(1 << 20), |budget| Some(budget + budget / 2)).take(20);
        let enough = budgets.find(|&budget| {
            let (outcome, peak) = peak_of(|| call(Control::new().memory_budget(budget).threads(threads)));
            assert!(peak <= budget + spare, "{peak} of {budget} on {threads}");
            outcome.inspect_err(|error| assert!(matches!(error, Error::MemoryBudget { .. }), "{error}")).is_ok()
        });
        assert!(enough.unwrap() >= least, "{enough:?} is enough");
    }
}
