//! Databases with labels of their own, made from others: joined, mapped or extended.

use std::hash::Hash;

use super::{Items, TransactionDb, TransactionDbBuilder};
use crate::Result;

/// In all of these, each basket keeps its multiplicity and its [id](Self::basket_id).
impl<T> TransactionDb<T> {
    /// Replaces each label by its category. Items of one category become one item.
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([["dairy/milk", "dairy/butter", "bakery/rolls"]]);
    /// let aisles = db.map_items(|label| label.split('/').next().unwrap_or(label));
    /// assert_eq!(aisles.labels(), ["dairy", "bakery"]);
    /// ```
    pub fn map_items<U: Hash + Eq>(&self, mut category: impl FnMut(&T) -> U) -> TransactionDb<U> {
        // The result is no larger than this database, so it overflows only if this one has.
        self.flat_map_items(|label| [category(label)])
            .unwrap_or_else(|_| TransactionDb { overflow: self.overflow, ..TransactionDb::default() })
    }

    /// Replaces each label by any number of labels: none drops the item, and several can put a
    /// product and its category in one basket. Every basket stays, even if empty.
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([["dairy/milk", "dairy/butter", "bag"]]);
    /// let both = db.flat_map_items(|label| label.split('/').filter(|&part| part != "bag"))?;
    /// assert_eq!(both.labels(), ["dairy", "milk", "butter"]);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn flat_map_items<'a, U: Hash + Eq, L: IntoIterator<Item = U>>(
        &'a self,
        labels: impl FnMut(&'a T) -> L,
    ) -> Result<TransactionDb<U>> {
        let mut builder = TransactionDbBuilder::new();
        self.copy_to(&mut builder, labels, |_, _| None)?;
        Ok(builder.build())
    }

    /// Adds each basket to `builder`, with `labels` for each of its items, and its `extra` ones.
    fn copy_to<'a, U: Hash + Eq, L: IntoIterator<Item = U>, X: IntoIterator<Item = U>>(
        &'a self,
        builder: &mut TransactionDbBuilder<U>,
        mut labels: impl FnMut(&'a T) -> L,
        mut extra: impl FnMut(usize, Items<'a, T>) -> X,
    ) -> Result<()> {
        let baskets = self.whole_baskets()?;
        // Item `id` becomes `new_ids[starts[id]..starts[id + 1]]`.
        let (mut new_ids, mut starts) = (Vec::new(), vec![0]);
        for label in self.labels() {
            labels(label).into_iter().try_for_each(|label| builder.intern(label).map(|id| new_ids.push(id)))?;
            starts.push(new_ids.len());
        }
        let mut basket = Vec::new();
        for (row, (ids, weight)) in baskets.rows().enumerate() {
            basket.clear();
            basket.extend(ids.iter().flat_map(|&id| &new_ids[starts[id as usize]..starts[id as usize + 1]]));
            for label in extra(row, Items::new(ids, self.labels())) {
                basket.push(builder.intern(label)?);
            }
            builder.ids.copy(builder.baskets.row_count(), &self.ids, row);
            builder.add_ids(&basket, weight.into())?;
        }
        Ok(())
    }
}

impl<T: Hash + Eq + Clone> TransactionDb<T> {
    /// Joins databases: the baskets of each in turn, with items matched by their labels. Baskets that
    /// have the same id stay apart.
    ///
    /// ```
    /// use arules::TransactionDb;
    ///
    /// let history = TransactionDb::from_iter([["tea", "jam"]]);
    /// let today = TransactionDb::from_iter([["egg", "tea"]]);
    /// let all = TransactionDb::concat([&history, &today])?;
    /// assert_eq!((all.len(), all.count(["tea"])), (2, 2));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Result<Self>
    where
        T: 'a,
    {
        let mut builder = TransactionDbBuilder::new();
        parts.into_iter().try_for_each(|part| part.copy_to(&mut builder, |label| [label.clone()], |_, _| None))?;
        Ok(builder.build())
    }

    /// Adds the labels `extra(position, items)` to each basket, such as its country or its month.
    /// The position is that in [`baskets`](Self::baskets), and leads to the basket's [id](Self::basket_id).
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([["tea"], ["wine"], ["wine"]]);
    /// let countries = ["country=UK", "country=France", "country=France"];
    /// let segmented = db.extend_baskets(|position, _items| [countries[position]])?;
    /// assert_eq!(segmented.count(["wine", "country=France"]), 2);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past the [limits](crate#limits) of a database.
    pub fn extend_baskets<X: IntoIterator<Item = T>>(
        &self,
        extra: impl FnMut(usize, Items<'_, T>) -> X,
    ) -> Result<Self> {
        let mut builder = TransactionDbBuilder::new();
        self.copy_to(&mut builder, |label| [label.clone()], extra)?;
        Ok(builder.build())
    }
}
