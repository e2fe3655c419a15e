//! Seeded random samples of baskets.
//!
//! A seed's sample must be the same on every machine and in every version. So the generator is not a
//! library's, and the only floating-point operations are those that IEEE 754 fixes exactly.

use super::Baskets;
use crate::{Error, Result};

/// Up to this many copies of a basket are drawn one by one.
const FEW_COPIES: u32 = 64;

/// For each row, how many of its copies are in a sample without replacement.
pub(super) fn draw(baskets: &Baskets, fraction: f64, seed: u64) -> Result<Vec<u32>> {
    if !(0.0..=1.0).contains(&fraction) {
        return Err(Error::invalid("fraction", fraction, "in [0, 1]"));
    }
    let unseen = u64::from(baskets.total_weight());
    let mut urn = Urn { random: SplitMix(seed), unseen, wanted: (fraction * unseen as f64).round() as u64 };
    let take = |(_, weight)| match weight {
        ..=FEW_COPIES => (0..weight).map(|_| urn.take_one()).sum(),
        _ => urn.take_many(weight.into()),
    };
    Ok(baskets.rows().map(take).collect())
}

/// The SplitMix64 generator, which starts from its seed.
pub(crate) struct SplitMix(pub(crate) u64);

impl SplitMix {
    pub(crate) fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.draw()) * u128::from(bound)) >> 64) as u64
    }
}

/// The baskets that are left, of which `wanted` are still to be sampled.
struct Urn {
    random: SplitMix,
    unseen: u64,
    wanted: u64,
}

impl Urn {
    fn take_one(&mut self) -> u32 {
        let is_taken = self.random.below(self.unseen) < self.wanted;
        self.pass(1, is_taken.into())
    }

    /// Draws from the hypergeometric distribution, in about √`copies` steps: the chances are followed
    /// from the likeliest number outwards, each as a ratio of the last, until they vanish.
    fn take_many(&mut self, copies: u64) -> u32 {
        let Self { unseen, wanted, .. } = *self;
        let (least, most) = ((copies + wanted).saturating_sub(unseen), copies.min(wanted));
        let likeliest = (u128::from(copies + 1) * u128::from(wanted + 1) / u128::from(unseen + 2)) as u64;
        let step_up = |taken: u64| {
            ((wanted - taken) * (copies - taken)) as f64 / ((taken + 1) * (unseen + taken + 1 - wanted - copies)) as f64
        };
        let above = std::iter::successors(Some((likeliest, 1.0)), |&(taken, chance): &(u64, f64)| {
            (taken < most && chance > f64::EPSILON).then(|| (taken + 1, chance * step_up(taken)))
        });
        let below = std::iter::successors(Some((likeliest, 1.0)), |&(taken, chance): &(u64, f64)| {
            (taken > least && chance > f64::EPSILON).then(|| (taken - 1, chance / step_up(taken - 1)))
        });
        let mut chances = above.chain(below.skip(1));
        let mut left =
            chances.clone().map(|(_, chance)| chance).sum::<f64>() * (self.random.draw() as f64 / u64::MAX as f64);
        let taken = chances.find(|(_, chance)| {
            left -= chance;
            left < 0.0
        });
        self.pass(copies, taken.map_or(likeliest, |(taken, _)| taken))
    }

    fn pass(&mut self, copies: u64, taken: u64) -> u32 {
        (self.unseen, self.wanted) = (self.unseen - copies, self.wanted - taken);
        taken as u32
    }
}
