//! Counting the items of some rows, such as those that hold one item.

use super::corpus::{Corpus, RowStart};
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::popularity::Popularity;
use crate::run::Flow;

/// One thread's counters. Their cost follows the rows, however large the catalogue is.
pub(super) struct Together<'a> {
    pub(super) corpus: &'a Corpus<'a>,
    /// By item: its count in the low half, and its rows' voices in the high half. Zero for any that is not `seen`.
    cells: Vec<u64>,
    /// Its first `seen_len` count. There is room for one past all items.
    seen: Vec<Popularity>,
    seen_len: usize,
    /// Those that reach the minimum count come first.
    frequent_len: usize,
    /// The low bits that each voice loses, so that their sums fit.
    shift: u32,
    /// The sum of the squares of the rows' lengths.
    pub(super) squared_lengths: u64,
    /// By item, free for a caller's marks. All zero between uses.
    pub(super) marks: Vec<u32>,
    _allowance: RunAllowance<'a>,
}

impl<'a> Together<'a> {
    pub(super) fn new(corpus: &'a Corpus<'a>) -> Flow<Self> {
        let (allowance, items) = (RunAllowance::new(corpus.run), corpus.item_count());
        let (cells, seen, marks) =
            (allowance.defaults(items)?, allowance.defaults(items + 1)?, allowance.defaults(items)?);
        Ok(Self {
            corpus,
            cells,
            seen,
            seen_len: 0,
            frequent_len: 0,
            shift: 0,
            squared_lengths: 0,
            marks,
            _allowance: allowance,
        })
    }

    /// Counts `rows` anew. Their multiplicities sum to `count`.
    pub(super) fn count(&mut self, rows: &[RowStart], count: u32) -> Flow {
        let Self { corpus, cells, seen, seen_len, frequent_len, shift, squared_lengths, .. } = self;
        let (cells, seen) = (&mut cells[..], &mut seen[..]);
        seen[..*seen_len].iter().for_each(|item| cells[item.index()] = 0);
        *shift = 16_u32.saturating_sub(count.leading_zeros());
        // With that many entries, one look at each item afterwards is cheaper than a look at each entry.
        let is_dense = rows.len() * corpus.usual_len() >= cells.len();
        let mut len = 0;
        *squared_lengths = 0;
        corpus.for_each_row(rows, |_, row| {
            let voice = (corpus.voice(row.len()) >> *shift).max(1);
            let step = (u64::from(voice) << 32 | 1) * u64::from(row.times);
            *squared_lengths += u64::from(row.times) * (row.len() as u64).pow(2);
            if is_dense {
                row.items().for_each(|item| cells[item.index()] += step);
            } else {
                for item in row.items() {
                    let cell = &mut cells[item.index()];
                    seen[len] = item;
                    len += usize::from(*cell == 0);
                    *cell += step;
                }
            }
        })?;
        if is_dense {
            for (item, &cell) in Popularity::first(cells.len()).zip(&*cells) {
                seen[len] = item;
                len += usize::from(cell != 0);
            }
        }
        // Most pairs are seen once, and a branch for each would be a guess.
        (*seen_len, *frequent_len) = (len, 0);
        for position in 0..len {
            let is_frequent = cells[seen[position].index()] as u32 >= corpus.min_count;
            seen.swap(*frequent_len, position);
            *frequent_len += usize::from(is_frequent);
        }
        Ok(())
    }

    /// Each item that is in at least the minimum count of the rows, with its count, in no particular order.
    #[inline(always)]
    pub(super) fn frequent(&self) -> impl Iterator<Item = (Popularity, u32)> {
        self.seen[..self.frequent_len].iter().map(|&item| (item, self.get(item)))
    }

    #[inline(always)]
    pub(super) fn get(&self, item: Popularity) -> u32 {
        self.cells[item] as u32
    }

    /// The sum of the [voices](Corpus::voice) of the rows that hold an item.
    #[inline(always)]
    pub(super) fn voices(&self, item: Popularity) -> f32 {
        ((self.cells[item] >> 32) << self.shift) as i64 as f32
    }
}
