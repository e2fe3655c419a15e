//! A database of few baskets as bits, and whether its shape favours searching through the baskets.

use crate::branchless::set_bits;
use crate::db::{Baskets, by_descending_count};
use crate::interrupt::Interrupt;
use crate::run::{Flow, Run};

/// With this many items for each basket, both searches cost about the same at the [depth](Matrix::depth) of the data.
const EVEN_WIDTH: f64 = 32.0;
/// With fewer items for each basket, the baskets are never the better choice.
const LEAST_WIDTH: usize = 4;
/// The items whose depth is measured.
const PROBES: usize = 24;

/// For each frequent item, a bit for each basket. A basket of multiplicity two has two bits.
pub(in crate::engine::search) struct Matrix {
    /// Of the items, most frequent first.
    pub(super) ids: Vec<u32>,
    basket_count: usize,
    /// For each block of 64 baskets, a word for each item.
    words: Vec<u64>,
}

impl Matrix {
    /// Gives nothing unless the search through the baskets promises to be quicker. A node of that search costs
    /// far less, but it cannot skip the sets of fewer than `min_count` baskets, so those must not be most of all.
    pub(in crate::engine::search) fn if_quicker(baskets: &Baskets, min_count: u64, run: &Run) -> Flow<Option<Self>> {
        let frequent = baskets.item_counts().map(u64::from).filter(|&count| count >= min_count);
        let (items, basket_count) = (frequent.clone().count(), baskets.total_weight() as usize);
        // The matrix and its transposed rows must stay in proportion to the baskets.
        let room = (8 * baskets.entry_count() as u64).min(i32::MAX as u64);
        let size = frequent.sum::<u64>().max(basket_count.div_ceil(64) as u64 * items as u64);
        if items / LEAST_WIDTH < basket_count.max(1) || size > room {
            return Ok(None);
        }
        let matrix = Self::new(baskets, min_count, run)?;
        let reach = matrix.depth(run)? * (items as f64 / basket_count as f64).log(EVEN_WIDTH);
        Ok((min_count as f64 <= reach).then_some(matrix))
    }

    fn new(baskets: &Baskets, min_count: u64, run: &Run) -> Flow<Self> {
        let (ids, positions) = by_descending_count(&baskets.item_counts().collect::<Vec<_>>(), min_count);
        let basket_count = baskets.total_weight() as usize;
        let mut words = vec![0; basket_count.div_ceil(64) * ids.len()];
        let copies = baskets.rows().flat_map(|(row, weight)| std::iter::repeat_n(row, weight as usize));
        for (basket, row) in copies.enumerate() {
            run.check()?;
            let block = &mut words[basket / 64 * ids.len()..][..ids.len()];
            for &id in row {
                if let Some(word) = block.get_mut(positions[id as usize] as usize) {
                    *word |= 1 << (basket % 64);
                }
            }
        }
        Ok(Self { ids, basket_count, words })
    }

    /// How many of an item's baskets, in a random order, it takes on average to tell it from the other items.
    /// Most closed sets have about that many baskets.
    fn depth(&self, run: &Run) -> Flow<f64> {
        let mut total = 0;
        for probe in 0..PROBES {
            run.check()?;
            let mut baskets: Vec<u32> = self.baskets_of((2 * probe + 1) * self.ids.len() / (2 * PROBES)).collect();
            baskets.sort_unstable_by_key(|&basket| (basket + 977 * probe as u32).wrapping_mul(0x9E37_79B9));
            let (mut alike, mut depth) = (Vec::from_iter(0..self.ids.len() as u32), 1);
            for (basket, taken) in baskets.into_iter().zip(1..) {
                let before = alike.len();
                alike.retain(|&item| self.block(basket as usize / 64)[item as usize] >> (basket % 64) & 1 == 1);
                depth = if alike.len() < before { taken } else { depth };
            }
            total += depth;
        }
        Ok(f64::from(total) / PROBES as f64)
    }

    #[inline(always)]
    pub(super) fn block(&self, block: usize) -> &[u64] {
        &self.words[block * self.ids.len()..][..self.ids.len()]
    }

    fn baskets_of(&self, item: usize) -> impl Iterator<Item = u32> {
        let in_block = move |block| set_bits(self.block(block)[item]).map(move |bit| (64 * block + bit) as u32);
        (0..self.basket_count.div_ceil(64)).flat_map(in_block)
    }

    /// Each item as a row of its baskets.
    pub(super) fn transposed(&self, run: &Run) -> Flow<Baskets> {
        let (mut entries, mut ends) = (Vec::new(), Vec::with_capacity(self.ids.len()));
        for item in 0..self.ids.len() {
            run.check_at(item)?;
            entries.extend(self.baskets_of(item));
            ends.push(entries.len() as u32);
        }
        Ok(Baskets::of_sets(entries, ends, self.basket_count))
    }
}
