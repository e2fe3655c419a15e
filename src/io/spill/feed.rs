//! Baskets from a source of the caller's own.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use crate::db::Drain;
use crate::{Result, TransactionDbBuilder};

/// Takes the baskets of one pass over a source; see [`Spiller::spill`](super::Spiller::spill).
pub struct Feed<'a, T> {
    builder: TransactionDbBuilder<T>,
    drain: Drain<'a>,
}

impl<'a, T: Hash + Eq> Feed<'a, T> {
    pub(super) fn new(builder: TransactionDbBuilder<T>, drain: Drain<'a>) -> Self {
        Self { builder, drain }
    }

    /// Adds one basket. Repeated labels count once.
    ///
    /// # Errors
    ///
    /// When the work must stop or the disk is full. Pass the error on.
    pub fn add(&mut self, basket: impl IntoIterator<Item = T>) -> Result<()> {
        self.add_weighted(basket, 1)
    }

    /// Adds a basket `multiplicity` times.
    ///
    /// # Errors
    ///
    /// As for [`add`](Self::add).
    pub fn add_weighted(&mut self, basket: impl IntoIterator<Item = T>, multiplicity: u64) -> Result<()> {
        self.builder.add_weighted(basket, multiplicity)?;
        self.builder.baskets.drain_batch(self.drain).map(drop)
    }

    /// Like [`add_weighted`](Self::add_weighted), for borrowed labels. Only a new label is copied.
    ///
    /// ```
    /// # use arules::{Support, io::{Feed, Spiller}};
    /// let source = |feed: &mut Feed<'_, String>| feed.add_borrowed("tea,jam".split(','), 5);
    /// assert_eq!(Spiller::new(1 << 20).spill(Support::Count(5), source)?.count(Support::Count(5))?, 3);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`add`](Self::add).
    pub fn add_borrowed<'q, Q>(&mut self, basket: impl IntoIterator<Item = &'q Q>, multiplicity: u64) -> Result<()>
    where
        T: Borrow<Q>,
        Q: ToOwned<Owned = T> + Hash + Eq + ?Sized + 'q,
    {
        self.builder.add_borrowed(basket, multiplicity)?;
        self.builder.baskets.drain_batch(self.drain).map(drop)
    }

    pub(super) fn finish(mut self) -> Result<TransactionDbBuilder<T>> {
        self.builder.baskets.drain(self.drain)?;
        Ok(self.builder)
    }
}

impl<T> fmt::Debug for Feed<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").field("baskets", &self.builder.baskets.total_weight()).finish_non_exhaustive()
    }
}
