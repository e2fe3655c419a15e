//! The rows of one branch, gathered from a wide layout.

use super::flat_rows::{FlatRows, Span};
use super::{Candidate, DROPPED, RowSource};
use crate::Result;
use crate::query::Monitor;
use crate::simd::{ID_LANES, grow};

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
    total_weight: usize,
    /// By column. All zero between uses.
    counts: Vec<u32>,
    /// The frequent columns and their counts, ascending, after [`count`](Self::count).
    frequent: Vec<(u32, u32)>,
    frequent_count: usize,
    /// By column. All [`DROPPED`] between uses.
    renumbering: Vec<u32>,
}

impl Projection {
    #[inline(always)]
    pub(super) fn gather(&mut self, source: &FlatRows, spans: impl Iterator<Item = (Span, u32)>) {
        let (mut entries, mut rows, mut total_weight) = (0, 0, 0);
        for (span, weight) in spans {
            let end = entries + span.len as usize;
            grow(&mut self.columns, end + ID_LANES);
            grow(&mut self.rows, end + ID_LANES);
            grow(&mut self.weights, rows + 1);
            let mut from = span.start as usize;
            // Whole vectors are copied, and the next row overwrites the excess.
            loop {
                self.columns[entries..entries + ID_LANES].copy_from_slice(&source.cells[from..from + ID_LANES]);
                self.rows[entries..entries + ID_LANES].fill(rows as u32);
                entries += ID_LANES;
                from += ID_LANES;
                if entries >= end {
                    break;
                }
            }
            entries = end;
            self.weights[rows] = weight;
            total_weight += weight as usize;
            rows += 1;
        }
        (self.entry_count, self.row_count, self.total_weight) = (entries, rows, total_weight);
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.entry_count
    }

    /// Finds the columns, all below `width`, that reach `min_count`.
    #[inline(always)]
    pub(crate) fn count(&mut self, width: usize, min_count: u32) {
        grow(&mut self.counts, width + ID_LANES);
        grow(&mut self.frequent, width.min(self.entry_count) + 1);
        let (counts, frequent) = (&mut self.counts[..], &mut self.frequent[..]);
        let columns = &self.columns[..self.entry_count];
        if self.total_weight == self.row_count {
            columns.iter().for_each(|&column| counts[column as usize] += 1);
        } else {
            for (&column, &row) in columns.iter().zip(&self.rows) {
                counts[column as usize] += self.weights[row as usize];
            }
        }

        // Reading the counts back must not cost more than making them did.
        let mut found = 0;
        let mut take = |column: u32| {
            let count = std::mem::take(&mut counts[column as usize]);
            frequent[found] = (column, count);
            found += usize::from(count >= min_count);
        };
        if width <= columns.len() {
            (0..width as u32).for_each(take);
        } else {
            columns.iter().for_each(|&column| take(column));
            frequent[..found].sort_unstable();
        }
        self.frequent_count = found;
    }

    /// The frequent columns and their counts, ascending.
    #[inline(always)]
    pub(crate) fn frequent(&self) -> &[(u32, u32)] {
        &self.frequent[..self.frequent_count]
    }

    /// Lends `build` the renumbering that makes `candidates` columns 0, 1, … and drops the others,
    /// which are all below `width`.
    #[inline(always)]
    pub(crate) fn renumbered<R>(
        &mut self,
        width: usize,
        candidates: &[Candidate],
        build: impl FnOnce(&Self, &[u32]) -> R,
    ) -> R {
        if self.renumbering.len() < width {
            self.renumbering.resize(width, DROPPED);
        }
        for (candidate, column) in candidates.iter().zip(0..) {
            self.renumbering[candidate.column as usize] = column;
        }
        let built = build(self, &self.renumbering);
        for candidate in candidates {
            self.renumbering[candidate.column as usize] = DROPPED;
        }
        built
    }
}

impl RowSource for Projection {
    fn row_count(&self) -> usize {
        self.row_count
    }

    #[inline(always)]
    fn weight(&self, row: usize) -> u32 {
        self.weights[row]
    }

    #[inline(always)]
    fn for_each_entry(&self, _monitor: &Monitor<'_>, mut visit: impl FnMut(usize, u32)) -> Result<()> {
        for (&column, &row) in self.columns[..self.entry_count].iter().zip(&self.rows) {
            visit(row as usize, column);
        }
        Ok(())
    }
}
