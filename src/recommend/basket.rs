//! A query's basket, as a set that is quick to test.

/// Distinct item numbers, ascending, with a small table from id to position.
pub(super) struct Basket {
    ids: Vec<u32>,
    /// By the low bits of an id: the position of the only id with those bits, or one of the marks below.
    positions: Vec<u32>,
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
        Self { ids, positions }
    }

    pub(super) fn ids(&self) -> &[u32] {
        &self.ids
    }

    #[inline]
    pub(super) fn position(&self, id: u32) -> Option<usize> {
        match self.positions[id as usize & (self.positions.len() - 1)] {
            NONE => None,
            SEVERAL => self.ids.binary_search(&id).ok(),
            position => Some(position as usize).filter(|&position| self.ids[position] == id),
        }
    }
}
