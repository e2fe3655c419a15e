//! Item counts that add up across partitions.

use std::fmt;
use std::hash::Hash;

use crate::db::{Baskets, Origin};
use crate::{Error, Result, TransactionDb, TransactionDbBuilder};

/// How many baskets there are, and how many hold each item: the first step of sharded mining.
///
/// Labels keep the order in which they first came, and that order breaks a plan's ties. So either
/// merge the partitions in one fixed order everywhere, or make the plan once and send it around.
///
/// ```
/// use arules::TransactionDb;
/// use arules::shard::ItemCounts;
///
/// let mut counts = ItemCounts::new();
/// counts.add(["tea", "jam", "tea"])?;
/// counts.add_weighted(["tea", "jam"], 1)?;
/// counts.merge(ItemCounts::of(&TransactionDb::from_iter([["tea", "egg"]]))?)?;
/// counts.merge(ItemCounts::from_counts(10, [("egg", 4)])?)?;
/// assert_eq!(counts.basket_count(), 13);
/// assert!(counts.iter().eq([(&"tea", 3), (&"jam", 2), (&"egg", 5)]));
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone)]
pub struct ItemCounts<T> {
    /// It keeps no rows.
    builder: TransactionDbBuilder<T>,
}

impl<T> ItemCounts<T> {
    /// The counts of no baskets.
    pub fn new() -> Self {
        Self { builder: TransactionDbBuilder::new() }
    }

    /// The number of baskets, multiplicities included.
    pub fn basket_count(&self) -> u64 {
        self.builder.baskets.total_weight().into()
    }

    /// Each label with the number of baskets that hold it. With the [basket
    /// count](Self::basket_count), this is all that [`from_counts`](Self::from_counts) needs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&T, u64)> + Clone {
        self.builder.labels().iter().zip(self.builder.baskets.item_counts().map(u64::from))
    }

    pub(super) fn into_origin(self) -> Origin<T> {
        self.builder.build().origin().clone()
    }
}

impl<T: Hash + Eq> ItemCounts<T> {
    /// The counts of a partition that is in memory.
    ///
    /// # Errors
    ///
    /// If `db` was collected past the [limits](crate#limits) of a database.
    pub fn of(db: &TransactionDb<T>) -> Result<Self>
    where
        T: Clone,
    {
        let basket_count = db.whole_baskets().map(Baskets::total_weight)?;
        Self::from_counts(basket_count.into(), db.item_counts().map(|(label, count)| (label.clone(), count)))
    }

    /// Counts that were made elsewhere, as by a `GROUP BY`. Those of a repeated label add up.
    ///
    /// # Errors
    ///
    /// For an item in more baskets than there are, and past the [limits](crate#limits) of a database.
    pub fn from_counts(basket_count: u64, items: impl IntoIterator<Item = (T, u64)>) -> Result<Self> {
        let mut builder = TransactionDbBuilder::new();
        builder.baskets.count_baskets(basket_count)?;
        for (label, count) in items {
            let id = builder.intern(label)?;
            let total = count.saturating_add(builder.baskets.item_count(id).into());
            if total > basket_count {
                return Err(Error::invalid(
                    "an item's count",
                    total,
                    format_args!("at most basket_count, {basket_count}"),
                ));
            }
            builder.baskets.count_item(id, count as u32);
        }
        Ok(Self { builder })
    }

    /// Counts one basket. Repeated labels count once.
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn add(&mut self, basket: impl IntoIterator<Item = T>) -> Result<()> {
        self.add_weighted(basket, 1)
    }

    /// Counts a basket `multiplicity` times.
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn add_weighted(&mut self, basket: impl IntoIterator<Item = T>, multiplicity: u64) -> Result<()> {
        self.builder.add_weighted(basket, multiplicity)?;
        self.builder.baskets.forget_rows();
        Ok(())
    }

    /// Adds the counts of another partition.
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database. No count has changed then.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        let (labels, baskets) = other.builder.into_parts();
        self.builder.baskets.check_room(baskets.total_weight().into())?;
        let ids: Vec<u32> = labels.into_iter().map(|label| self.builder.intern(label)).collect::<Result<_>>()?;
        self.builder.baskets.count_baskets(baskets.total_weight().into())?;
        ids.into_iter().zip(baskets.item_counts()).for_each(|(id, count)| self.builder.baskets.count_item(id, count));
        Ok(())
    }
}

impl<T> Default for ItemCounts<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for ItemCounts<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ItemCounts").field("baskets", &self.basket_count()).field("items", &self.iter().len()).finish()
    }
}
