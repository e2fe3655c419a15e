//! Rows in memory, with equal ones merged.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::Result;
use crate::db::Baskets;

/// Distinct rows of ascending ranks, up to a number of cells: their entries, and one for each row.
pub(super) struct MergedRows {
    pub(super) rows: Baskets,
    known: HashTable<u32>,
    hasher: DefaultHashBuilder,
    capacity: u64,
}

impl MergedRows {
    /// `rows` is empty.
    pub(super) fn new(rows: Baskets, capacity: u64) -> Self {
        Self { rows, known: HashTable::new(), hasher: DefaultHashBuilder::default(), capacity }
    }

    /// Adds a row, and tells whether there is room for more.
    #[inline]
    pub(super) fn add(&mut self, ranks: &[u32], weight: u32) -> Result<bool> {
        let Self { rows, known, hasher, capacity } = self;
        let hash = hasher.hash_one(ranks);
        if let Some(&row) = known.find(hash, |&row| rows.row(row as usize) == ranks) {
            rows.repeat_row(row as usize, weight);
        } else {
            rows.push_uncounted(ranks, weight.into())?;
            known.insert_unique(hash, rows.row_count() as u32 - 1, |&row| hasher.hash_one(rows.row(row as usize)));
        }
        // A single row cannot be made smaller.
        Ok(rows.row_count() == 1 || (rows.entry_count() + rows.row_count()) as u64 <= *capacity)
    }

    pub(super) fn clear(&mut self) {
        self.rows.forget_rows();
        self.known.clear();
    }
}
