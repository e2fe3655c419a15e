//! The vertical layout for dense or small data: for each item, a bit for each row.

use std::ops::{Deref, DerefMut};

use super::{MaskRows, RowSource};
use crate::branchless::grow;
use crate::numbering::ColumnId;
use crate::run::Flow;
use crate::simd::{BLOCK_WORDS, Kernels};

/// A bit matrix, column by column, in which a count is an AND and a population count.
///
/// Rows have weights, but all bits of one word weigh the same power of two. A row of weight 5 thus
/// takes one bit in a word of weight 1 and one in a word of weight 4.
#[derive(Debug, Default)]
pub(crate) struct Columns {
    /// Words in a column: 1, or a whole number of blocks.
    words: usize,
    /// The logarithm of each word's weight, laid out like a column, and then the columns.
    bits: AlignedWords,
}

impl Columns {
    /// The words that a column of `used` words is padded to.
    pub(crate) fn padded(used: usize) -> usize {
        if used <= 1 { 1 } else { used.next_multiple_of(BLOCK_WORDS) }
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub(crate) fn shifts(&self) -> &[u64] {
        &self.bits[..self.words]
    }

    /// All columns, one after the other.
    #[inline(always)]
    pub(crate) fn matrix(&self) -> &[u64] {
        &self.bits[self.words..]
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: ColumnId) -> &[u64] {
        &self.matrix()[column.index() * self.words..][..self.words]
    }

    /// Makes room for `width` empty columns and lends out the shifts and the matrix.
    #[inline(always)]
    pub(super) fn reset(&mut self, width: usize, used_words: usize) -> (&mut [u64], &mut [u64]) {
        self.words = Self::padded(used_words);
        self.bits.grow((width + 1) * self.words);
        let bits = &mut self.bits[..(width + 1) * self.words];
        bits.fill(0);
        bits.split_at_mut(self.words)
    }

    /// Sets a bit for each entry of a source with no weights and no dropped entries. Unless rows are
    /// to be merged, this is quicker than going through masks.
    #[inline(always)]
    pub(crate) fn scatter(&mut self, source: &impl RowSource, width: usize) -> Flow {
        let (shifts, matrix) = self.reset(width, source.row_count().div_ceil(64));
        let words = shifts.len();
        source.for_each_entry(
            #[inline(always)]
            |row, column| matrix[column as usize * words + row / 64] |= 1 << (row % 64),
        )
    }

    /// Transposes `rows`, which have `width` columns.
    #[inline(always)]
    pub(crate) fn fill(&mut self, simd: impl Kernels, rows: &mut MaskRows, width: usize) {
        let MaskRows { stride, len, .. } = *rows;
        let weights = &rows.weights[..len];
        let (top_plane, used_words) = best_planes(weights);
        let (shifts, matrix) = self.reset(width, used_words);

        debug_assert!(rows.masks.len() >= (len + 1) * stride, "there is room for one more row");
        // Decide the row behind each bit. An empty row pads each plane to whole words.
        rows.masks[len * stride..][..stride].fill(0);
        grow(&mut rows.bit_rows, used_words * 64 + 1);
        let bit_rows = &mut rows.bit_rows[..];
        let mut bits = 0;
        for plane in 0..=top_plane {
            let first_word = bits / 64;
            for (&weight, row) in weights.iter().zip(0..) {
                let copies = if plane < top_plane { weight >> plane & 1 } else { weight >> plane } as usize;
                bit_rows[bits] = row;
                if copies > 1 {
                    bit_rows[bits..bits + copies].fill(row);
                }
                bits += copies;
            }
            let padded = bits.next_multiple_of(64);
            bit_rows[bits..padded].fill(len as u32);
            shifts[first_word..padded / 64].fill(plane.into());
            bits = padded;
        }

        let words = shifts.len();
        for (part, columns) in matrix.chunks_mut(64 * words).enumerate() {
            for (word, bit_rows) in bit_rows[..bits].as_chunks::<64>().0.iter().enumerate() {
                let mut block = [0; 64];
                for (mask, &row) in block.iter_mut().zip(bit_rows) {
                    *mask = rows.masks[row as usize * stride + part];
                }
                simd.transpose(&mut block);
                for (column, bits) in columns.chunks_exact_mut(words).zip(block) {
                    column[word] = bits;
                }
            }
        }
    }
}

/// Splits weights into binary digits up to a top plane, which repeats each row as often as it takes.
/// Gives the top plane that needs the fewest words, and that number.
#[inline(always)]
fn best_planes(weights: &[u32]) -> (u32, usize) {
    let mut best = (0, usize::MAX);
    let mut lower_words = 0;
    for plane in 0..u32::BITS {
        let (mut repeats, mut odd) = (0, 0);
        for weight in weights {
            repeats += weight >> plane;
            odd += weight >> plane & 1;
        }
        let words = lower_words + repeats.div_ceil(64) as usize;
        if words < best.1 {
            best = (plane, words);
        }
        lower_words += odd.div_ceil(64) as usize;
        if repeats == odd || lower_words + 1 >= best.1 {
            break;
        }
    }
    best
}

/// Words that start on a cache line. A vector load across two lines costs double.
#[derive(Debug, Default)]
pub(crate) struct AlignedWords {
    storage: Vec<u64>,
    offset: usize,
}

impl AlignedWords {
    /// Makes room for `len` words and keeps the present ones.
    #[inline(always)]
    pub(crate) fn grow(&mut self, len: usize) {
        if self.len() < len {
            *self = self.copy(len + len / 4);
        }
    }

    /// A copy that is cut or padded to at least `len` words.
    #[cold]
    pub(crate) fn copy(&self, len: usize) -> Self {
        let storage = vec![0; len + BLOCK_WORDS];
        let mut copy = Self { offset: storage.as_ptr().align_offset(64).min(BLOCK_WORDS), storage };
        let kept = len.min(self.len());
        copy[..kept].copy_from_slice(&self[..kept]);
        copy
    }
}

impl Deref for AlignedWords {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.storage[self.offset..]
    }
}

impl DerefMut for AlignedWords {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.storage[self.offset..]
    }
}
