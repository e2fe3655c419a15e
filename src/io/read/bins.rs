//! Turning numbers into ranges.

use crate::{Error, Result};

const MAX_BINS: usize = 10_000;

/// How a numeric column of a table becomes items.
///
/// A bin holds its lower end and not its upper one, as its label shows: `age=[18,40)`. A column of
/// only 0 and 1 is never binned, and neither is one with no more distinct values than bins asked for.
///
/// ```
/// use arules::io::{Bins, Reader};
///
/// let labels = |bins| Ok::<_, arules::Error>(Reader::table().bins(bins).read(&b"age\n10\n11\n12\n50"[..])?.db().labels().join(" "));
/// assert_eq!(labels(Bins::EqualFrequency(2))?, "age=[10,12) age=[12,50]");
/// assert_eq!(labels(Bins::EqualWidth(2))?, "age=[10,30) age=[30,50]");
/// assert_eq!(labels(Bins::Cuts(vec![18.0]))?, "age=(-inf,18) age=[18,inf)");
/// assert_eq!(labels(Bins::Off)?, "age=10 age=11 age=12 age=50");
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bins {
    /// This many bins, from 1 to 10,000, with about the same number of rows. Ties can make it fewer.
    EqualFrequency(usize),
    /// This many bins, from 1 to 10,000, that divide the column's range evenly.
    EqualWidth(usize),
    /// Bins that start at these finite, ascending values, and one below them.
    Cuts(Vec<f64>),
    /// No bins: each distinct text is an item, as for postal codes.
    Off,
}

/// Three bins of equal frequency.
impl Default for Bins {
    fn default() -> Self {
        Self::EqualFrequency(3)
    }
}

/// The bins of one column.
pub(super) struct Ranges {
    /// Strictly ascending, except that the last two may be equal.
    bounds: Vec<f64>,
}

impl Bins {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::EqualFrequency(bins) | Self::EqualWidth(bins) if !(1..=MAX_BINS).contains(bins) => {
                Err(Error::invalid("bins", bins, format_args!("in [1, {MAX_BINS}]")))
            }
            Self::Cuts(cuts)
                if cuts.is_empty()
                    || !cuts.is_sorted_by(|low, high| low < high)
                    || cuts.iter().any(|cut| !cut.is_finite()) =>
            {
                Err(Error::invalid("cuts", format_args!("{cuts:?}"), "one or more finite numbers, ascending"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a column of these distinct numbers is better left as it is.
    pub(super) fn spares(&self, distinct: &[f64]) -> bool {
        distinct.iter().all(|&number| number == 0.0 || number == 1.0)
            || matches!(self, Self::EqualFrequency(bins) | Self::EqualWidth(bins) if distinct.len() <= *bins)
    }

    /// The bins for a column of finite numbers, at least one.
    pub(super) fn ranges(&self, numbers: &[f64]) -> Ranges {
        let (least, most) =
            numbers.iter().fold((f64::MAX, f64::MIN), |(least, most), &number| (least.min(number), most.max(number)));
        let (mut bounds, last) = match self {
            Self::Cuts(cuts) => ([&[f64::NEG_INFINITY][..], cuts].concat(), f64::INFINITY),
            Self::EqualWidth(bins) => ((0..*bins).map(|bin| even_cut(least, most, bin, *bins)).collect(), most),
            Self::EqualFrequency(bins) => (quantiles(numbers.to_vec(), least, *bins), most),
            Self::Off => (vec![least], most),
        };
        bounds.dedup_by(|next, previous| next <= previous);
        bounds.push(last);
        Ranges { bounds }
    }
}

/// Rounded to 12 digits, so that a label reads 0.3 and not 0.30000000000000004.
fn even_cut(least: f64, most: f64, bin: usize, bins: usize) -> f64 {
    let share = bin as f64 / bins as f64;
    let cut = least * (1.0 - share) + most * share;
    let is_close = |rounded: &f64| bin > 0 && (rounded - cut).abs() < (most - least) / bins as f64 * 1e-6;
    format!("{cut:.11e}").parse().ok().filter(is_close).unwrap_or(cut).clamp(least, most)
}

/// The lower end of each bin. Each takes an even share of the rows that are left, and more where
/// ties reach past that.
fn quantiles(mut numbers: Vec<f64>, least: f64, bins: usize) -> Vec<f64> {
    // A few selections are quicker than one sort, and many are not.
    let is_sorted = bins > 8;
    if is_sorted {
        numbers.sort_unstable_by(f64::total_cmp);
    }
    let mut cuts = vec![least];
    for bins_left in (2..=bins).rev() {
        let (previous, share) = (cuts[cuts.len() - 1], |rows: usize| rows / bins_left);
        let next = if is_sorted {
            let rest = &numbers[numbers.partition_point(|&number| number < previous)..];
            rest.get(rest.partition_point(|&number| number <= previous).max(share(rest.len()))).copied()
        } else {
            numbers.retain(|&number| number >= previous);
            let rank = share(numbers.len());
            numbers.select_nth_unstable_by(rank, f64::total_cmp);
            numbers[rank..].iter().copied().filter(|&number| number > previous).reduce(f64::min)
        };
        let Some(next) = next else { break };
        cuts.push(next);
    }
    cuts
}

impl Ranges {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(super) fn bin_of(&self, number: f64) -> usize {
        self.bounds[1..self.len()].partition_point(|&cut| cut <= number)
    }

    pub(super) fn label(&self, bin: usize) -> String {
        let (low, high) = (self.bounds[bin], self.bounds[bin + 1]);
        let open = if low.is_finite() { '[' } else { '(' };
        let close = if high.is_finite() && bin + 1 == self.len() { ']' } else { ')' };
        format!("{open}{low},{high}{close}")
    }
}
