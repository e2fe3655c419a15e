//! The frequent items of a database, most frequent first.

use std::cmp::Reverse;

use super::layout::{Candidate, DROPPED, RowSource, Shape, check_at};
use crate::Result;
use crate::db::Baskets;
use crate::query::Monitor;

/// The baskets in terms of the root database's columns.
pub(super) struct Ranking<'a> {
    baskets: &'a Baskets,
    monitor: &'a Monitor<'a>,
    /// In column order. Equal counts go by id.
    pub(super) candidates: Vec<Candidate>,
    /// By id: its column, or [`DROPPED`].
    pub(super) columns: Vec<u32>,
}

impl<'a> Ranking<'a> {
    /// Ranks the items for which `keep(id, count)` holds.
    pub(super) fn new(baskets: &'a Baskets, keep: impl Fn(u32, u32) -> bool, monitor: &'a Monitor<'a>) -> Self {
        let items = baskets.item_counts().zip(0..).filter(|&(count, item)| keep(item, count));
        let mut candidates: Vec<_> = items.map(|(count, item)| Candidate { item, column: 0, count }).collect();
        candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.count), candidate.item));
        let mut columns = vec![DROPPED; baskets.item_counts().len()];
        for (candidate, column) in candidates.iter_mut().zip(0..) {
            candidate.column = column;
            columns[candidate.item as usize] = column;
        }
        Self { baskets, monitor, candidates, columns }
    }

    pub(super) fn shape(&self, whole_rows: bool) -> Shape {
        Shape { tail: self.candidates.len(), width: self.candidates.len(), whole_rows }
    }
}

impl RowSource for Ranking<'_> {
    fn row_count(&self) -> usize {
        self.baskets.row_count()
    }

    fn entry_count(&self) -> usize {
        let weighted: u64 = self.candidates.iter().map(|candidate| u64::from(candidate.count)).sum();
        weighted.min(self.baskets.entry_count() as u64) as usize
    }

    fn is_weighted(&self) -> bool {
        self.baskets.total_weight() as usize != self.row_count()
    }

    #[inline(always)]
    fn weight(&self, row: usize) -> u32 {
        self.baskets.weight(row)
    }

    #[inline(always)]
    fn for_each_entry(&self, mut visit: impl FnMut(usize, u32)) -> Result<()> {
        let columns = &self.columns[..];
        for row in 0..self.row_count() {
            check_at(row, self.monitor)?;
            for &item in self.baskets.row(row) {
                visit(row, columns[item as usize]);
            }
        }
        Ok(())
    }
}
