//! Where a search for the k most frequent results starts.
//!
//! Starting from a count of 1 would be right too, but would first prepare every item and find many
//! results that later ones displace. A guess that is too high costs another round, never a result.

use crate::Result;
use crate::db::Baskets;
use crate::query::Monitor;
use crate::results::Leaders;

/// One row in this many goes into the sample from which the threshold is guessed.
const SAMPLE_STEP: usize = 32;
/// A sample is taken only if it has this many rows.
const LEAST_SAMPLE: usize = 256;
/// From this k on, a search for far fewer results is a guide, where a sample is none. On sparse data
/// that search costs nearly as much as the real one, unless k is above the number of rows.
const LEAST_EXTRAPOLATED: u64 = 2048;

/// A count that probably a few more than `k` results reach, if there is a cheap way to tell. `race`
/// solves the same problem for fewer baskets or a smaller k.
pub(crate) fn guess_threshold(
    baskets: &Baskets,
    k: u64,
    is_sparse: bool,
    monitor: &Monitor<'_>,
    race: &dyn Fn(&Baskets, u64) -> Result<Leaders>,
) -> Result<Option<u64>> {
    let rows = baskets.row_count();
    let floor = |leaders: &mut Leaders| f64::from(leaders.floor().unwrap_or(1));
    let estimate = if rows >= SAMPLE_STEP * LEAST_SAMPLE && k.saturating_mul(16) <= rows as u64 {
        let sample =
            baskets.derive(|row, _, weight| if row % SAMPLE_STEP == 0 { weight } else { 0 }, |_| true, monitor)?;
        let count = floor(&mut race(&sample, k)?);
        // Two standard deviations below the sample's.
        (count - 2.0 * count.sqrt()) * f64::from(baskets.total_weight()) / f64::from(sample.total_weight())
    } else if k >= LEAST_EXTRAPOLATED && (!is_sparse || k > rows as u64) {
        // The number of results grows about as a power of the threshold. This aims at four times k,
        // as it is mostly a little slower. Sparse data costs much at any k, so it gets a smaller one.
        let fewer = if is_sparse { k / 64 } else { k / 16 };
        let mut leaders = race(baskets, fewer)?;
        let (near, far) = (floor(&mut leaders), floor(&mut leaders.narrowed(fewer / 8)));
        near * (near / far).powi(2)
    } else {
        0.0
    };
    Ok((estimate >= 1.0).then_some(estimate as u64))
}

/// The next guess after `min_count` gave too few `leaders` for `k`, from how their number grew.
pub(crate) fn lower_threshold(min_count: u64, leaders: Leaders, k: u64) -> u64 {
    const LEAST_TELLING: u64 = 16;
    let (found, near) = (leaders.total() as u64, min_count as f64);
    let step = match (found >= LEAST_TELLING).then(|| leaders.narrowed(found / 4).floor()).flatten() {
        Some(far) => (near / f64::from(far)).powf((2.0 * k as f64 / found as f64).log(4.0)),
        None => 0.5,
    };
    ((near * step.clamp(0.25, 0.9)) as u64).max(1)
}

/// The count of the `k`th most frequent item, or 1 if it has none.
pub(crate) fn kth_item_count(baskets: &Baskets, k: u64) -> u64 {
    let mut counts: Vec<u32> = baskets.item_counts().collect();
    let rank = counts.len().checked_sub(k.try_into().unwrap_or(usize::MAX));
    rank.map_or(1, |rank| u64::from(*counts.select_nth_unstable(rank).1).max(1))
}
