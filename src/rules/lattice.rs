//! Moving from a rule's itemset to its subsets without a search.

use super::counts::Counts;
use crate::branchless::set_bits;
use crate::db::NO_ID;
use crate::interrupt::Interrupt;
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk};
use crate::query::Monitor;
use crate::simd::{Kernels, dispatch};
use crate::{Error, Result};

/// A set in the trie. A *position* is an index into its items in the trie's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Set {
    pub(super) len: u32,
    pub(super) node: u32,
}

/// Counts of all subsets of some rules' itemsets, with a link from each set to those one item shorter.
pub(super) struct Lattice<'a> {
    counts: &'a Counts<'a>,
    /// By length, then by node and position: the node of the set without that position.
    links: Vec<Vec<u32>>,
    /// The ids last located, and the set of those that the data has.
    located: (&'a [u32], Set),
    /// The position of each of those ids; one that the data lacks is at the set's length.
    positions: [u8; LONGEST_SET],
    /// By position.
    keys: [u32; LONGEST_SET],
    trail: Vec<(u32, u32)>,
}

impl<'a> Lattice<'a> {
    /// Prepares for rules of up to `longest` items.
    pub(super) fn new(counts: &'a Counts<'a>, longest: usize, monitor: &Monitor<'_>) -> Result<Self> {
        let layers = counts.trie.layers.iter().take(longest + 1);
        let sizes: Vec<usize> = layers.enumerate().map(|(len, layer)| len * layer.items.len()).collect();
        monitor.claim(sizes.iter().sum::<usize>() as u128 * size_of::<u32>() as u128)?;
        let mut links: Vec<Vec<u32>> = sizes.into_iter().map(Vec::with_capacity).collect();
        dispatch!(monitor.tuning().simd, simd => link(simd, &counts.trie, &mut links, monitor))?;
        Ok(Self { counts, links, located: Default::default(), positions: [0; _], keys: [0; _], trail: Vec::new() })
    }

    /// By length, the number of pairs of a set and one of its positions.
    pub(super) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(Vec::len)
    }

    /// Finds the set of those of `ids` that the data has. The rules of one itemset share that work.
    #[inline]
    pub(super) fn locate(&mut self, ids: &'a [u32]) -> Result<Set> {
        if !std::ptr::eq(ids, self.located.0) {
            let mut unsorted = [NO_ID; LONGEST_SET];
            unsorted.iter_mut().zip(ids).for_each(|(key, &id)| *key = self.counts.keys[id as usize]);
            let (unsorted, mut len) = (&unsorted[..ids.len()], 0);
            for (&key, position) in unsorted.iter().zip(&mut self.positions) {
                *position = unsorted.iter().map(|&other| u8::from(other < key)).sum();
                self.keys[usize::from(*position)] = key;
                len += usize::from(key != NO_ID);
            }
            let node = self.counts.trie.find(&self.keys[..len], &mut self.trail).ok_or(Error::DatabaseMismatch)?;
            self.located = (ids, Set { len: len as u32, node });
        }
        Ok(self.located.1)
    }

    /// The positions of a side of the rule last located.
    #[inline]
    pub(super) fn positions(&self, side: u32) -> u32 {
        set_bits(side.into()).fold(0, |positions, index| positions | 1 << self.positions[index])
    }

    /// The count of the items at these positions of the set last located.
    #[inline]
    pub(super) fn count_at(&self, positions: u32) -> u32 {
        let set = self.located.1;
        let known = !u32::MAX.unbounded_shl(set.len);
        if positions & !known != 0 {
            return 0;
        }
        let layers = &self.counts.trie.layers;
        match positions.is_power_of_two() {
            true => (layers[1].search(layers[0].children(0), self.keys[positions.ilog2() as usize]))
                .map_or(0, |node| self.count(Set { len: 1, node })),
            false => self.count(self.without_all(set, known & !positions)),
        }
    }

    #[inline(always)]
    pub(super) fn count(&self, set: Set) -> u32 {
        self.counts.trie.layers[set.len as usize].counts[set.node as usize]
    }

    #[inline(always)]
    pub(super) fn without(&self, Set { len, node }: Set, position: usize) -> Set {
        Set { len: len - 1, node: self.links[len as usize][node as usize * len as usize + position] }
    }

    #[inline(always)]
    pub(super) fn without_all(&self, set: Set, positions: u32) -> Set {
        set_bits(positions.into())
            .enumerate()
            .fold(set, |set, (removed, position)| self.without(set, position - removed))
    }
}

/// A walk meets the nodes of each length in order, so their links are simply appended.
#[inline(always)]
fn link(simd: impl Kernels, trie: &SetTrie, links: &mut [Vec<u32>], monitor: &Monitor<'_>) -> Result<()> {
    let mut walk = SubsetWalk::new(trie, trie.layers[0].children(0));
    while let Some(len) = walk.next(simd)?.filter(|&len| len < links.len()) {
        monitor.check_at(walk.node(len) as usize)?;
        links[len].extend_from_slice(walk.subsets(len));
        if len + 1 < links.len() {
            walk.descend();
        }
    }
    Ok(())
}
