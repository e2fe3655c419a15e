//! Closed and maximal sets of few baskets with very many items.
//!
//! A closed set and the baskets that hold it determine each other. So the search runs on the transposed
//! database, where the baskets are the few items, and each closed set of baskets gives their common items.

mod matrix;
#[cfg(test)]
mod tests;

pub(super) use matrix::Matrix;

use super::{Order, Strategy, root};
use crate::branchless::grow;
use crate::engine::emit::{Log, Step};
use crate::query::{Goal, Lengths, Target};
use crate::run::{Flow, Output, Position, Run, Sink};
use crate::simd::{Kernels, dispatch};

/// Ids after which a log is passed on, as one set may have thousands.
const IDS_PER_LOG: usize = 1 << 14;
/// Items that are counted before looking whether one of them extends a set.
const ITEMS_PER_SCAN: usize = 256;

/// Finds the closed or maximal sets that `goal` asks for through their baskets.
pub(super) fn search(matrix: &Matrix, goal: Goal, strategy: Strategy, run: &Run, output: &dyn Output<Step>) -> Flow {
    let min_count = goal.min_count as u32;
    // More baskets than it takes to be frequent have fewer items in common, which are not maximal.
    let most_baskets = if goal.target == Target::Maximal { min_count } else { u32::MAX };
    let lengths = Lengths { min: min_count, max: most_baskets };
    let dual = Goal { min_count: goal.lengths.min.max(1).into(), target: Target::Closed, lengths };
    let common = CommonItems { matrix, goal, run, inner: output };
    root::search_items(&matrix.transposed(run)?, dual, strategy, Order::Quickest, run, &common)
}

/// Turns closed sets of baskets into the sets of their common items.
struct CommonItems<'a> {
    matrix: &'a Matrix,
    goal: Goal,
    run: &'a Run,
    inner: &'a dyn Output<Step>,
}

impl Output<Step> for CommonItems<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        let items = self.matrix.ids.len();
        Box::new(CommonItemsSink {
            output: self,
            inner: self.inner.open(position),
            baskets: Vec::new(),
            path: vec![Common { baskets: 0, start: 0, end: items }],
            items: (0..items as u32).collect(),
            chosen: Vec::new(),
            hits: Vec::new(),
            log: Log::default(),
        })
    }
}

/// The first so many `baskets` of the current set have the items at `start..end` in common.
#[derive(Clone, Copy)]
struct Common {
    baskets: u32,
    start: usize,
    end: usize,
}

struct CommonItemsSink<'a> {
    output: &'a CommonItems<'a>,
    inner: Box<dyn Sink<Step> + 'a>,
    baskets: Vec<u32>,
    /// From the empty set to the current one.
    path: Vec<Common>,
    /// Positions in the matrix.
    items: Vec<u32>,
    /// The current baskets as the matrix's blocks with a mask each.
    chosen: Vec<(usize, u64)>,
    hits: Vec<u32>,
    log: Log,
}

impl Sink<Step> for CommonItemsSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Flow {
        dispatch!(self.output.run.tuning().simd, simd => self.convert(simd, ids, steps))?;
        self.log.flush(&mut *self.inner, std::iter::empty())
    }

    fn finish(&mut self) -> Flow {
        self.inner.finish()
    }
}

impl CommonItemsSink<'_> {
    #[inline(always)]
    fn convert(&mut self, _simd: impl Kernels, ids: &[u32], steps: &[Step]) -> Flow {
        let CommonItems { matrix, goal, run, inner } = *self.output;
        let min_count = inner.floor().max(goal.min_count as u32);
        for step in steps {
            let Common { baskets: count, start, end } = self.follow(step, step.own_items(ids).0);
            if step.count == 0 || count < min_count || end - start > goal.lengths.max as usize {
                continue;
            }
            if goal.target == Target::Maximal && u64::from(count) > goal.min_count && self.can_grow()? {
                continue;
            }
            for (id, &item) in self.log.draft(end - start).iter_mut().zip(&self.items[start..end]) {
                *id = matrix.ids[item as usize];
            }
            self.log.commit(Step::default().child(end - start, 0, count));
            if self.log.id_count() >= IDS_PER_LOG {
                run.check()?;
                self.log.flush(&mut *self.inner, std::iter::empty())?;
            }
        }
        Ok(())
    }

    /// Moves to the set of baskets that `step` makes by adding its `own`.
    #[inline(always)]
    fn follow(&mut self, step: &Step, own: &[u32]) -> Common {
        let kept = step.kept_required as usize;
        let parent = self.path.iter().rposition(|common| common.baskets <= step.kept_required).unwrap_or(0);
        let Some(&basket) = own.first() else { return self.path[parent] };
        // Each log starts by repeating the path so far.
        if step.count == 0 && self.baskets.get(kept) == Some(&basket) {
            return self.path[parent + 1];
        }
        self.baskets.truncate(kept);
        self.baskets.extend_from_slice(own);
        self.path.truncate(parent + 1);

        // The step's other baskets hold all that its first one leaves.
        let Common { start, end, .. } = self.path[parent];
        grow(&mut self.items, 2 * end - start);
        let (earlier, found) = self.items.split_at_mut(end);
        let (block, mut len) = (self.output.matrix.block(basket as usize / 64), 0);
        for &item in &earlier[start..] {
            found[len] = item;
            len += (block[item as usize] >> (basket % 64) & 1) as usize;
        }
        let common = Common { baskets: step.required, start: end, end: end + len };
        self.path.push(common);
        common
    }

    /// Whether an item is frequent in the current baskets without being in them all.
    #[inline(always)]
    fn can_grow(&mut self) -> Flow<bool> {
        let CommonItems { matrix, goal, run, .. } = *self.output;
        let wanted = goal.min_count as u32..self.baskets.len() as u32;
        self.chosen.clear();
        for &basket in &self.baskets {
            let (block, bit) = (basket as usize / 64, 1 << (basket % 64));
            match self.chosen.iter_mut().find(|(known, _)| *known == block) {
                Some((_, mask)) => *mask |= bit,
                None => self.chosen.push((block, bit)),
            }
        }
        // The frequent items come first, and are the likeliest.
        for first in (0..matrix.ids.len()).step_by(ITEMS_PER_SCAN) {
            let len = ITEMS_PER_SCAN.min(matrix.ids.len() - first);
            self.hits.clear();
            self.hits.resize(len, 0);
            for &(block, mask) in &self.chosen {
                for (hits, word) in self.hits.iter_mut().zip(&matrix.block(block)[first..]) {
                    *hits += (word & mask).count_ones();
                }
            }
            if self.hits.iter().fold(false, |any, hits| any | wanted.contains(hits)) {
                return Ok(true);
            }
        }
        run.check().map(|()| false)
    }
}
