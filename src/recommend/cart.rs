//! The items of a query, as a set that is quick to test.

use smallvec::SmallVec;

use super::popularity::Popularity;

/// Most carts fit without an allocation. Growing one takes a lock in glibc's allocator, for which threads
/// that serve queries would queue.
pub(super) type CartItems = SmallVec<[Popularity; 32]>;

/// Distinct items, ascending, with a small table from item to position.
#[derive(Default)]
pub(super) struct Cart {
    items: CartItems,
    /// By the low bits of an item: the position of the only item with those bits, or one of the marks below.
    positions: Vec<u32>,
    /// One of `items` that counts as absent.
    hidden: Option<Popularity>,
}

const NONE: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

impl Cart {
    /// The most that an item takes.
    pub(super) const BYTES_PER_ITEM: usize = 136;

    pub(super) fn new(mut items: CartItems) -> Self {
        items.sort_unstable();
        items.dedup();
        let mut positions = vec![NONE; (16 * items.len()).next_power_of_two()];
        let low_bits = positions.len() - 1;
        for (item, position) in items.iter().zip(0..) {
            let slot = &mut positions[item.index() & low_bits];
            *slot = if *slot == NONE { position } else { SEVERAL };
        }
        Self { items, positions, hidden: None }
    }

    /// Makes this the one item of the cart that counts as absent, without the cost of a new cart.
    pub(super) fn hide(&mut self, item: Option<Popularity>) {
        self.hidden = item;
    }

    /// The number of items that count.
    pub(super) fn len(&self) -> usize {
        self.items.len() - usize::from(self.hidden.is_some())
    }

    /// The number of positions.
    pub(super) fn span(&self) -> usize {
        self.items.len()
    }

    /// Each item from position `first` on, with its position.
    #[inline]
    pub(super) fn items_from(&self, first: usize) -> impl Iterator<Item = (Popularity, usize)> {
        self.items[first..].iter().copied().zip(first..).filter(|&(item, _)| Some(item) != self.hidden)
    }

    #[inline]
    pub(super) fn position(&self, item: Popularity) -> Option<usize> {
        match self.positions[item.index() & (self.positions.len() - 1)] {
            NONE => None,
            _ if Some(item) == self.hidden => None,
            SEVERAL => self.items.binary_search(&item).ok(),
            position => Some(position as usize).filter(|&position| self.items[position] == item),
        }
    }

    #[inline]
    pub(super) fn contains(&self, item: Popularity) -> bool {
        self.position(item).is_some()
    }
}
