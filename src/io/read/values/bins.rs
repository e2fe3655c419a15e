//! Turning numbers into ranges.

use crate::io::read::column::check_distinct;
use crate::io::read::label::all_canonical;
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
    /// This many bins, from 1 to 10,000, with about the same number of baskets. Ties can make it fewer.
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
        Self::DEFAULT
    }
}

impl Bins {
    pub(super) const DEFAULT: Self = Self::EqualFrequency(3);

    /// See [`Binning::right_closed`].
    pub fn right_closed(self) -> Binning {
        Binning::new(self).right_closed()
    }

    /// See [`Binning::named`].
    pub fn named(self, names: impl IntoIterator<Item: AsRef<str>>) -> Binning {
        Binning::new(self).named(names)
    }
}

/// [`Bins`], with the end that they hold and their names.
///
/// ```
/// use arules::io::{Bins, Reader};
///
/// let labels = |bins| Ok::<_, arules::Error>(Reader::table().bins(bins).read(&b"age\n18\n50"[..])?.db().labels().join(" "));
/// let ages = Bins::Cuts(vec![18.0]).right_closed();
/// assert_eq!(labels(ages.clone())?, "age=(-inf,18] age=(18,inf)");
/// assert_eq!(labels(ages.named(["young", "adult"]))?, "age=young age=adult");
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Binning {
    pub(super) bins: Bins,
    pub(super) is_right_closed: bool,
    pub(super) names: Option<Vec<String>>,
}

impl From<Bins> for Binning {
    fn from(bins: Bins) -> Self {
        Self::new(bins)
    }
}

impl Binning {
    pub(super) const fn new(bins: Bins) -> Self {
        Self { bins, is_right_closed: false, names: None }
    }

    /// Makes each bin hold its upper end and not its lower one, as `cut` does in pandas and R.
    pub fn right_closed(self) -> Self {
        Self { is_right_closed: true, ..self }
    }

    /// Labels the bins with these names, lowest first, in place of their ranges. Each bin needs a name
    /// of its own, so a column whose ties leave fewer bins is an error.
    pub fn named(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { names: Some(all_canonical(names)), ..self }
    }

    pub(super) fn is_off(&self) -> bool {
        self.bins == Bins::Off
    }

    pub(in crate::io::read) fn check(&self) -> Result<()> {
        let bins = match &self.bins {
            Bins::EqualFrequency(bins) | Bins::EqualWidth(bins) if (1..=MAX_BINS).contains(bins) => *bins,
            Bins::EqualFrequency(bins) | Bins::EqualWidth(bins) => {
                return Err(Error::invalid("bins", bins, format_args!("in [1, {MAX_BINS}]")));
            }
            Bins::Cuts(cuts)
                if !cuts.is_empty()
                    && cuts.is_sorted_by(|low, high| low < high)
                    && cuts.iter().all(|cut| cut.is_finite()) =>
            {
                cuts.len() + 1
            }
            Bins::Cuts(cuts) => {
                return Err(Error::invalid("cuts", format_args!("{cuts:?}"), "one or more finite numbers, ascending"));
            }
            Bins::Off => 0,
        };
        match &self.names {
            Some(names)
                if names.len() != bins
                    || names.iter().any(String::is_empty)
                    || check_distinct(names.iter()).is_err() =>
            {
                Err(Error::invalid(
                    "the names of bins",
                    format_args!("{names:?}"),
                    format_args!("{bins} different texts"),
                ))
            }
            _ => Ok(()),
        }
    }
}
