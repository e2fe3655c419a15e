//! Estimates, in processor cycles, by which the search picks a layout for each branch.
//!
//! They only have to be right to within a factor of two, since the alternatives cost about the same
//! near each break-even point. They never change a result.

use crate::engine::layout::{Columns, Shape};
use crate::simd::BLOCK_WORDS;

/// The fixed cost of a node: mostly mispredicted branches.
pub(super) const NODE: usize = 64;

/// Counting one item in a cover of `words` words.
#[inline(always)]
pub(super) fn intersection(words: usize) -> usize {
    if words == 1 { 2 } else { 4 + words / BLOCK_WORDS }
}

/// Gathering, counting and renumbering a branch's entries.
pub(super) fn gathering(entries: usize) -> usize {
    4 * NODE + 4 * entries
}

/// The intersections that a node's own branches take.
#[inline(always)]
pub(super) fn pairs(shape: Shape) -> u64 {
    let (tail, width) = (shape.tail as u64, shape.width as u64);
    if shape.whole_rows { tail * width } else { tail * tail / 2 }
}

/// Whether columns beat a wide layout for `rows` rows with `entries` entries. Columns test every
/// pair of items; a wide layout meets only the pairs that share a row, but pays more for each.
pub(super) fn prefer_columns(shape: Shape, rows: usize, entries: usize) -> bool {
    let words = Columns::padded(rows.div_ceil(64));
    let (pairs, width, entries) = (pairs(shape) as f64, shape.width as f64, entries as f64);
    let in_columns = pairs * intersection(words) as f64 + 4.0 * width * words as f64;
    let density = entries / (width * rows as f64);
    let shared_pairs = pairs * density * density * rows as f64;
    let wide = 3.0 * shared_pairs + 12.0 * entries + (4 * NODE * shape.tail) as f64;
    in_columns <= wide
}

/// Whether to merge `rows` rows before `pairs` intersections of `words` words. The gain is unknown
/// beforehand and may be nil, so merging is allowed a quarter of what the intersections would take.
pub(super) fn worth_merging(shape: Shape, pairs: u64, rows: usize, words: usize) -> bool {
    let merging = 8 * NODE + 12 * rows * shape.width.div_ceil(64);
    words > BLOCK_WORDS && pairs as f64 * (words / BLOCK_WORDS) as f64 > 4.0 * merging as f64
}

/// Whether `pairs` intersections gain more from a squeeze of `moves` moves than it costs.
#[inline(always)]
pub(super) fn worth_squeezing(shape: Shape, pairs: u64, moves: usize, words: usize, squeezed: usize) -> bool {
    let saved = pairs.saturating_mul((intersection(words) - intersection(squeezed)) as u64);
    saved > (3 * NODE as u64 + 8 * words as u64 + 3 * moves as u64 * shape.width as u64)
}
