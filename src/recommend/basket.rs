//! A query's basket, as a set that is quick to test.

use crate::db::NO_ID;

/// Distinct item numbers, ascending, with a small table from id to position.
pub(super) struct Basket {
    ids: Vec<u32>,
    /// By the low bits of an id: the position of the only id with those bits, or one of the marks below.
    positions: Vec<u32>,
    /// One of `ids` that counts as absent, or [`NO_ID`].
    hidden: u32,
}

const NONE: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

impl Basket {
    pub(super) fn new(mut ids: Vec<u32>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        let mut positions = vec![NONE; (16 * ids.len()).next_power_of_two()];
        let low_bits = positions.len() - 1;
        for (&id, position) in ids.iter().zip(0..) {
            let slot = &mut positions[id as usize & low_bits];
            *slot = if *slot == NONE { position } else { SEVERAL };
        }
        Self { ids, positions, hidden: NO_ID }
    }

    /// Makes this the one item that counts as absent, without the cost of a new basket.
    pub(super) fn hide(&mut self, id: Option<u32>) {
        self.hidden = id.unwrap_or(NO_ID);
    }

    /// The number of positions.
    pub(super) fn span(&self) -> usize {
        self.ids.len()
    }

    /// Each item from position `first` on, with its position.
    #[inline]
    pub(super) fn items_from(&self, first: usize) -> impl Iterator<Item = (u32, usize)> {
        self.ids[first..].iter().copied().zip(first..).filter(|&(id, _)| id != self.hidden)
    }

    #[inline]
    pub(super) fn position(&self, id: u32) -> Option<usize> {
        match self.positions[id as usize & (self.positions.len() - 1)] {
            NONE => None,
            _ if id == self.hidden => None,
            SEVERAL => self.ids.binary_search(&id).ok(),
            position => Some(position as usize).filter(|&position| self.ids[position] == id),
        }
    }
}
