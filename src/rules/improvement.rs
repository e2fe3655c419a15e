//! The best confidence among a rule's more general forms.

use hashbrown::HashMap;

use super::Rule;
use super::lattice::{Lattice, Set};
use crate::branchless::set_bits;
use crate::query::Monitor;
use crate::{Error, Result};

/// A confidence as its two counts, which compare exactly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Confidence {
    pub(super) count: u32,
    pub(super) antecedent_count: u32,
}

/// Nothing beats this, and long rules of low support mostly have it.
const CERTAIN: Confidence = Confidence { count: 1, antecedent_count: 1 };

impl Confidence {
    #[inline]
    pub(super) fn is_at_least(self, other: Self) -> bool {
        u64::from(self.count) * u64::from(other.antecedent_count)
            >= u64::from(other.count) * u64::from(self.antecedent_count)
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        if self.is_at_least(other) { self } else { other }
    }
}

/// A rule within the trie: its itemset, and the positions of its consequent there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Split {
    set: Set,
    consequent: u32,
}

/// Finds the best confidence of the rules with a given consequent and part of an antecedent. The best
/// for each such rule is remembered, so all rules together take time in proportion to the table.
pub(super) struct Generalisations<'a> {
    lattice: Lattice<'a>,
    /// For consequents of one item: by length, then by node and position. A [`Confidence`] as an
    /// array, so that the allocator hands out zeroed pages and untouched ones cost nothing.
    best_for_item: Vec<Vec<[u32; 2]>>,
    /// For longer consequents. A set of n items has 3ⁿ of these, so they are forgotten now and then.
    best_for_set: HashMap<Split, [u32; 2]>,
    most_remembered: usize,
    monitor: &'a Monitor<'a>,
}

impl<'a> Generalisations<'a> {
    pub(super) fn new(lattice: Lattice<'a>, monitor: &'a Monitor<'a>) -> Result<Self> {
        let size = lattice.sizes().sum::<usize>();
        monitor.claim(size as u128 * size_of::<Confidence>() as u128)?;
        let best_for_item = lattice.sizes().map(|size| vec![[0; 2]; size]).collect();
        Ok(Self {
            lattice,
            best_for_item,
            best_for_set: HashMap::new(),
            most_remembered: (size / 8).clamp(1 << 16, 1 << 20),
            monitor,
        })
    }

    /// The highest confidence with the rule's consequent and a proper subset of its antecedent.
    /// Unless `is_exact`, the first that is as high as the rule's own will do.
    pub(super) fn best<T>(&mut self, rule: Rule<'a, T>, is_exact: bool) -> Result<Confidence> {
        if self.best_for_set.len() > self.most_remembered {
            self.best_for_set.clear();
            self.monitor.check()?;
        }
        let set = self.lattice.locate(rule.ids)?;
        if set.len as usize != rule.ids.len() {
            return Err(Error::DatabaseMismatch);
        }
        let split = Split { set, consequent: self.lattice.positions(rule.record.consequent) };
        let own = self.confidence(split);
        if (own.count, own.antecedent_count) != (rule.record.count, rule.record.antecedent_count) {
            return Err(Error::DatabaseMismatch);
        }
        Ok(self.best_below(split, if is_exact { CERTAIN } else { own }))
    }

    /// The best confidence below `split`, or any that is `enough`. The recursion is as deep as a rule
    /// is long.
    fn best_below(&mut self, split: Split, enough: Confidence) -> Confidence {
        let antecedent = u32::MAX >> (32 - split.set.len) & !split.consequent;
        // Most redundant rules lose to one that is a single item shorter, which needs no memory.
        let mut best = Confidence { count: 0, antecedent_count: 1 };
        for position in set_bits(antecedent.into()) {
            best = best.max(self.confidence(self.without(split, position)));
            if best.is_at_least(enough) {
                return best;
            }
        }
        for position in set_bits(antecedent.into()) {
            let general = self.without(split, position);
            let [count, antecedent_count] = *self.memo(general);
            let mut below = Confidence { count, antecedent_count };
            if antecedent_count == 0 {
                below = self.best_below(general, CERTAIN);
                *self.memo(general) = [below.count, below.antecedent_count];
            }
            best = best.max(below);
            if best.is_at_least(enough) {
                break;
            }
        }
        best
    }

    /// The best confidence below `split`, or zeros if it is not yet known.
    #[inline(always)]
    fn memo(&mut self, split: Split) -> &mut [u32; 2] {
        let Split { set: Set { len, node }, consequent } = split;
        match consequent.is_power_of_two() {
            true => &mut self.best_for_item[len as usize][node as usize * len as usize + consequent.ilog2() as usize],
            false => self.best_for_set.entry(split).or_default(),
        }
    }

    /// The rule without the antecedent item at `position`.
    #[inline(always)]
    fn without(&self, Split { set, consequent }: Split, position: usize) -> Split {
        let below = (1 << position) - 1;
        Split { set: self.lattice.without(set, position), consequent: consequent & below | consequent >> 1 & !below }
    }

    #[inline(always)]
    fn confidence(&self, Split { set, consequent }: Split) -> Confidence {
        let antecedent = self.lattice.without_all(set, consequent);
        Confidence { count: self.lattice.count(set), antecedent_count: self.lattice.count(antecedent) }
    }
}
