//! The forms that a conditional database takes, and the conversions between them.
//!
//! Within one, items are numbered from 0 as *columns*: first the *tail*, the items that may still
//! be added, most frequent first, and then the *passed* items, which an earlier choice ruled out.
//!
//! ```text
//! Baskets ─┬─► FlatRows ─► Occurrences or FpTree ─► Projection ─► (as for Baskets)
//!          └─► MaskRows ◄─► Columns ─► Columns (squeezed)
//! ```

mod columns;
mod flat_rows;
mod fp_tree;
mod item_rows;
mod masks;
mod occurrences;
mod projection;
mod squeeze;

use crate::numbering::ColumnId;
use crate::run::Flow;

pub(crate) use columns::{AlignedWords, Columns};
pub(crate) use fp_tree::FpTree;
pub(crate) use item_rows::{ItemRows, PrefixRows};
pub(crate) use masks::MaskRows;
pub(crate) use occurrences::Occurrences;
pub(crate) use projection::Projection;
pub(crate) use squeeze::Squeeze;

/// An item of a conditional database.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Candidate {
    /// The id under which it is reported.
    pub(crate) item: u32,
    pub(crate) column: ColumnId,
    /// The count of the prefix with this item added.
    pub(crate) count: u32,
}

/// The columns of a conditional database.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) tail: usize,
    /// The tail and the passed items together.
    pub(crate) width: usize,
    /// Whether a branch sees whole rows, as closed and maximal sets need, or only the items before
    /// its own.
    pub(crate) whole_rows: bool,
}

/// Weighted rows of columns, from which a conditional database is built.
pub(crate) trait RowSource {
    fn row_count(&self) -> usize;

    /// At least the number of entries that are not dropped.
    fn entry_count(&self) -> usize;

    /// Whether any weight is not 1.
    fn is_weighted(&self) -> bool;

    fn weight(&self, row: usize) -> u32;

    /// Whether each row's columns ascend.
    fn is_sorted(&self) -> bool {
        false
    }

    /// Whether the search will take this tail column's branch.
    fn has_branch(&self, _column: usize) -> bool {
        true
    }

    /// Visits each `(row, column)`, rows ascending. The column may be [`NO_ID`](crate::db::NO_ID); skipping such
    /// entries is left to `visit`, which can do it without a branch.
    fn for_each_entry(&self, visit: impl FnMut(usize, u32)) -> Flow;
}
