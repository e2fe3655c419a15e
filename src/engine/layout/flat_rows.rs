//! Rows as lists of columns, the storage behind occurrence lists and FP-trees.

use super::RowSource;
use crate::db::NO_ID;
use crate::interrupt::Interrupt;
use crate::run::{Flow, Run};
use crate::simd::{ID_LANES, Kernels};

/// Where a row, or its first items, are in [`FlatRows::cells`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// The rows that hold at least two columns. Shorter ones add to no pair, and the counts of single
/// columns are known already.
#[derive(Debug, Default)]
pub(super) struct FlatRows {
    /// Each row's columns, with its weight in the cell before them, so that both share a cache
    /// line. Padding for whole-vector reads follows the last row.
    pub(super) cells: Vec<u32>,
    pub(super) spans: Vec<Span>,
    /// Whether any weight is not 1.
    pub(super) is_weighted: bool,
}

impl FlatRows {
    #[inline(always)]
    pub(super) fn fill(&mut self, simd: impl Kernels, source: &impl RowSource, sorted: bool, run: &Run) -> Flow {
        let row_count = source.row_count();
        let room = self.cells.len().max(source.entry_count() + row_count + 1 + 4 * ID_LANES);
        run.resize(&mut self.cells, room)?;
        self.is_weighted = source.is_weighted();
        self.spans.clear();
        run.resize(&mut self.spans, row_count)?;

        // Filtering has no branch: every entry is written, and only a kept one advances.
        let (cells, spans) = (&mut self.cells[..], &mut self.spans[..]);
        let mut kept = 0;
        source.for_each_entry(
            #[inline(always)]
            |row, column| {
                cells[kept + row + 1] = column;
                kept += usize::from(column != NO_ID);
                spans[row].len = kept as u32;
            },
        )?;

        let (mut kept_before, mut long_rows) = (0, 0);
        for row in 0..row_count {
            let kept = spans[row].len.max(kept_before);
            let span = Span { start: kept_before + row as u32 + 1, len: kept - kept_before };
            cells[span.start as usize - 1] = source.weight(row);
            spans[long_rows] = span;
            long_rows += usize::from(span.len >= 2);
            kept_before = kept;
        }
        self.spans.truncate(long_rows);

        if sorted && !source.is_sorted() {
            for (row, span) in self.spans.iter().enumerate() {
                run.check_at(row)?;
                sort_distinct(simd, &mut cells[span.start as usize..], span.len as usize);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn columns(&self, span: Span) -> &[u32] {
        &self.cells[span.start as usize..][..span.len as usize]
    }

    /// Brings rows into the cache. So short a loop has many more of them on their way at once than one that copies.
    #[inline(always)]
    pub(super) fn touch(&self, spans: &[Span]) {
        let ends = |span: &Span| self.cells[span.start as usize] ^ self.cells[span.start as usize + ID_LANES - 1];
        std::hint::black_box(spans.iter().fold(0, |all, span| all ^ ends(span)));
    }

    #[inline(always)]
    pub(super) fn weight(&self, span: Span) -> u32 {
        if self.is_weighted { self.cells[span.start as usize - 1] } else { 1 }
    }
}

/// Sorts the first `len` cells. Each one's place is the number of smaller ones, which takes one
/// comparison for each vector and no branch; beyond four vectors a real sort is quicker.
#[inline(always)]
fn sort_distinct(simd: impl Kernels, cells: &mut [u32], len: usize) {
    #[inline(always)]
    fn by_counting<const LANES: usize>(simd: impl Kernels, cells: &mut [u32], len: usize) {
        let mut unsorted = [0; LANES];
        unsorted.copy_from_slice(&cells[..LANES]);
        let used = u64::MAX >> (64 - len);
        for &column in &unsorted[..len] {
            cells[(simd.lanes_below(&unsorted, column) & used).count_ones() as usize] = column;
        }
    }
    debug_assert!(len >= 1 && cells.len() >= len + 4 * ID_LANES, "there is room past the last row");
    match len {
        ..=16 => by_counting::<16>(simd, cells, len),
        17..=64 => by_counting::<64>(simd, cells, len),
        _ => cells[..len].sort_unstable(),
    }
}
