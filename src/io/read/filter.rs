//! The caller's tests of rows.

use std::borrow::Cow;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Column;

type CellsTest = dyn Fn(&[Cow<'_, str>]) -> bool + Send + Sync;

pub(super) struct RowFilter {
    pub(super) columns: Vec<Column>,
    /// A reader has no state that a panic in the test could leave broken.
    test: AssertUnwindSafe<Arc<CellsTest>>,
}

impl RowFilter {
    pub(super) fn new<const N: usize>(
        columns: [Column; N],
        keep: impl Fn([&str; N]) -> bool + Send + Sync + 'static,
    ) -> Self {
        let test = move |cells: &[Cow<'_, str>]| keep(std::array::from_fn(|index| &*cells[index]));
        Self { columns: columns.into(), test: AssertUnwindSafe(Arc::new(test)) }
    }

    /// Tests a row by its cells in [`columns`](Self::columns).
    pub(super) fn keeps<'a>(&self, cells: impl Iterator<Item = Cow<'a, str>>) -> bool {
        (self.test.0)(&cells.collect::<SmallVec<[_; 4]>>())
    }
}

impl Clone for RowFilter {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), test: AssertUnwindSafe(Arc::clone(&self.test)) }
    }
}

impl fmt::Debug for RowFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowFilter").field("columns", &self.columns).finish_non_exhaustive()
    }
}
