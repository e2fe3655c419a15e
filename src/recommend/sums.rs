//! Adding up the shares of the rules that match a cart.

use hashbrown::HashMap;

use super::popularity::Popularity;

/// The shares of one item so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    /// 0 until a rule predicts the item.
    pub(super) units: u64,
    /// The largest share less one, and below it the complement of its rule's position: the first wins a tie.
    largest: u64,
}

impl Sum {
    /// The position of the rule with the largest share.
    pub(super) fn rule(self) -> u32 {
        !(self.largest as u32)
    }
}

/// A [`Sum`] for each item. Its cost follows the number of shares, however large the catalogue is.
pub(super) struct Sums {
    /// The most popular items, which get most of the shares.
    head: Vec<Sum>,
    tail: HashMap<Popularity, Sum>,
}

impl Sums {
    /// Clearing and reading this many unused sums costs about as much as one lookup in the tail.
    const HEAD_PER_SHARE: usize = 4;

    pub(super) fn new(shares: usize, items: usize) -> Self {
        let head = items.min(Self::HEAD_PER_SHARE * shares);
        Self { head: vec![Sum::default(); head], tail: HashMap::with_capacity((items - head).min(shares / 2)) }
    }

    /// Adds a share of 1 to 2³² units.
    #[inline(always)]
    pub(super) fn add(&mut self, item: Popularity, share: u64, rule: u32) {
        let sum = match self.head.get_mut(item.index()) {
            Some(sum) => sum,
            None => self.tail.entry(item).or_default(),
        };
        // At most 2³² − 1 rules cannot overflow this.
        sum.units += share;
        sum.largest = sum.largest.max((share - 1) << 32 | u64::from(!rule));
    }

    /// Visits each item that has a share, and some that have none.
    #[inline(always)]
    pub(super) fn for_each(&self, mut visit: impl FnMut(Popularity, Sum)) {
        Popularity::first(self.head.len()).zip(&self.head).for_each(|(item, &sum)| visit(item, sum));
        self.tail.iter().for_each(|(&item, &sum)| visit(item, sum));
    }
}
