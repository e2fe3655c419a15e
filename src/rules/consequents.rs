//! The confident splits of one itemset whose consequent has two or more items.
//!
//! Subsets of the itemset are masks with a bit for each position in the trie's order.

use crate::Error;
use crate::branchless::set_bits;
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk};
use crate::run::Flow;
use crate::simd::Kernels;

/// The logarithm of the most subsets remembered: all those of a set of this length.
const MEMO_BITS: usize = 12;

/// Remembers where subsets of the walk's sets are in the trie. A set mostly needs the subsets that
/// its parent needed, plus its own last item, so a lookup takes about one step instead of a descent.
pub(super) struct SubsetMemo {
    entries: Vec<Remembered>,
}

#[derive(Clone, Copy, Default)]
struct Remembered {
    positions: u32,
    /// The node of the set up to the last of `positions`, which fixes the items that they stand for.
    owner: u32,
    node: u32,
    count: u32,
}

impl SubsetMemo {
    pub(super) fn new(sets: &SetTrie) -> Self {
        Self { entries: vec![Remembered::default(); 1 << sets.layers.len().min(MEMO_BITS)] }
    }

    /// The count of the subset of the walk's set with these `positions`, at least one.
    #[inline(always)]
    pub(super) fn count(
        &mut self,
        simd: impl Kernels,
        sets: &SetTrie,
        walk: &SubsetWalk<'_>,
        positions: u32,
    ) -> Flow<u32> {
        let last_slot = self.entries.len() - 1;
        let slot = |positions: u32| (positions ^ positions >> MEMO_BITS) as usize & last_slot;
        let mut known = Remembered::default();
        let mut prefix = positions;
        while let Some(last) = prefix.checked_ilog2() {
            let entry = self.entries[slot(prefix)];
            if entry.positions == prefix && entry.owner == walk.node(last as usize + 1) {
                known = entry;
                break;
            }
            prefix ^= 1 << last;
        }
        for position in set_bits((positions ^ prefix).into()) {
            let depth = known.positions.count_ones() as usize;
            let Some(node) = sets.child(simd, depth, known.node, walk.item(position)) else {
                return Err(Error::IncompleteItemsets.into());
            };
            let (positions, count) = (known.positions | 1 << position, sets.layers[depth + 1].counts[node as usize]);
            known = Remembered { positions, owner: walk.node(position + 1), node, count };
            self.entries[slot(positions)] = known;
        }
        Ok(known.count)
    }
}

/// Rules out most splits that are not confident before their antecedent is looked up.
///
/// The baskets that lack only item `q` of the set hold any antecedent without `q`, and none with it.
/// So moving `q` to the consequent raises the antecedent's count by at least their number.
pub(super) struct Outlook {
    /// That number for each position.
    pub(super) gains: [u32; LONGEST_SET],
    /// No antecedent with a higher count is confident.
    pub(super) most: u32,
}

impl Outlook {
    /// Those of `candidates` that may leave an antecedent of this count.
    #[inline(always)]
    pub(super) fn narrow(&self, simd: impl Kernels, candidates: u32, antecedent_count: u32) -> u32 {
        candidates & simd.lanes_below(&self.gains, self.most.saturating_sub(antecedent_count).saturating_add(1)) as u32
    }
}

/// A confident split, and the positions that may yet join its consequent.
#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    pub(super) moved: u32,
    /// `moved` in the order of ids, as a rule has it.
    pub(super) consequent: u32,
    pub(super) candidates: u32,
}
