//! Grouping (basket id, item) pairs into baskets.

use std::hash::Hash;

use super::baskets::check_entries;
use super::{Catalog, Postings, TransactionDb, TransactionDbBuilder};
use crate::Result;
use crate::interrupt::Never;

impl<T: Hash + Eq> TransactionDb<T> {
    /// Groups `(basket id, item)` pairs, given in any order, as a shop's sales table has them.
    /// Baskets are in the order of their ids' first appearance.
    ///
    /// ```
    /// use arules::TransactionDb;
    ///
    /// let db = TransactionDb::from_pairs([(1, "tea"), (2, "tea"), (1, "jam")])?;
    /// assert_eq!(db.len(), 2);
    /// assert_eq!(db.count(["tea", "jam"]), 1);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn from_pairs<K: Hash + Eq>(pairs: impl IntoIterator<Item = (K, T)>) -> Result<Self> {
        let mut builder = TransactionDbBuilder::new();
        let mut keys = Catalog::default();
        let mut groups = PairGroups::default();
        for (key, label) in pairs {
            // Most tables keep a basket's rows together, which saves the lookup.
            let last = groups.last_basket().filter(|&last| keys.labels()[last as usize] == key);
            let basket = last.or_else(|| keys.id(&key)).unwrap_or_else(|| keys.insert(key));
            groups.push(basket, builder.intern(label)?)?;
        }
        groups.add_to(&mut builder, keys.labels().len(), &[])?;
        Ok(builder.build())
    }
}

/// Pairs of dense basket numbers and item ids, waiting to be grouped.
#[derive(Default)]
pub(crate) struct PairGroups {
    pairs: Vec<(u32, u32)>,
}

impl PairGroups {
    pub(crate) fn last_basket(&self) -> Option<u32> {
        self.pairs.last().map(|&(basket, _)| basket)
    }

    #[inline]
    pub(crate) fn push(&mut self, basket: u32, item: u32) -> Result<()> {
        check_entries(self.pairs.len() + 1)?;
        self.pairs.push((basket, item));
        Ok(())
    }

    /// Adds baskets `0..basket_count` and tells how many repeated pairs it dropped. A basket beyond the
    /// end of `weights` counts once.
    pub(crate) fn add_to<T>(
        self,
        builder: &mut TransactionDbBuilder<T>,
        basket_count: usize,
        weights: &[u64],
    ) -> Result<usize> {
        let mut grouped = Postings::default();
        let Ok(()) = grouped.group(basket_count, self.pairs.iter().copied(), &Never);
        drop(self);
        let weight = |basket: u32| weights.get(basket as usize).copied().unwrap_or(1);
        (0..basket_count as u32).map(|basket| builder.add_ids(grouped.list(basket), weight(basket))).sum()
    }
}
