//! Databases made from another: filtered, sampled or split.

use std::sync::{Arc, OnceLock};

use super::sampling::draw;
use super::{BasketIds, Items, Origin, TransactionDb};
use crate::Result;
use crate::interrupt::{Interrupt, Never};

/// These share the labels of the original, including those that no longer occur. Each basket keeps
/// its [id](Self::basket_id).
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
        mut weight: impl FnMut(usize, &[u32], u32) -> u32,
        keep: impl Fn(u32) -> bool,
        interrupt: &I,
    ) -> Result<Self, I::Error> {
        let mut ids = BasketIds::default();
        let weigh_and_keep_id = |row, items: &[u32], old_weight| {
            let weight = weight(row, items, old_weight);
            if weight > 0 {
                ids.copy(ids.len(), &self.ids, row);
            }
            weight
        };
        let baskets = self.baskets.derive(weigh_and_keep_id, keep, interrupt)?;
        let origin = Origin::new(Arc::clone(&self.origin.catalog), &baskets);
        Ok(Self { origin, baskets, ids, rows_by_item: OnceLock::new(), overflow: self.overflow })
    }
}
