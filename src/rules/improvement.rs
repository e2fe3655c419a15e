//! The best confidence among a rule's more general forms.

use hashbrown::HashMap;

use super::Rule;
use super::lattice::{Lattice, TrieRule, TrieSet};
use crate::run::{Flow, Held, Lease, Run};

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

/// Finds the best confidence of the rules with a given consequent and part of an antecedent. The best
/// for each such rule is remembered, so all rules together take time in proportion to the table.
pub(super) struct Generalisations<'a> {
    lattice: Lattice<'a>,
    /// For consequents of one item: by length, then by node and position. A [`Confidence`] as an
    /// array, so that the allocator hands out zeroed pages and untouched ones cost nothing.
    best_for_item: Held<'a, Vec<Vec<[u32; 2]>>>,
    /// For longer consequents. A set of n items has 3ⁿ of these, so they are forgotten now and then.
    best_for_set: HashMap<TrieRule, [u32; 2]>,
    most_remembered: usize,
    /// For `best_for_set` as it will be while it next grows.
    lease: Lease<'a>,
    run: &'a Run,
}

impl<'a> Generalisations<'a> {
    pub(super) fn new(lattice: Lattice<'a>, run: &'a Run) -> Flow<Self> {
        let size = lattice.sizes().sum::<usize>();
        let lease = run.ledger.lease(size as u128 * size_of::<Confidence>() as u128)?;
        let best_for_item = lease.hold(lattice.sizes().map(|size| vec![[0; 2]; size]).collect());
        Ok(Self {
            lattice,
            best_for_item,
            best_for_set: HashMap::new(),
            most_remembered: (size / 8).clamp(1 << 16, 1 << 20),
            lease: run.ledger.open(),
            run,
        })
    }

    /// The highest confidence with the rule's consequent and a proper subset of its antecedent.
    /// Unless `is_exact`, the first that is as high as the rule's own will do.
    pub(super) fn best<T>(&mut self, rule: Rule<'a, T>, is_exact: bool) -> Flow<Confidence> {
        if self.best_for_set.len() > self.most_remembered {
            self.best_for_set.clear();
            self.run.check()?;
        }
        let found = self.lattice.locate_own(rule)?;
        let own = self.confidence(found);
        let room = self.best_for_set.allocation_size();
        let best = self.best_below(found, if is_exact { CERTAIN } else { own });
        if self.best_for_set.allocation_size() != room {
            self.lease.resize(3 * self.best_for_set.allocation_size() as u128)?;
        }
        Ok(best)
    }

    /// The best confidence below `found`, or any that is `enough`. The recursion is as deep as a rule
    /// is long.
    fn best_below(&mut self, found: TrieRule, enough: Confidence) -> Confidence {
        // Most redundant rules lose to one that is a single item shorter, which needs no memory.
        let mut best = Confidence { count: 0, antecedent_count: 1 };
        for position in found.antecedent_positions() {
            best = best.max(self.confidence(self.lattice.generalise(found, position)));
            if best.is_at_least(enough) {
                return best;
            }
        }
        for position in found.antecedent_positions() {
            let general = self.lattice.generalise(found, position);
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

    /// The best confidence below `found`, or zeros if it is not yet known.
    #[inline(always)]
    fn memo(&mut self, found: TrieRule) -> &mut [u32; 2] {
        let TrieRule { set: TrieSet { len, node }, consequent, .. } = found;
        match consequent.is_power_of_two() {
            true => &mut self.best_for_item[len as usize][node as usize * len as usize + consequent.ilog2() as usize],
            false => self.best_for_set.entry(found).or_default(),
        }
    }

    #[inline(always)]
    fn confidence(&self, rule: TrieRule) -> Confidence {
        let [count, antecedent_count] = self.lattice.counts_of(rule);
        Confidence { count, antecedent_count }
    }
}
