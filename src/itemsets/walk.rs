//! A depth-first walk over a [`SetTrie`] that knows each set's immediate subsets.

use std::ops::Range;

use super::SetTrie;
use crate::Error;
use crate::numbering::Key;
use crate::run::Flow;
use crate::simd::Kernels;

/// The longest set of a trie that holds all subsets: one more item would make over 2³² nodes.
pub(crate) const LONGEST_SET: usize = 32;

/// A walk over a trie that holds every subset of its sets, which finds them as it goes.
pub(crate) type SubsetWalk<'a> = TrieWalk<'a, true>;

/// A position in a trie, with the current set's immediate subsets if `SUBSETS`.
///
/// The set `X + z` less an item `y` is the child `z` of `X − y`. So each node's subsets are found
/// from its parent's, and because siblings ascend, each search resumes where the last one ended.
#[derive(Clone)]
pub(crate) struct TrieWalk<'a, const SUBSETS: bool> {
    trie: &'a SetTrie,
    /// One for each depth from 1 down to the current node, and one more after `descend`.
    stages: Vec<Stage>,
    depth: usize,
}

#[derive(Clone, Default)]
struct Stage {
    /// The siblings still to visit.
    remaining: Range<u32>,
    node: u32,
    item: Key,
    /// For each position of the set, the node of the set without it.
    subsets: [u32; LONGEST_SET],
    /// For each position but the last, where to look for the next sibling's subset.
    unvisited: [Range<u32>; LONGEST_SET],
}

impl<'a, const SUBSETS: bool> TrieWalk<'a, SUBSETS> {
    /// A walk over the given single items and what is below them.
    pub(crate) fn new(trie: &'a SetTrie, roots: Range<u32>) -> Self {
        let mut stages =
            vec![Stage::default(); trie.layers.len().clamp(2, if SUBSETS { LONGEST_SET + 1 } else { usize::MAX })];
        stages[1].remaining = roots;
        Self { trie, stages, depth: 1 }
    }

    /// Moves to the next set and gives its length. It goes below a set only after `descend`.
    #[inline(always)]
    pub(crate) fn next(&mut self, simd: impl Kernels) -> Flow<Option<usize>> {
        while self.depth > 0 {
            let depth = self.depth;
            let parent = self.stages[depth - 1].node;
            let stage = &mut self.stages[depth];
            let Some(node) = stage.remaining.next() else {
                self.depth -= 1;
                continue;
            };
            stage.node = node;
            stage.item = self.trie.layers[depth].items[node as usize];
            if !SUBSETS {
                return Ok(Some(depth));
            }
            let layer = &self.trie.layers[depth - 1];
            for (subset, unvisited) in stage.subsets.iter_mut().zip(&mut stage.unvisited[..depth - 1]) {
                let Some(found) = layer.seek(simd, unvisited.clone(), stage.item) else {
                    return Err(Error::IncompleteItemsets.into());
                };
                *subset = found;
                unvisited.start = found + 1;
            }
            stage.subsets[depth - 1] = parent;
            return Ok(Some(depth));
        }
        Ok(None)
    }

    /// Makes the current set's children the next to be visited.
    #[inline(always)]
    pub(crate) fn descend(&mut self) {
        let depth = self.depth;
        let children = self.trie.layers[depth].children(self.stages[depth].node);
        if !children.is_empty()
            && let Some([stage, below]) = self.stages.get_mut(depth..depth + 2)
        {
            below.remaining = children;
            for (unvisited, &subset) in
                below.unvisited.iter_mut().zip(&stage.subsets[..if SUBSETS { depth } else { 0 }])
            {
                *unvisited = self.trie.layers[depth - 1].children(subset);
            }
            self.depth += 1;
        }
    }

    /// The node of the current set's prefix of `len` items.
    #[inline(always)]
    pub(crate) fn node(&self, len: usize) -> u32 {
        self.stages[len].node
    }

    /// The current set's item at `position`.
    #[inline(always)]
    pub(crate) fn item(&self, position: usize) -> Key {
        self.stages[position + 1].item
    }

    /// The items of the sets below the current set's first item, with repeats.
    pub(crate) fn root_partners(&self) -> impl Iterator<Item = Key> {
        // Where all subsets are present, each of them shows in a pair.
        let layers = self.trie.layers[1..].windows(2).take(if SUBSETS { 1 } else { usize::MAX });
        let below = layers.scan(self.node(1)..self.node(1) + 1, |nodes, layers| {
            *nodes = layers[0].children_of_all(nodes.clone());
            Some(&layers[1].items[nodes.start as usize..nodes.end as usize]).filter(|items| !items.is_empty())
        });
        below.flatten().copied()
    }

    /// The single items still to visit.
    pub(crate) fn roots_left(&self) -> usize {
        self.stages[1].remaining.len()
    }

    /// For each position in the current set's prefix of `len` items, the node of that prefix
    /// without the item there.
    #[inline(always)]
    pub(crate) fn subsets(&self, len: usize) -> &[u32] {
        &self.stages[len].subsets[..len]
    }

    /// Gives away the later half of the shallowest siblings still to visit, unless that is all the
    /// work left.
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    pub(crate) fn split(&mut self) -> Option<Self> {
        let keep = |depth: usize| u32::from(depth == self.depth);
        let depth = (1..=self.depth).find(|&depth| self.stages[depth].remaining.len() as u32 > keep(depth))?;
        let mut later = Self { depth, ..self.clone() };
        let remaining = &mut self.stages[depth].remaining;
        remaining.end = remaining.start + remaining.len() as u32 / 2;
        later.stages[depth].remaining.start = remaining.end;
        Some(later)
    }
}
