//! The bytes that a run holds, against its memory budget.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Flow, Stop, add_within};
use crate::Error;

/// The allocator is tried each time the ledger passes a multiple of this,
const PROBE_STEP: u64 = 1 << 20;
/// for this much more than is needed. So memory runs out there, as an error, and not in one of the
/// small allocations that cannot fail.
const HEADROOM: u64 = 4 << 20;

pub(crate) struct Ledger {
    budget: u64,
    used: AtomicU64,
}

impl Ledger {
    pub(super) fn new(budget: u64) -> Self {
        Self { budget, used: AtomicU64::new(0) }
    }

    /// A lease of no bytes yet.
    pub(crate) fn open(&self) -> Lease<'_> {
        Lease { ledger: self, bytes: AtomicU64::new(0) }
    }

    /// Takes bytes that are about to be allocated. Fails if the budget or the allocator lacks them.
    pub(crate) fn lease(&self, bytes: u128) -> Flow<Lease<'_>> {
        let lease = self.open();
        lease.grow(bytes).map(|()| lease)
    }

    /// An empty vector with room for this many values.
    pub(crate) fn vec<V>(&self, capacity: usize) -> Flow<Held<'_, Vec<V>>> {
        let lease = self.open();
        lease.vec(capacity).map(|values| lease.hold(values))
    }

    /// Fails if bytes that are certain to be needed would break the budget.
    pub(crate) fn foresee(&self, bytes: u128) -> Flow {
        if bytes > (self.budget - self.used.load(Relaxed)).into() { Err(self.exhausted()) } else { Ok(()) }
    }

    /// Tries the allocator for bytes that were just taken, and for headroom within the budget.
    pub(super) fn probe(&self, taken: u64) -> Flow {
        let (wanted, mut probe) = (taken + HEADROOM.min(self.budget - self.used.load(Relaxed)), Vec::<u8>::new());
        let reserved = probe.try_reserve_exact(wanted.try_into().unwrap_or(usize::MAX));
        std::hint::black_box(&probe);
        reserved.map_err(|_| self.exhausted())
    }

    pub(crate) fn exhausted(&self) -> Stop {
        Stop::Failed(Error::MemoryBudget { budget: self.budget })
    }
}

/// Bytes of a ledger, which go back to it when this is dropped.
pub(crate) struct Lease<'a> {
    ledger: &'a Ledger,
    bytes: AtomicU64,
}

impl<'a> Lease<'a> {
    /// Takes more bytes, as [`Ledger::lease`] does, or fails and takes none.
    pub(crate) fn grow(&self, bytes: u128) -> Flow {
        let ledger = self.ledger;
        let before = add_within(&ledger.used, bytes, ledger.budget).ok_or_else(|| ledger.exhausted())?;
        let bytes = bytes as u64;
        self.bytes.fetch_add(bytes, Relaxed);
        if before / PROBE_STEP == (before + bytes) / PROBE_STEP {
            return Ok(());
        }
        ledger.probe(bytes).inspect_err(|_| self.release(bytes))
    }

    /// Grows or shrinks to this many bytes.
    pub(crate) fn resize(&mut self, bytes: u128) -> Flow {
        let held = u128::from(*self.bytes.get_mut());
        self.release(held.saturating_sub(bytes) as u64);
        self.grow(bytes.saturating_sub(held))
    }

    /// Takes over the bytes of another lease.
    pub(crate) fn absorb(&self, other: Self) {
        self.bytes.fetch_add(other.bytes.swap(0, Relaxed), Relaxed);
    }

    fn release(&self, bytes: u64) {
        self.bytes.fetch_sub(bytes, Relaxed);
        self.ledger.used.fetch_sub(bytes, Relaxed);
    }

    /// An empty vector with room for this many values, on this lease.
    pub(crate) fn vec<V>(&self, capacity: usize) -> Flow<Vec<V>> {
        let mut values = Vec::new();
        self.reserve(&mut values, capacity).map(|()| values)
    }

    /// Like [`Vec::reserve`], for a vector whose room is all on this lease.
    #[inline]
    pub(crate) fn reserve<V>(&self, values: &mut Vec<V>, additional: usize) -> Flow {
        let (len, old) = (values.len(), values.capacity());
        if old - len < additional {
            // The old room and the new may be there at once.
            let new = len.saturating_add(additional).max(old + old / 2);
            self.grow(new as u128 * size_of::<V>() as u128)?;
            values.try_reserve_exact(new - len).map_err(|_| self.ledger.exhausted())?;
            self.release((old * size_of::<V>()) as u64);
        }
        Ok(())
    }

    /// Ties these bytes to the value that takes them.
    pub(crate) fn hold<T>(self, value: T) -> Held<'a, T> {
        Held { value, lease: self }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.release(self.bytes.load(Relaxed));
    }
}

/// A value whose bytes count against the budget for as long as it is here.
pub(crate) struct Held<'a, T> {
    value: T,
    lease: Lease<'a>,
}

impl<'a, T> Held<'a, T> {
    /// Hands the value to the caller, once the run needs no more memory.
    pub(crate) fn into_inner(self) -> T {
        self.value
    }

    pub(crate) fn into_parts(self) -> (T, Lease<'a>) {
        (self.value, self.lease)
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Held<'a, U> {
        self.lease.hold(convert(self.value))
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Held<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
