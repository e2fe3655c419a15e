//! Databases made from another: filtered, sampled, split or mapped.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::sampling::draw;
use super::{Items, Origin, TransactionDb, TransactionDbBuilder};
use crate::Result;
use crate::interrupt::{Interrupt, Never};

/// All but [`map_items`](Self::map_items) share the labels of the original, including those that
/// no longer occur.
impl<T> TransactionDb<T> {
    /// Keeps the items for which `keep(label, count)` holds. Every basket stays, even if empty.
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([vec!["tea", "bag"], vec!["bag"]]);
    /// let goods = db.filter_items(|&label, _count| label != "bag");
    /// assert_eq!((goods.len(), goods.count(["bag"]), goods.count(["tea"])), (2, 0, 1));
    /// ```
    pub fn filter_items(&self, mut keep: impl FnMut(&T, u64) -> bool) -> Self {
        let kept: Vec<bool> = self.item_counts().map(|(label, count)| keep(label, count)).collect();
        let Ok(db) = self.derive(|_, _, weight| weight, |id| kept[id as usize], &Never);
        db
    }

    /// Keeps the baskets for which `keep(position, items)` holds, by their position in
    /// [`baskets`](Self::baskets).
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([0..3, 0..500, 2..4]);
    /// assert_eq!(db.filter_baskets(|_position, items| items.len() <= 100).len(), 2);
    /// ```
    pub fn filter_baskets(&self, mut keep: impl FnMut(usize, Items<'_, T>) -> bool) -> Self {
        let weight = |row, ids: &[u32], weight| if keep(row, Items::new(ids, self.labels())) { weight } else { 0 };
        let Ok(db) = self.derive(weight, |_| true, &Never);
        db
    }

    /// A random `fraction` of the baskets, in [0, 1], rounded to the nearest number. It is the second
    /// part of [`split`](Self::split).
    ///
    /// # Errors
    ///
    /// For a fraction outside its range.
    pub fn sample(&self, fraction: f64, seed: u64) -> Result<Self> {
        let drawn = draw(self.whole_baskets()?, fraction, seed)?;
        let Ok(db) = self.derive(|row, _, _| drawn[row], |_| true, &Never);
        Ok(db)
    }

    /// Splits the baskets at random into a training part and a test part of the given `fraction`, in
    /// [0, 1]. A seed gives the same split on every machine. A basket with a multiplicity is split
    /// like that many baskets.
    ///
    /// ```
    /// let db: arules::TransactionDb<u32> = (0..100).map(|basket| [basket % 7]).collect();
    /// let (training, test) = db.split(0.2, 42)?;
    /// assert_eq!((training.len(), test.len()), (80, 20));
    /// assert_eq!(db.sample(0.2, 42)?.count([3]), db.count([3]) - training.count([3]));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For a fraction outside its range.
    pub fn split(&self, fraction: f64, seed: u64) -> Result<(Self, Self)> {
        let drawn = draw(self.whole_baskets()?, fraction, seed)?;
        let Ok(parts) = self.partition(|row, _| drawn[row], &Never);
        Ok(parts)
    }

    /// Replaces each label by its category. Items of one category become one item.
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([["dairy/milk", "dairy/butter", "bakery/rolls"]]);
    /// let aisles = db.map_items(|label| label.split('/').next().unwrap_or(label));
    /// assert_eq!(aisles.labels(), ["dairy", "bakery"]);
    /// ```
    pub fn map_items<U: Hash + Eq>(&self, category: impl FnMut(&T) -> U) -> TransactionDb<U> {
        let mut builder = TransactionDbBuilder::new();
        // Neither step can overflow: the result is no larger than this database.
        let ids: Vec<u32> = self.labels().iter().map(category).filter_map(|label| builder.intern(label).ok()).collect();
        let mut basket = Vec::new();
        for (items, weight) in self.baskets.rows() {
            basket.clear();
            basket.extend(items.iter().map(|&id| ids[id as usize]));
            let _ = builder.add_ids(&basket, weight.into());
        }
        TransactionDb { overflow: self.overflow, ..builder.build() }
    }

    /// Moves `moved(row, weight)` copies of each row to the second database.
    pub(crate) fn partition<I: Interrupt>(
        &self,
        moved: impl Fn(usize, u32) -> u32,
        interrupt: &I,
    ) -> Result<(Self, Self), I::Error> {
        let rest = self.derive(|row, _, weight| weight - moved(row, weight), |_| true, interrupt)?;
        Ok((rest, self.derive(|row, _, weight| moved(row, weight), |_| true, interrupt)?))
    }

    /// The database of [`Baskets::derive`](super::Baskets::derive).
    fn derive<I: Interrupt>(
        &self,
        weight: impl FnMut(usize, &[u32], u32) -> u32,
        keep: impl Fn(u32) -> bool,
        interrupt: &I,
    ) -> Result<Self, I::Error> {
        let baskets = self.baskets.derive(weight, keep, interrupt)?;
        let origin = Origin::new(Arc::clone(&self.origin.catalog), &baskets);
        Ok(Self { origin, baskets, rows_by_item: OnceLock::new(), overflow: self.overflow })
    }
}
