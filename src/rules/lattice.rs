//! Moving from a rule's itemset to its subsets without a search.

use super::Rule;
use super::counts::Counts;
use crate::Error;
use crate::branchless::set_bits;
use crate::interrupt::Interrupt;
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk, Trail};
use crate::numbering::Key;
use crate::run::{Flow, Held, Run};
use crate::simd::{Kernels, dispatch};

/// A set in the trie. A *position* is an index into its items in the trie's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct TrieSet {
    pub(super) len: u32,
    pub(super) node: u32,
}

/// A rule within the trie: its itemset, and the positions of its consequent there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TrieRule {
    pub(super) set: TrieSet,
    pub(super) consequent: u32,
    is_negative: bool,
}

impl TrieRule {
    #[inline(always)]
    pub(super) fn antecedent_positions(self) -> impl Iterator<Item = usize> {
        set_bits((u32::MAX >> (32 - self.set.len) & !self.consequent).into())
    }
}

/// Counts of all subsets of some rules' itemsets, with a link from each set to those one item shorter.
pub(super) struct Lattice<'a> {
    counts: &'a Counts<'a>,
    /// By length, then by node and position: the node of the set without that position.
    links: Held<'a, Vec<Vec<u32>>>,
    /// The ids last located, and the set of those that the data has.
    located: (&'a [u32], TrieSet),
    /// The position of each of those ids; one that the data lacks is at the set's length.
    positions: [u8; LONGEST_SET],
    /// By position.
    keys: [Key; LONGEST_SET],
    trail: Trail,
}

impl<'a> Lattice<'a> {
    /// Prepares for rules of up to `longest` items.
    pub(super) fn new(counts: &'a Counts<'a>, longest: usize, run: &'a Run) -> Flow<Self> {
        let layers = counts.trie.layers.iter().take(longest + 1);
        let sizes: Vec<usize> = layers.enumerate().map(|(len, layer)| len * layer.items.len()).collect();
        let lease = run.ledger.open();
        let links: Flow<Vec<Vec<u32>>> = sizes.into_iter().map(|size| lease.vec(size)).collect();
        let mut links = lease.hold(links?);
        dispatch!(run.tuning().simd, simd => link(simd, &counts.trie, &mut links, run))?;
        Ok(Self {
            counts,
            links,
            located: Default::default(),
            positions: [0; _],
            keys: [Key::NONE; _],
            trail: Trail::new(),
        })
    }

    /// By length, the number of pairs of a set and one of its positions.
    pub(super) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(Vec::len)
    }

    /// Finds the set of those of `ids` that the data has. The rules of one itemset share that work.
    #[inline]
    pub(super) fn locate(&mut self, ids: &'a [u32]) -> Flow<TrieSet> {
        if !std::ptr::eq(ids, self.located.0) {
            let mut unsorted = [Key::NONE; LONGEST_SET];
            unsorted.iter_mut().zip(ids).for_each(|(key, &id)| *key = self.counts.keys[id as usize]);
            let (unsorted, mut len) = (&unsorted[..ids.len()], 0);
            for (&key, position) in unsorted.iter().zip(&mut self.positions) {
                *position = unsorted.iter().map(|&other| u8::from(other < key)).sum();
                self.keys[usize::from(*position)] = key;
                len += usize::from(key != Key::NONE);
            }
            let node = self.counts.trie.find(&self.keys[..len], &mut self.trail).ok_or(Error::DatabaseMismatch)?;
            self.located = (ids, TrieSet { len: len as u32, node });
        }
        Ok(self.located.1)
    }

    /// Finds a rule of the data that these counts are from.
    #[inline]
    pub(super) fn locate_own<T>(&mut self, rule: Rule<'a, T>) -> Flow<TrieRule> {
        let set = self.locate(rule.ids)?;
        let found =
            TrieRule { set, consequent: self.positions(rule.record.consequent), is_negative: rule.is_negative() };
        let is_same = set.len as usize == rule.ids.len()
            && self.counts_of(found) == [rule.record.count, rule.record.antecedent_count];
        if is_same { Ok(found) } else { Err(Error::DatabaseMismatch.into()) }
    }

    /// The rule without the antecedent item at `position`.
    #[inline(always)]
    pub(super) fn generalise(&self, rule: TrieRule, position: usize) -> TrieRule {
        let below = (1 << position) - 1;
        TrieRule {
            set: self.without(rule.set, position),
            consequent: rule.consequent & below | rule.consequent >> 1 & !below,
            ..rule
        }
    }

    /// A rule's count, and its antecedent's.
    #[inline(always)]
    pub(super) fn counts_of(&self, TrieRule { set, consequent, is_negative }: TrieRule) -> [u32; 2] {
        let (joint, antecedent) = (self.count(set), self.count(self.without_all(set, consequent)));
        [if is_negative { antecedent.saturating_sub(joint) } else { joint }, antecedent]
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
                .map_or(0, |node| self.count(TrieSet { len: 1, node })),
            false => self.count(self.without_all(set, known & !positions)),
        }
    }

    #[inline(always)]
    fn count(&self, set: TrieSet) -> u32 {
        self.counts.trie.layers[set.len as usize].counts[set.node as usize]
    }

    #[inline(always)]
    fn without(&self, TrieSet { len, node }: TrieSet, position: usize) -> TrieSet {
        TrieSet { len: len - 1, node: self.links[len as usize][node as usize * len as usize + position] }
    }

    #[inline(always)]
    fn without_all(&self, set: TrieSet, positions: u32) -> TrieSet {
        set_bits(positions.into())
            .enumerate()
            .fold(set, |set, (removed, position)| self.without(set, position - removed))
    }
}

/// A walk meets the nodes of each length in order, so their links are simply appended.
#[inline(always)]
fn link(simd: impl Kernels, trie: &SetTrie, links: &mut [Vec<u32>], run: &Run) -> Flow {
    let mut walk = SubsetWalk::new(trie, trie.layers[0].children(0));
    while let Some(len) = walk.next(simd)?.filter(|&len| len < links.len()) {
        run.check_at(walk.node(len) as usize)?;
        links[len].extend_from_slice(walk.subsets(len));
        if len + 1 < links.len() {
            walk.descend();
        }
    }
    Ok(())
}
