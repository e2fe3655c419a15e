//! Building a model's tables within a run's limits, or, for a call that has none, without.

use crate::interrupt::{Interrupt, Never};
use crate::run::{Flow, Held, Lease, Run, Stop};

/// Grants time, as any [`Interrupt`] does, and memory.
pub(super) trait Allowance: Interrupt {
    /// Takes bytes that are about to be allocated.
    fn claim(&self, bytes: usize) -> Result<(), Self::Error>;

    /// An empty vector with room for this many values.
    fn vec<V>(&self, capacity: usize) -> Result<Vec<V>, Self::Error> {
        self.claim(capacity.saturating_mul(size_of::<V>())).map(|()| Vec::with_capacity(capacity))
    }

    /// A vector of this many default values.
    fn defaults<V: Clone + Default>(&self, len: usize) -> Result<Vec<V>, Self::Error> {
        let mut values = self.vec(len)?;
        self.resize(&mut values, len).map(|()| values)
    }

    /// Another allowance, for tables that are dropped with it.
    fn temporary(&self) -> Self;
}

impl Allowance for Never {
    fn claim(&self, _bytes: usize) -> Result<(), Self::Error> {
        Ok(())
    }

    fn temporary(&self) -> Self {
        Self
    }
}

/// What a run allows. The bytes go back when this is dropped.
pub(super) struct RunAllowance<'r> {
    pub(super) run: &'r Run,
    pub(super) lease: Lease<'r>,
}

impl<'r> RunAllowance<'r> {
    pub(super) fn new(run: &'r Run) -> Self {
        Self { run, lease: run.ledger.open() }
    }

    /// Takes over a value and its bytes.
    pub(super) fn adopt<V>(&self, held: Held<'r, V>) -> V {
        let (value, lease) = held.into_parts();
        self.lease.absorb(lease);
        value
    }

    /// A vector of exactly the size of `values`.
    pub(super) fn collect<V>(&self, values: impl ExactSizeIterator<Item = V>) -> Flow<Vec<V>> {
        let mut collected = self.vec(values.len())?;
        collected.extend(values);
        Ok(collected)
    }

    pub(super) fn copy<V: Copy>(&self, values: &[V]) -> Flow<Vec<V>> {
        self.collect(values.iter().copied())
    }
}

impl Interrupt for RunAllowance<'_> {
    type Error = Stop;

    fn check(&self) -> Flow {
        self.run.check()
    }
}

impl Allowance for RunAllowance<'_> {
    fn claim(&self, bytes: usize) -> Flow {
        self.lease.grow(bytes as u128)
    }

    fn vec<V>(&self, capacity: usize) -> Flow<Vec<V>> {
        self.lease.vec(capacity)
    }

    fn temporary(&self) -> Self {
        Self::new(self.run)
    }
}
