//! One round: the results so far, and the minimum count that they raise.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Histogram, Podium};
use crate::results::Ranked;
use crate::run::parallel::{lock, unwrap_lock};
use crate::run::{Flow, Output, Position, Run, Sink};

/// Fewer ties than this cost less to list than another round does.
const FEW_TIES: u128 = 1 << 12;

/// The counts that a round has met.
pub(super) struct Tally {
    /// Of the results, those of earlier rounds included.
    pub(super) found: Histogram,
    /// Of all sets that the search went through, wanted or not.
    pub(super) visited: Histogram,
}

/// As an output, it takes results that were [tallied](Self::tally) to the podium.
pub(super) struct Race<'a, 'run, R> {
    pub(super) k: u64,
    /// From the round's minimum count to that of the results which are known already.
    counts: Range<u64>,
    floor: AtomicU32,
    tally: Mutex<Tally>,
    pub(super) podium: Option<&'a Podium<'run, R>>,
    pub(super) run: &'a Run,
}

impl<'a, 'run, R: Ranked> Race<'a, 'run, R> {
    pub(super) fn new(k: u64, counts: Range<u64>, podium: Option<&'a Podium<'run, R>>, run: &'a Run) -> Self {
        let tally = Tally { found: Histogram::new(k), visited: Histogram::new(u64::MAX) };
        Self { k, counts, floor: AtomicU32::new(0), tally: Mutex::new(tally), podium, run }
    }

    pub(super) fn min_count(&self) -> u64 {
        self.counts.start
    }

    /// The minimum count as it has risen. A finished round has all results that reach it.
    pub(super) fn reached(&self) -> u64 {
        self.counts.start.max(self.floor().into())
    }

    /// Lets `add` note counts, and raises the floor by them.
    pub(super) fn tally<V>(&self, add: impl FnOnce(&mut Tally) -> V) -> V {
        let tally = &mut *lock(&self.tally);
        let added = add(tally);
        self.raise_floor(&mut tally.found, self.podium.is_none());
        added
    }

    /// Raises the floor to the count that k of these `results` reach, or above it if the ties there
    /// are of no use or very many. Such a floor nearly always rises later. If not, they take another round.
    pub(super) fn raise_floor(&self, results: &mut Histogram, needs_no_ties: bool) {
        let Some([floor, above]) = results.floor() else { return };
        let few_ties = if self.run.tuning().eager { 0 } else { FEW_TIES };
        let skips_ties = results.total() > 2 * u128::from(self.k) + few_ties && u64::from(above) < self.counts.end;
        self.floor.fetch_max(if needs_no_ties || skips_ties { above } else { floor }, Relaxed);
    }

    /// The counts that the podium still wants.
    pub(super) fn wanted(&self) -> Range<u64> {
        self.floor().into()..self.counts.end
    }

    pub(super) fn into_tally(self) -> Tally {
        unwrap_lock(self.tally)
    }
}

impl<R: Ranked> Output<R> for Race<'_, '_, R> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<R> + '_> {
        Box::new(self)
    }

    fn floor(&self) -> u32 {
        self.floor.load(Relaxed)
    }
}

impl<R: Ranked> Sink<R> for &Race<'_, '_, R> {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Flow {
        let (Some(podium), wanted) = (self.podium, self.wanted()) else { return Ok(()) };
        let mut places = podium.places();
        for index in (0..records.len()).filter(|&index| wanted.contains(&records[index].count().into())) {
            places.offer((R::ids_at(ids, records, index), records[index]));
        }
        places.account(self.floor())
    }
}
