//! Finding the count that the k most frequent results reach, while results still arrive.

use crate::branchless::grow;

/// Counts below 2 to this power have a bucket each. Larger ones share buckets 0.2% wide.
const PRECISION: u32 = 10;

/// A histogram of counts that forgets those which can no longer be among the `k` highest.
#[derive(Debug)]
pub(super) struct Histogram {
    k: u128,
    buckets: Vec<u128>,
    /// The lowest bucket that still matters, and the results in it and above.
    lowest: usize,
    total: u128,
}

impl Histogram {
    pub(super) fn new(k: u64) -> Self {
        Self { k: k.into(), buckets: Vec::new(), lowest: 0, total: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, count: u32, results: u128) {
        let shift = (u32::BITS - count.leading_zeros()).saturating_sub(PRECISION);
        let bucket = ((shift << (PRECISION - 1)) + (count >> shift)) as usize;
        if bucket >= self.lowest {
            grow(&mut self.buckets, bucket + 1);
            self.buckets[bucket] += results;
            self.total += results;
        }
    }

    /// The number of results that are not forgotten.
    pub(super) fn total(&self) -> u128 {
        self.total
    }

    /// A count that at least `k` results reach, and the next one up that can be told from it. Forgets
    /// the lower ones.
    pub(super) fn floor(&mut self) -> Option<[u32; 2]> {
        if self.total < self.k {
            return None;
        }
        while self.total - self.buckets[self.lowest] >= self.k {
            self.total -= self.buckets[self.lowest];
            self.lowest += 1;
        }
        Some([self.lowest, self.lowest + 1].map(least_count))
    }

    /// A count that this many results reach, at most `k`. It is within 0.2% of the highest such count.
    pub(super) fn reached_by(&self, results: u128) -> Option<u32> {
        let mut above = 0;
        let bucket = self.buckets.iter().rposition(|&here| {
            above += here;
            above >= results.max(1)
        });
        bucket.map(least_count)
    }
}

fn least_count(bucket: usize) -> u32 {
    let shift = (bucket as u64 >> (PRECISION - 1)).saturating_sub(1);
    ((bucket as u64 - (shift << (PRECISION - 1))) << shift).try_into().unwrap_or(u32::MAX)
}
