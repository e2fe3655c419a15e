//! Where the bins of one column lie.

use super::bins::{Binning, Bins};
use crate::{Error, Result};

/// A finite number, and the baskets that have it.
pub(super) type Weighted = (f64, u64);

pub(super) struct Ranges<'a> {
    binning: &'a Binning,
    /// Ascending. Only a bin of one value, at the closed end, has equal bounds.
    bounds: Vec<f64>,
}

impl<'a> Ranges<'a> {
    /// `None` for a column that is better left as it is.
    pub(super) fn new(binning: &'a Binning, numbers: impl Iterator<Item = Weighted> + Clone) -> Option<Self> {
        let counted = || numbers.clone().filter(|&(_, weight)| weight > 0);
        let has_few = |bins: usize| {
            let mut distinct = hashbrown::HashSet::new();
            counted().all(|(number, _)| !distinct.insert(number.to_bits()) || distinct.len() <= bins)
        };
        if counted().all(|(number, _)| number == 0.0 || number == 1.0) {
            return None;
        }
        let (least, most) = counted().fold((f64::MAX, f64::MIN), |(least, most), (number, _)| {
            (if number < least { number } else { least }, if number > most { number } else { most })
        });
        let (mut bounds, last) = match binning.bins {
            Bins::EqualFrequency(bins) | Bins::EqualWidth(bins) if has_few(bins) => return None,
            Bins::Off => return None,
            Bins::Cuts(ref cuts) => ([&[f64::NEG_INFINITY][..], cuts].concat(), f64::INFINITY),
            Bins::EqualWidth(bins) => ((0..bins).map(|bin| even_cut(least, most, bin, bins)).collect(), most),
            Bins::EqualFrequency(bins) => {
                let mut all = Vec::with_capacity(numbers.size_hint().1.unwrap_or(0));
                counted().for_each(|number| all.push(number));
                (quantiles(all, least, bins), most)
            }
        };
        bounds.dedup_by(|next, previous| next <= previous);
        if binning.is_right_closed && matches!(binning.bins, Bins::EqualFrequency(_)) {
            // The same rows stay together, so each cut moves down to the highest number below it.
            let starts = std::mem::replace(&mut bounds, vec![least]);
            bounds.resize(starts.len(), least);
            for (number, _) in counted() {
                if let Some(cut) = bounds.get_mut(starts.partition_point(|&start| start <= number)) {
                    *cut = cut.max(number);
                }
            }
        }
        bounds.push(last);
        Some(Self { binning, bounds })
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(super) fn bin_of(&self, number: f64) -> usize {
        let cuts = &self.bounds[1..self.len()];
        if self.binning.is_right_closed {
            cuts.partition_point(|&cut| cut < number)
        } else {
            cuts.partition_point(|&cut| cut <= number)
        }
    }

    pub(super) fn labels(&self, column: &str) -> Result<Vec<String>> {
        match &self.binning.names {
            None => Ok((0..self.len()).map(|bin| self.interval(bin)).collect()),
            Some(names) if names.len() == self.len() => Ok(names.clone()),
            Some(names) => {
                let range = format!("{} for column {column:?}, where ties leave no more bins", self.len());
                Err(Error::invalid("the number of names for bins", names.len(), range))
            }
        }
    }

    fn interval(&self, bin: usize) -> String {
        let (low, high, is_right_closed) = (self.bounds[bin], self.bounds[bin + 1], self.binning.is_right_closed);
        let open = if low.is_finite() && (!is_right_closed || bin == 0) { '[' } else { '(' };
        let close = if high.is_finite() && (is_right_closed || bin + 1 == self.len()) { ']' } else { ')' };
        format!("{open}{low},{high}{close}")
    }
}

/// Rounded to 12 digits, so that a label reads 0.3 and not 0.30000000000000004.
fn even_cut(least: f64, most: f64, bin: usize, bins: usize) -> f64 {
    let share = bin as f64 / bins as f64;
    let cut = least * (1.0 - share) + most * share;
    let is_close = |rounded: &f64| bin > 0 && (rounded - cut).abs() < (most - least) / bins as f64 * 1e-6;
    format!("{cut:.11e}").parse().ok().filter(is_close).unwrap_or(cut).clamp(least, most)
}

/// The lower end of each bin. Each takes an even share of the baskets that are left, and more where
/// ties reach past that.
fn quantiles(mut numbers: Vec<Weighted>, least: f64, bins: usize) -> Vec<f64> {
    // A few selections are quicker than one sort, and many are not.
    let is_sorted = bins > 8;
    if is_sorted {
        numbers.sort_unstable_by(by_number);
    }
    let (mut cuts, mut start, mut left) = (vec![least], 0, weight_of(&numbers));
    for bins_left in (2..=bins as u64).rev() {
        let (previous, share) = (cuts[cuts.len() - 1], left / bins_left);
        let next = if is_sorted {
            let mut passed = 0;
            let starts_bin = |&&(number, weight): &&Weighted| {
                passed += weight;
                passed > share && number > previous
            };
            numbers[start..].iter().find(starts_bin).map(|&(number, _)| number)
        } else {
            let rank = select(&mut numbers, share, left);
            numbers[rank..].iter().map(|&(number, _)| number).filter(|&number| number > previous).reduce(f64::min)
        };
        let Some(next) = next else { break };
        cuts.push(next);
        if is_sorted {
            let taken = numbers[start..].partition_point(|&(number, _)| number < next);
            (start, left) = (start + taken, left - weight_of(&numbers[start..start + taken]));
        } else {
            numbers.retain(|&(number, _)| number >= next);
            left = weight_of(&numbers);
        }
    }
    cuts
}

/// Partitions `numbers`, whose weights add up to `total`, around the one that basket number `rank`
/// has, and gives its position.
fn select(mut numbers: &mut [Weighted], mut rank: u64, mut total: u64) -> usize {
    let mut offset = 0;
    loop {
        // The guess is right at once if the weights are equal. The bounds keep the work linear if not.
        let len = numbers.len();
        let guess = ((u128::from(rank) * len as u128 / u128::from(total)) as usize).clamp(len / 9, len - 1 - len / 9);
        let (lower, &mut (_, weight), higher) = numbers.select_nth_unstable_by(guess, by_number);
        let below = weight_of(lower);
        if rank < below {
            (numbers, total) = (lower, below);
        } else if rank >= below + weight {
            (numbers, rank, total, offset) =
                (higher, rank - below - weight, total - below - weight, offset + guess + 1);
        } else {
            return offset + guess;
        }
    }
}

fn by_number(one: &Weighted, other: &Weighted) -> std::cmp::Ordering {
    one.0.total_cmp(&other.0)
}

fn weight_of(numbers: &[Weighted]) -> u64 {
    numbers.iter().map(|&(_, weight)| weight).sum()
}
