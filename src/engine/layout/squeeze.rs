//! Shortening columns to the rows that a branch still covers.

use super::{Candidate, Columns};
use crate::simd::Kernels;

/// Where the covered bits of one word go.
#[derive(Clone, Copy, Debug)]
struct Move {
    source: u32,
    target: u32,
    covered: u64,
    /// The first free bit of the target word.
    offset: u32,
    /// All ones if the next move has the same target, else zero.
    target_stays: u64,
}

/// A plan for packing the covered bits of each word. It is the same for every column.
#[derive(Debug, Default)]
pub(crate) struct Squeeze {
    moves: Vec<Move>,
    shifts: Vec<u64>,
}

impl Squeeze {
    /// Plans for `cover`, and gives the words that each column would then have.
    #[inline(always)]
    pub(crate) fn plan(&mut self, source: &Columns, cover: &[u64]) -> usize {
        self.moves.clear();
        self.shifts.clear();
        let mut bits = 0;
        for ((&covered, &shift), word) in cover.iter().zip(source.shifts()).zip(0..) {
            if covered == 0 {
                continue;
            }
            // Bits of different weights cannot share a word.
            if self.shifts.last() != Some(&shift) {
                self.close_word(&mut bits);
            }
            let (target, offset) = (bits / 64, bits % 64);
            bits += u64::from(covered.count_ones());
            let target_stays = if bits / 64 == target { u64::MAX } else { 0 };
            self.moves.push(Move { source: word, target: target as u32, covered, offset: offset as u32, target_stays });
            if bits.div_ceil(64) > self.shifts.len() as u64 {
                self.shifts.push(shift);
            }
        }
        self.close_word(&mut bits);
        Columns::padded(self.shifts.len())
    }

    /// Adds an empty move that writes out a partly filled word.
    #[inline(always)]
    fn close_word(&mut self, bits: &mut u64) {
        if !bits.is_multiple_of(64) {
            self.moves.push(Move { source: 0, target: (*bits / 64) as u32, covered: 0, offset: 0, target_stays: 0 });
            *bits = bits.next_multiple_of(64);
        }
    }

    /// Carries out the plan, with `candidates` becoming columns 0, 1, … of `target`.
    #[inline(always)]
    pub(crate) fn apply(&self, simd: impl Kernels, source: &Columns, candidates: &[Candidate], target: &mut Columns) {
        let (shifts, matrix) = target.reset(candidates.len(), self.shifts.len());
        shifts[..self.shifts.len()].copy_from_slice(&self.shifts);
        for (candidate, packed) in candidates.iter().zip(matrix.chunks_exact_mut(shifts.len())) {
            let column = source.column(candidate.column);
            let mut word = 0;
            for step in &self.moves {
                let bits =
                    u128::from(simd.extract_bits(column[step.source as usize], step.covered)) << (step.offset % 64);
                word |= bits as u64;
                packed[step.target as usize] = word;
                word = word & step.target_stays | (bits >> 64) as u64;
            }
        }
    }
}
