//! The caller's own rows.

use super::{CellBuffer, CellSource};
use crate::Result;

pub(in crate::io::read) struct OwnRows<I> {
    rows: std::iter::Zip<std::iter::Fuse<I>, std::ops::RangeFrom<u64>>,
}

impl<I: Iterator> OwnRows<I> {
    pub(in crate::io::read) fn new(rows: I) -> Self {
        Self { rows: rows.fuse().zip(1..) }
    }
}

impl<I: Iterator<Item: IntoIterator<Item: AsRef<str>>>> CellSource for OwnRows<I> {
    fn read(&mut self, cells: &mut CellBuffer) -> Result<Option<&str>> {
        let Some((row, number)) = self.rows.next() else { return Ok(None) };
        cells.start(number);
        row.into_iter().try_for_each(|cell| cells.push(cell.as_ref()))?;
        Ok(Some(""))
    }
}
