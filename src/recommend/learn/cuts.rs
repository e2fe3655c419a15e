//! Baskets that are too long to learn from whole.
//!
//! A basket's pairs grow with the square of its length, and say less and less. So learning sees a very long one
//! as several rows of similarly popular items. The counts that a rule shows are made true again at the end.

use crate::db::Postings;
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::popularity::Popularity;
use crate::run::Flow;

/// The longest basket that is not cut.
pub(super) const LONGEST_ROW: usize = 1 << 10;
const SHORTEST_PART: usize = 16;

/// The most items in a part of a basket. All parts together have at most as many pairs as the longest whole row,
/// or else a few for each item.
pub(super) fn part_len(basket_len: usize) -> usize {
    (LONGEST_ROW * LONGEST_ROW / basket_len.max(1)).clamp(SHORTEST_PART, LONGEST_ROW)
}

/// An item's place in a basket that was cut.
#[derive(Clone, Copy, Default)]
pub(super) struct CutItem {
    /// Tells the baskets apart, and ascends with them.
    basket: u32,
    part: u32,
    times: u32,
}

/// Each item's places in the baskets that were cut; nothing if none was.
#[derive(Default)]
pub(super) struct Cuts(Option<Postings<CutItem>>);

impl Cuts {
    /// The parts of a basket, which are noted in `places`.
    pub(super) fn cut<'a>(
        items: &'a [Popularity],
        times: u32,
        places: &mut Vec<(u32, CutItem)>,
        tables: &RunAllowance<'_>,
    ) -> Flow<impl Iterator<Item = &'a [Popularity]> + use<'a>> {
        let len = items.len().div_ceil(items.len().div_ceil(part_len(items.len())));
        let basket = places.len() as u32;
        tables.lease.reserve(places, items.len())?;
        places
            .extend(items.iter().zip(0..).map(|(item, at)| (item.0, CutItem { basket, part: at / len as u32, times })));
        Ok(items.chunks(len))
    }

    pub(super) fn new(places: Vec<(u32, CutItem)>, items: usize, tables: &RunAllowance<'_>) -> Flow<Self> {
        if places.is_empty() {
            return Ok(Self(None));
        }
        tables.claim(places.len() * size_of::<CutItem>() + 8 * (items + 4))?;
        let mut by_item = Postings::default();
        by_item.group(items, places.iter().copied(), tables).map(|()| Self(Some(by_item)))
    }

    /// The baskets that hold `first` and all the `others`, but not in one part.
    #[inline]
    pub(super) fn missed(&self, first: Popularity, others: impl Iterator<Item = Popularity> + Clone) -> u32 {
        let Some(by_item) = &self.0 else { return 0 };
        let is_missed = |place: &&CutItem| {
            let is_apart = others.clone().try_fold(false, |is_apart, other| {
                let places = by_item.list(other.0);
                let found = places.binary_search_by_key(&place.basket, |other| other.basket).ok()?;
                Some(is_apart || places[found].part != place.part)
            });
            is_apart == Some(true)
        };
        by_item.list(first.0).iter().filter(is_missed).map(|place| place.times).sum()
    }
}
