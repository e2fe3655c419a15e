//! The frequent items of a database, most frequent first.

use std::cmp::Reverse;

use super::layout::{Candidate, DROPPED, Renumbered, Shape};
use crate::db::Baskets;
use crate::query::Monitor;

/// The columns of the root database.
pub(crate) struct Ranking {
    /// In column order. Equal counts go by id.
    pub(crate) candidates: Vec<Candidate>,
    /// By id: its column, or [`DROPPED`].
    columns: Vec<u32>,
}

impl Ranking {
    /// Ranks the items for which `keep(id, count)` holds.
    pub(crate) fn new(baskets: &Baskets, keep: impl Fn(u32, u32) -> bool) -> Self {
        let items = baskets.item_counts().zip(0..).filter(|&(count, item)| keep(item, count));
        let mut candidates: Vec<_> = items.map(|(count, item)| Candidate { item, column: 0, count }).collect();
        candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.count), candidate.item));
        let mut columns = vec![DROPPED; baskets.item_counts().len()];
        for (candidate, column) in candidates.iter_mut().zip(0..) {
            candidate.column = column;
            columns[candidate.item as usize] = column;
        }
        Self { candidates, columns }
    }

    /// The baskets in terms of these columns.
    pub(super) fn renumber<'a>(
        &'a self,
        baskets: &'a Baskets,
        whole_rows: bool,
        monitor: &'a Monitor<'a>,
    ) -> Renumbered<'a, Baskets> {
        let width = self.candidates.len();
        Renumbered {
            source: baskets,
            columns: &self.columns,
            entry_bound: Candidate::entry_bound(&self.candidates, baskets.entry_count()),
            shape: Shape { tail: width, width, whole_rows },
            monitor,
        }
    }
}
