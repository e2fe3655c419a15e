//! Each item's rows, as bits or as a list, for counting chosen sets in data of any density.

use super::{AlignedWords, Columns, RowSource};
use crate::branchless::set_bits;
use crate::db::{NO_ID, Postings, check_entries};
use crate::interrupt::Never;
use crate::numbering::ColumnId;
use crate::run::Flow;
use crate::simd::Kernels;

/// An item that is in fewer than one row in this many has a list, which is then about as quick as bits.
const ROWS_PER_LISTED: usize = 256;

/// As in [`Columns`], a row takes one bit for each binary digit of its weight.
#[derive(Default)]
pub(crate) struct ItemRows {
    dense: Columns,
    /// By column, its place in `dense`, or [`NO_ID`] if it has a list.
    places: Vec<u32>,
    /// By column, its bits, if they are few.
    lists: Postings<u32>,
    /// By row, its bit in the plane that is being filled, or [`NO_ID`].
    row_bits: Vec<u32>,
}

impl ItemRows {
    /// Takes the rows of `source`, whose columns are below `width`.
    #[inline(always)]
    pub(crate) fn fill(&mut self, source: &impl RowSource, width: usize) -> Flow {
        let Self { dense, places, lists, row_bits } = self;
        let (rows, is_weighted) = (source.row_count(), source.is_weighted());
        let (mut sizes, mut plane_bits): (Vec<u32>, _) = (vec![0; width], [0_usize; 32]);
        if is_weighted {
            (0..rows).flat_map(|row| set_bits(source.weight(row).into())).for_each(|plane| plane_bits[plane] += 1);
        } else {
            plane_bits[0] = rows;
        }
        source.for_each_entry(
            #[inline(always)]
            |row, column| {
                if let Some(size) = sizes.get_mut(column as usize) {
                    *size += if is_weighted { source.weight(row).count_ones() } else { 1 };
                }
            },
        )?;
        let used_words: usize = plane_bits.iter().map(|bits| bits.div_ceil(64)).sum();
        check_entries(64 * used_words)?;

        let mut dense_width = 0;
        places.clear();
        places.extend(sizes.iter_mut().map(|size| match *size as usize * ROWS_PER_LISTED >= 64 * used_words {
            true => {
                (*size, dense_width) = (0, dense_width + 1);
                dense_width - 1
            }
            false => NO_ID,
        }));
        check_entries(sizes.iter().map(|&size| size as usize).sum())?;
        let Ok(()) = lists.reset(sizes, &Never);
        let (shifts, matrix) = dense.reset(dense_width as usize, used_words);

        let (words, mut first_word) = (shifts.len(), 0);
        for (plane, bits) in plane_bits.into_iter().enumerate().filter(|&(_, bits)| bits > 0) {
            let mut free = 64 * first_word as u32..;
            let bit = |row| if source.weight(row) >> plane & 1 == 1 { free.next().unwrap_or(NO_ID) } else { NO_ID };
            row_bits.clear();
            row_bits.extend((0..if is_weighted { rows } else { 0 }).map(bit));
            source.for_each_entry(
                #[inline(always)]
                |row, column| match (places.get(column as usize), if is_weighted { row_bits[row] } else { row as u32 })
                {
                    (None, _) | (_, NO_ID) => {}
                    (Some(&NO_ID), bit) => lists.push(column, bit),
                    (Some(&place), bit) => matrix[place as usize * words + bit as usize / 64] |= 1 << (bit % 64),
                },
            )?;
            shifts[first_word..][..bits.div_ceil(64)].fill(plane as u64);
            first_word += bits.div_ceil(64);
        }
        Ok(())
    }

    #[inline(always)]
    fn get(&self, column: ColumnId) -> Result<&[u64], &[u32]> {
        match self.places[column.index()] {
            NO_ID => Err(self.lists.list(column.0)),
            place => Ok(self.dense.column(ColumnId(place))),
        }
    }

    pub(crate) fn words(&self) -> usize {
        self.dense.words()
    }
}

/// The rows of an [`ItemRows`] that hold each prefix of one set.
#[derive(Default)]
pub(crate) struct PrefixRows {
    set: Vec<ColumnId>,
    /// From the empty prefix upwards.
    covers: AlignedWords,
}

impl PrefixRows {
    /// Moves to the empty set of other `rows`.
    pub(crate) fn reset(&mut self, rows: &ItemRows) {
        self.set.clear();
        self.covers.grow(rows.words());
        self.covers[..rows.words()].fill(u64::MAX);
    }

    /// Moves to another set. The prefix that it shares with the last costs nothing.
    #[inline(always)]
    pub(crate) fn select(&mut self, simd: impl Kernels, rows: &ItemRows, set: impl Iterator<Item = ColumnId>) {
        let (words, mut len) = (rows.words(), 0);
        for column in set {
            len += 1;
            if self.set.get(len - 1) == Some(&column) {
                continue;
            }
            self.set.truncate(len - 1);
            self.set.push(column);
            self.covers.grow((len + 1) * words);
            let (parent, child) = self.covers[(len - 1) * words..][..2 * words].split_at_mut(words);
            match rows.get(column) {
                Ok([bits]) => child[0] = parent[0] & bits,
                Ok(bits) => simd.intersect(parent, bits, child),
                Err(list) => {
                    child.fill(0);
                    list.iter()
                        .for_each(|&bit| child[bit as usize / 64] |= parent[bit as usize / 64] & 1 << (bit % 64));
                }
            }
        }
        self.set.truncate(len);
    }

    /// The count of the selected set together with `column`.
    #[inline(always)]
    pub(crate) fn count(&self, simd: impl Kernels, rows: &ItemRows, column: ColumnId) -> u32 {
        let shifts = rows.dense.shifts();
        let cover = &self.covers[self.set.len() * shifts.len()..][..shifts.len()];
        match rows.get(column) {
            Ok([bits]) => (cover[0] & bits).count_ones() << shifts[0],
            Ok(bits) => simd.weighted_overlap(cover, bits, shifts) as u32,
            Err(list) => {
                let weight = |&bit: &u32| (cover[bit as usize / 64] >> (bit % 64) & 1) << shifts[bit as usize / 64];
                list.iter().map(weight).sum::<u64>() as u32
            }
        }
    }
}
