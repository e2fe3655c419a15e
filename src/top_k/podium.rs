//! Keeping the best k results, and not many more.

use std::sync::{Mutex, MutexGuard};

use crate::results::{Chunk, Pile, Ranked, Store, check_collected};
use crate::run::parallel::{lock, unwrap_lock};
use crate::run::{Flow, Held, Lease, Run};

/// This many results beyond twice the places cost less to keep than to weed out.
const SPARE_RESULTS: u64 = 1 << 12;

/// The results of a search for the top k. Each round's come after those of the rounds before.
pub(super) struct Podium<'a, R>(Mutex<Standings<'a, R>>);

pub(super) struct Standings<'a, R> {
    /// Those of finished rounds, in order.
    confirmed: Vec<Chunk<R>>,
    confirmed_bytes: u64,
    k: u64,
    /// The places after those.
    open: u64,
    /// Those of this round, in any order.
    entrants: Pile<R>,
    /// The entrant in the last open place when they were last ranked. It only gets better.
    last: Option<(Vec<u32>, R)>,
    id_bound: usize,
    lease: Lease<'a>,
    run: &'a Run,
}

impl<'a, R: Ranked> Podium<'a, R> {
    pub(super) fn new(k: u64, id_bound: usize, run: &'a Run) -> Self {
        let (confirmed, entrants, lease) = (Vec::new(), Pile::default(), run.ledger.open());
        Self(Standings { confirmed, confirmed_bytes: 0, k, open: k, entrants, last: None, id_bound, lease, run }.into())
    }

    pub(super) fn places(&self) -> MutexGuard<'_, Standings<'a, R>> {
        lock(&self.0)
    }

    /// Whether no longer result of the same count could take a place.
    pub(super) fn beats_all_longer(&self) -> Flow<bool> {
        let mut places = self.places();
        places.rank(0)?;
        Ok(places.last.as_ref().is_some_and(|(_, last)| last.doubt() == 0))
    }

    /// Ends a round that has all results from `least` up, and tells whether every place is taken.
    pub(super) fn confirm(&self, least: u64) -> Flow<bool> {
        let places = &mut *self.places();
        places.rank(least).and_then(|()| places.pay(0))?;
        let entrants = std::mem::take(&mut places.entrants);
        (places.open, places.confirmed_bytes) = (places.open - entrants.len, places.confirmed_bytes + entrants.bytes);
        places.confirmed.extend(entrants.into_chunks());
        check_collected(places.k - places.open)?;
        Ok(places.open == 0)
    }

    /// Ends a round that was given up. It fails if the `found` results show that no later one can fit.
    pub(super) fn discard(&self, found: u128) -> Flow {
        let places = &mut *self.places();
        (places.entrants, places.last) = (Pile::default(), None);
        places.pay(0)?;
        let to_come = found.min(places.k.into()).saturating_sub((places.k - places.open).into());
        places.run.ledger.foresee(to_come * (size_of::<R>() + size_of::<u32>()) as u128)
    }

    pub(super) fn into_store(self) -> Held<'a, Store<R>> {
        let Standings { confirmed, lease, .. } = unwrap_lock(self.0);
        lease.hold(Store::new(confirmed))
    }
}

impl<R: Ranked> Standings<'_, R> {
    /// Enters a result, and tells whether it may yet be among the best.
    #[inline]
    pub(super) fn offer(&mut self, (ids, record): (&[u32], R)) -> bool {
        let has_chance =
            self.last.as_ref().is_none_or(|(last_ids, last)| record.standing(ids) < last.standing(last_ids));
        if has_chance {
            self.entrants.push((ids, record));
        }
        has_chance
    }

    /// Pays for the latest offers. If they are many or do not fit, it first weeds out the entrants
    /// below `floor`, and then, if that is not enough, all that have no place.
    pub(super) fn account(&mut self, floor: u32) -> Flow {
        let spare = if self.run.tuning().eager { 0 } else { SPARE_RESULTS };
        let (before, open) = (self.entrants.len, self.open);
        if before < open.saturating_mul(2).saturating_add(spare) && self.pay(0).is_ok() {
            return Ok(());
        }
        for chunk in std::mem::take(&mut self.entrants).into_chunks() {
            let mut kept = (0..chunk.records.len()).filter(|&index| chunk.records[index].count() >= floor);
            kept.try_for_each(|index| self.entrants.take_over(chunk.get(index), self.run))?;
        }
        if self.entrants.len > open.max(before - before / 4) {
            self.rank(0)?;
        }
        // With hardly any room won, the next offers would start the same work again.
        self.pay(self.entrants.bytes / 8)
    }

    fn pay(&mut self, spare_bytes: u64) -> Flow {
        self.lease.resize((self.confirmed_bytes + self.entrants.bytes + spare_bytes).into())
    }

    /// Sorts the entrants, and drops those that are below `least` or have no place.
    fn rank(&mut self, least: u64) -> Flow {
        let entrants = std::mem::take(&mut self.entrants).into_chunks();
        self.entrants =
            Pile::ranked(entrants, |record| u64::from(record.count()) >= least, self.id_bound, self.open, self.run)?;
        self.last =
            self.entrants.last().filter(|_| self.entrants.len == self.open).map(|(ids, last)| (ids.to_vec(), last));
        Ok(())
    }
}
