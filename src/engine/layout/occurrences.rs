//! The vertical layout for sparse data: for each item, the rows in which it occurs.

use super::flat_rows::{FlatRows, Span};
use super::{Projection, RowSource, Shape};
use crate::db::Postings;
use crate::interrupt::Interrupt;
use crate::numbering::ColumnId;
use crate::run::parallel::map_pieces_quietly;
use crate::run::{Flow, Run};
use crate::simd::{Kernels, dispatch};

/// More slices than this are unlikely to fit the last-level cache.
const CACHED_SLICES: usize = 16;

/// Each tail column's list of the rows that hold it, cut to the part that its branch sees.
#[derive(Debug, Default)]
pub(crate) struct Occurrences {
    /// A large database is built in slices of rows, each within the cache and on any thread.
    slices: Vec<Slice>,
}

#[derive(Debug, Default)]
struct Slice {
    rows: FlatRows,
    lists: Postings<Span>,
}

impl Occurrences {
    #[inline(always)]
    pub(crate) fn fill(&mut self, simd: impl Kernels, source: &impl RowSource, shape: Shape, run: &Run) -> Flow {
        self.slices.resize_with(1, Slice::default);
        self.slices[0].fill(simd, source, shape, run)
    }

    /// Of the rows of all `sources`, one after the other.
    pub(crate) fn of_slices(sources: &[impl RowSource + Sync], shape: Shape, run: &Run) -> Flow<Self> {
        let build = |_: &mut (), index: usize| {
            let mut slice = Slice::default();
            dispatch!(run.tuning().simd, simd => slice.fill(simd, &sources[index], shape, run)).map(|()| slice)
        };
        Ok(Self { slices: map_pieces_quietly(sources.len(), run, build)? })
    }

    /// Gathers the rows of `column`'s branch.
    #[inline(always)]
    pub(crate) fn project(&self, column: ColumnId, projection: &mut Projection) {
        projection.clear();
        for Slice { rows, lists } in &self.slices {
            let spans = lists.list(column.0);
            if self.slices.len() > CACHED_SLICES {
                rows.touch(spans);
            }
            projection.gather(rows, spans.iter().map(|&span| (span, rows.weight(span))));
        }
    }
}

impl Slice {
    #[inline(always)]
    fn fill(&mut self, simd: impl Kernels, source: &impl RowSource, shape: Shape, run: &Run) -> Flow {
        let whole_rows = shape.whole_rows;
        self.rows.fill(simd, source, !whole_rows, run)?;
        // In a sorted row the first column has nothing before it.
        let skipped = usize::from(!whole_rows);

        let mut sizes = vec![0; shape.width];
        for (row, &span) in self.rows.spans.iter().enumerate() {
            run.check_at(row)?;
            for &column in &self.rows.columns(span)[skipped..] {
                sizes[column as usize] += 1;
            }
        }
        // An item without a branch needs no list.
        let has_branch = |column: usize| column < shape.tail && source.has_branch(column);
        self.lists.reset(
            sizes.into_iter().take(shape.tail).enumerate().map(|(column, size)| size * u32::from(has_branch(column))),
            run,
        )?;
        for (row, &span) in self.rows.spans.iter().enumerate() {
            run.check_at(row)?;
            for (position, &column) in self.rows.columns(span).iter().enumerate().skip(skipped) {
                if has_branch(column as usize) {
                    let len = if whole_rows { span.len } else { position as u32 };
                    self.lists.push(column, Span { start: span.start, len });
                }
            }
        }
        Ok(())
    }
}
