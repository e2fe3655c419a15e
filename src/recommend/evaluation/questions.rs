//! The queries of a trial: which item is hidden, and what the cart holds.

use std::ops::Range;

use super::Trial;
use crate::db::{Baskets, SplitMix};
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::run::Flow;

/// One hidden item. Its ids are those of the test baskets.
pub(super) struct Question<'a> {
    pub(super) hidden: u32,
    pub(super) cart: &'a [u32],
    /// The basket's row, if the cart is all the rest of it.
    pub(super) whole_row: Option<usize>,
    /// How many queries this stands for.
    pub(super) times: u64,
}

/// Numbers the queries, so that each follows from its number alone, whatever thread asks it.
pub(super) struct Questions<'a> {
    baskets: &'a Baskets,
    trial: &'a Trial,
    /// By row, the hidden items up to its end. In a sample, each copy of a basket has its own.
    ends: Vec<u64>,
    sample_size: Option<u64>,
}

impl<'a> Questions<'a> {
    pub(super) fn new(baskets: &'a Baskets, trial: &'a Trial, most: u64, tables: &RunAllowance<'_>) -> Flow<Self> {
        let hidden_items =
            |ids: &[u32], times: u32| if ids.len() > 1 { ids.len() as u64 * u64::from(times) } else { 0 };
        let is_sample = baskets.rows().map(|(ids, times)| hidden_items(ids, times)).sum::<u64>() > most;
        let (mut ends, mut end) = (tables.vec(baskets.row_count())?, 0);
        for (ids, times) in baskets.rows() {
            end += hidden_items(ids, if is_sample { times } else { 1 });
            ends.push(end);
        }
        Ok(Self { baskets, trial, ends, sample_size: is_sample.then_some(most) })
    }

    pub(super) fn len(&self) -> u64 {
        self.sample_size.unwrap_or_else(|| self.hidden_items())
    }

    fn hidden_items(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Visits the queries with these numbers. `items` has room for the longest basket.
    pub(super) fn ask(
        &self,
        numbers: Range<u64>,
        items: &mut Vec<u32>,
        mut visit: impl FnMut(Question<'_>) -> Flow,
    ) -> Flow {
        let (mut loaded_row, mut swaps) = (None, Vec::new());
        for number in numbers {
            let mut random = SplitMix(SplitMix(self.trial.seed).draw() ^ number);
            // A sample takes one from each of as many equal stretches.
            let chosen = self.sample_size.map_or(number, |size| {
                let start =
                    |number: u64| (u128::from(number) * u128::from(self.hidden_items()) / u128::from(size)) as u64;
                start(number) + random.below(start(number + 1) - start(number))
            });
            let row = self.ends.partition_point(|&end| end <= chosen);
            if loaded_row.replace(row) != Some(row) {
                items.clear();
                items.extend_from_slice(self.baskets.row(row));
            }
            // The hidden item goes last, and a short cart first. Undoing that is cheaper than a new copy.
            let rest = items.len() - 1;
            swaps.clear();
            swaps.push((((self.ends[row] - 1 - chosen) % items.len() as u64) as usize, rest));
            let short_len = self.trial.longest_cart.map(|most| rest.min(1 + random.below(most as u64) as usize));
            swaps.extend((0..short_len.unwrap_or(0)).map(|at| (at, at + random.below((rest - at) as u64) as usize)));
            swaps.iter().for_each(|&(left, right)| items.swap(left, right));
            visit(Question {
                hidden: items[rest],
                cart: &items[..short_len.unwrap_or(rest)],
                whole_row: short_len.is_none().then_some(row),
                times: if self.sample_size.is_some() { 1 } else { self.baskets.weight(row).into() },
            })?;
            swaps.iter().rev().for_each(|&(left, right)| items.swap(left, right));
        }
        Ok(())
    }
}
