//! The rows of one branch, gathered from a wide layout.

use super::RowSource;
use super::flat_rows::{FlatRows, Span};
use crate::branchless::{grow, set_bits};
use crate::db::NO_ID;
use crate::numbering::ColumnId;
use crate::run::Flow;
use crate::simd::{ID_LANES, Kernels};

/// Scanning this many counters costs about as much as revisiting one entry and sorting its column.
const COUNTERS_PER_ENTRY: usize = 32;

/// A branch's entries in one run. Sparse rows are short and of uneven length, so a loop over each
/// would mispredict once a row; loops over this run do not.
#[derive(Debug, Default)]
pub(crate) struct Projection {
    columns: Vec<u32>,
    /// The row of each entry.
    rows: Vec<u32>,
    entry_count: usize,
    weights: Vec<u32>,
    row_count: usize,
    is_weighted: bool,
    /// By column. All zero between uses.
    counts: Vec<u32>,
    /// The frequent columns and their counts, ascending, after [`count`](Self::count).
    frequent: Vec<(ColumnId, u32)>,
    /// By column. All [`NO_ID`] between uses.
    renumbering: Vec<u32>,
}

impl Projection {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        (self.row_count, self.entry_count, self.is_weighted) = (0, 0, false);
    }

    /// Appends the given spans of `source`, each with its weight.
    #[inline(always)]
    pub(super) fn gather(&mut self, source: &FlatRows, spans: impl Iterator<Item = (Span, u32)> + Clone) {
        let before @ (first_row, mut end) = (self.row_count, self.entry_count);
        (self.row_count, self.entry_count) =
            spans.clone().fold(before, |(rows, entries), (span, _)| (rows + 1, entries + span.len as usize));
        grow(&mut self.columns, self.entry_count + ID_LANES);
        grow(&mut self.rows, self.entry_count + ID_LANES);
        grow(&mut self.weights, self.row_count);
        let room = self.entry_count + ID_LANES;
        let (columns, rows, cells) = (&mut self.columns[..room], &mut self.rows[..room], &source.cells[..]);
        let mut any_weight = 1;
        for (((span, weight), row_weight), row) in spans.zip(&mut self.weights[first_row..]).zip(first_row as u32..) {
            let (mut from, mut to) = (span.start as usize, end);
            end += span.len as usize;
            debug_assert!(from + span.len as usize + ID_LANES <= cells.len(), "there is room past the last row");
            // Whole vectors are copied, and the next row overwrites the excess.
            loop {
                columns[to..to + ID_LANES].copy_from_slice(&cells[from..from + ID_LANES]);
                rows[to..to + ID_LANES].fill(row);
                (from, to) = (from + ID_LANES, to + ID_LANES);
                if to >= end {
                    break;
                }
            }
            *row_weight = weight;
            any_weight |= weight;
        }
        self.is_weighted |= any_weight != 1;
    }

    /// Finds the columns, all below `width`, that reach `min_count`.
    #[inline(always)]
    pub(crate) fn count(&mut self, simd: impl Kernels, width: usize, min_count: u32) {
        let padded = width.next_multiple_of(64);
        grow(&mut self.counts, padded);
        let (counts, columns) = (&mut self.counts[..padded], &self.columns[..self.entry_count]);
        debug_assert!(sampled(counts).all(|&count| count == 0), "the counts are all zero between uses");
        debug_assert!(columns.iter().all(|&column| (column as usize) < width), "a count past `width` is never cleared");
        if self.is_weighted {
            for (&column, &row) in columns.iter().zip(&self.rows) {
                counts[column as usize] += self.weights[row as usize];
            }
        } else {
            columns.iter().for_each(|&column| counts[column as usize] += 1);
        }

        // Reading the counts back must not cost more than making them did.
        self.frequent.clear();
        if width > COUNTERS_PER_ENTRY * columns.len() {
            let counted =
                columns.iter().map(|&column| (ColumnId(column), std::mem::take(&mut counts[column as usize])));
            self.frequent.extend(counted.filter(|&(_, count)| count >= min_count));
            self.frequent.sort_unstable();
            return;
        }
        for (block, first) in counts.as_chunks_mut::<64>().0.iter_mut().zip((0..).step_by(64)) {
            for offset in set_bits(!simd.lanes_below(block, min_count)) {
                self.frequent.push((ColumnId(first + offset as u32), block[offset]));
            }
            *block = [0; 64];
        }
    }

    /// The frequent columns and their counts, ascending.
    #[inline(always)]
    pub(crate) fn frequent(&self) -> &[(ColumnId, u32)] {
        &self.frequent
    }

    /// Makes the columns in `kept` columns 0, 1, … and drops the others, which are all below `width`.
    #[inline(always)]
    pub(crate) fn renumber(&mut self, width: usize, kept: impl Iterator<Item = ColumnId> + Clone) {
        if self.renumbering.len() < width {
            self.renumbering.resize(width, NO_ID);
        }
        let renumbering = &mut self.renumbering[..];
        debug_assert!(sampled(renumbering).all(|&new| new == NO_ID), "no column is numbered between uses");
        kept.clone().zip(0..).for_each(|(old, new)| renumbering[old.index()] = new);
        let (columns, rows) = (&mut self.columns[..self.entry_count], &mut self.rows[..self.entry_count]);
        let mut entries = 0;
        for entry in 0..columns.len() {
            let column = renumbering[columns[entry] as usize];
            (columns[entries], rows[entries]) = (column, rows[entry]);
            entries += usize::from(column != NO_ID);
        }
        self.entry_count = entries;
        kept.for_each(|old| renumbering[old.index()] = NO_ID);
    }

    /// Drops the rows with fewer than two entries, which add to no pair, if they are likely to be many.
    #[inline(always)]
    pub(crate) fn drop_short_rows(&mut self) {
        // At a mean length of 2, about 40% of the rows are short.
        if self.entry_count > 2 * self.row_count {
            return;
        }
        let (columns, rows) = (&mut self.columns[..self.entry_count], &mut self.rows[..=self.entry_count]);
        rows[columns.len()] = u32::MAX;
        let (mut entries, mut row_count, mut continues) = (0, 0, false);
        for entry in 0..columns.len() {
            let (row, goes_on) = (rows[entry], rows[entry] == rows[entry + 1]);
            if self.is_weighted {
                self.weights[row_count] = self.weights[row as usize];
            }
            (columns[entries], rows[entries]) = (columns[entry], row_count as u32);
            entries += usize::from(continues | goes_on);
            row_count += usize::from(continues & !goes_on);
            continues = goes_on;
        }
        (self.entry_count, self.row_count) = (entries, row_count);
    }
}

/// All of a short table and some of a long one, so that checking it does not make a search quadratic.
fn sampled(table: &[u32]) -> impl Iterator<Item = &u32> {
    table.iter().step_by(table.len() / 512 + 1)
}

impl RowSource for Projection {
    fn row_count(&self) -> usize {
        self.row_count
    }

    fn entry_count(&self) -> usize {
        self.entry_count
    }

    fn is_weighted(&self) -> bool {
        self.is_weighted
    }

    #[inline(always)]
    fn weight(&self, row: usize) -> u32 {
        self.weights[row]
    }

    #[inline(always)]
    fn for_each_entry(&self, mut visit: impl FnMut(usize, u32)) -> Flow {
        for (&column, &row) in self.columns[..self.entry_count].iter().zip(&self.rows) {
            visit(row as usize, column);
        }
        Ok(())
    }
}
