//! Finding the count that the k most frequent results reach, while results still arrive.

use crate::query::Tuning;

/// Counts below 2 to this power have a bucket each. Larger ones share buckets 0.2% wide.
const PRECISION: u32 = 10;

/// Fewer ties than this cost less to list than a second search does.
const FEW_TIES: u128 = 1 << 12;

/// A histogram of counts that forgets those which can no longer be among the `k` highest.
#[derive(Debug)]
pub(crate) struct Leaders {
    k: u128,
    buckets: Vec<u128>,
    /// The lowest bucket that still matters, and the results in it and above.
    lowest: usize,
    total: u128,
}

impl Leaders {
    pub(crate) fn new(k: u64) -> Self {
        Self { k: k.into(), buckets: Vec::new(), lowest: 0, total: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, count: u32, results: u128) {
        let shift = (u32::BITS - count.leading_zeros()).saturating_sub(PRECISION);
        let bucket = ((shift << (PRECISION - 1)) + (count >> shift)) as usize;
        if bucket >= self.lowest {
            crate::branchless::grow(&mut self.buckets, bucket + 1);
            self.buckets[bucket] += results;
            self.total += results;
        }
    }

    /// The same results, for a smaller `k`.
    pub(crate) fn narrowed(self, k: u64) -> Self {
        Self { k: k.into(), ..self }
    }

    /// The number of results that reach the [`floor`](Self::floor), or all if there is none yet.
    pub(crate) fn total(&self) -> u128 {
        self.total
    }

    /// The least count to search for: the [`floor`](Self::floor), or with `skips_ties` one more if very
    /// many results tie there. Such a floor nearly always rises later. If not, its ties need a second search.
    pub(crate) fn bar(&mut self, skips_ties: bool, tuning: Tuning) -> Option<u32> {
        let (floor, few_ties) = (self.floor()?, if tuning.eager { 0 } else { FEW_TIES });
        Some(floor.saturating_add((skips_ties && self.total > 2 * self.k + few_ties).into()))
    }

    /// A count that at least `k` results reach, within 0.2% of the highest such count.
    pub(crate) fn floor(&mut self) -> Option<u32> {
        if self.total < self.k {
            return None;
        }
        while self.total - self.buckets[self.lowest] >= self.k {
            self.total -= self.buckets[self.lowest];
            self.lowest += 1;
        }
        let shift = (self.lowest as u32 >> (PRECISION - 1)).saturating_sub(1);
        Some((self.lowest as u32 - (shift << (PRECISION - 1))) << shift)
    }
}
