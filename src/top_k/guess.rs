//! Where a round looks. A guess that is off costs another round, never a result.

use super::{Contest, Descent, Histogram, Tally, leading_counts};
use crate::run::Flow;

/// A round aims at no more than this many times the sets of the last. Near e, the rounds together and
/// the overshoot of the last cost least.
const SET_GROWTH: u128 = 3;
/// One row in this many goes into a sample.
const SAMPLE_STEP: usize = 32;
/// A sample is taken only if it has this many rows.
const LEAST_SAMPLE: usize = 256;
/// A lower count in a sample tells nothing, and is where chance repeats explode.
const LEAST_SAMPLED_COUNT: u64 = 5;
/// From this k on, a search for far fewer results is a guide, where a sample is none. On sparse data
/// that search costs nearly as much as the real one, unless k is above the number of rows.
const LEAST_EXTRAPOLATED: u64 = 2048;

impl<C: Contest> Descent<'_, '_, C> {
    /// A count that probably a few more than `k` results reach, unless that is below `lowest`.
    pub(super) fn first_guess(&self, lowest: u64) -> Flow<u64> {
        let estimate = self.run.phase(0.1, || self.run.attempt(self.least_effort(), || self.estimate(lowest)))?;
        Ok(match estimate.flatten().filter(|&estimate| estimate >= 1.0) {
            Some(estimate) if !self.contest.has_single_items() => estimate as u64,
            estimate => self.kth_item_count().max(estimate.unwrap_or(0.0) as u64),
        })
    }

    /// Solves the same problem for fewer baskets or a smaller k, where that is cheap.
    fn estimate(&self, lowest: u64) -> Flow<Option<f64>> {
        let Self { contest, baskets, k, run, .. } = *self;
        let (step, least_sample, least_extrapolated) =
            if run.tuning().eager { (4, 16, 512) } else { (SAMPLE_STEP, LEAST_SAMPLE, LEAST_EXTRAPOLATED) };
        let rows = baskets.row_count();
        if rows >= step * least_sample && k.saturating_mul(step as u64 / 2) <= rows as u64 {
            let sample = baskets.derive(|row, _, weight| if row % step == 0 { weight } else { 0 }, |_| true, run)?;
            let count = leading_counts(contest, &sample, k, LEAST_SAMPLED_COUNT, run)?.reached_by(k.into());
            let scale = f64::from(baskets.total_weight()) / f64::from(sample.total_weight());
            // Two standard deviations below the sample's.
            return Ok(count.map(f64::from).map(|count| (count - 2.0 * count.sqrt()) * scale));
        }
        // On sparse data the most frequent items soon give k sets, and so raise the minimum for less.
        let is_sparse = contest.is_sparse(baskets);
        if k < least_extrapolated || is_sparse && (k <= rows as u64 || contest.has_single_items()) {
            return Ok(None);
        }
        // The number of results grows about as a power of the threshold. This aims at four times k,
        // as it is mostly a little slower. Sparse data costs much at any k, so it gets a smaller one.
        let fewer = if is_sparse { k / 64 } else { k / 16 };
        let counts = leading_counts(contest, baskets, fewer, lowest, run)?;
        let [near, far] = [fewer, fewer / 8].map(|results| counts.reached_by(results.into()).map(f64::from));
        Ok(near.zip(far).map(|(near, far)| near * (near / far).powi(2)))
    }

    /// The count of the `k`th most frequent item, or 1 if it has none.
    fn kth_item_count(&self) -> u64 {
        let mut counts: Vec<u32> = self.baskets.item_counts().collect();
        let rank = counts.len().checked_sub(self.k.try_into().unwrap_or(usize::MAX));
        rank.map_or(1, |rank| u64::from(*counts.select_nth_unstable(rank).1).max(1))
    }

    /// The guess after `min_count` gave too few results: where there would be twice k, unless that is
    /// where the search would meet far more sets.
    pub(super) fn next_guess(&self, min_count: u64, Tally { found, visited }: &Tally) -> u64 {
        let affordable = (SET_GROWTH * visited.total()).max(self.baskets.entry_count() as u128 / 16);
        let by_results = step_towards(found, min_count, 2 * u128::from(self.k)).unwrap_or(0.5).clamp(0.25, 0.9);
        (min_count as f64 * by_results.max(step_towards(visited, min_count, affordable).unwrap_or(0.0))) as u64
    }
}

/// The factor on `min_count` at which `counts` would number `wanted`, if they grow as a power of it.
fn step_towards(counts: &Histogram, min_count: u64, wanted: u128) -> Option<f64> {
    const LEAST_TELLING: u128 = 16;
    let far = counts.reached_by(counts.total() / 4).filter(|_| counts.total() >= LEAST_TELLING)?;
    Some((min_count as f64 / f64::from(far)).min(0.99).powf((wanted as f64 / counts.total() as f64).log(4.0)))
}
