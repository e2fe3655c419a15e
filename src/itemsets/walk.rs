//! A depth-first walk over a [`SetTrie`] that knows each set's immediate subsets.

use std::ops::Range;

use super::SetTrie;
use crate::simd::Kernels;
use crate::{Error, Result};

/// The longest set of a trie that holds all subsets: one more item would make over 2³² nodes.
pub(crate) const LONGEST_SET: usize = 32;

/// A position in a trie that holds every subset of its sets.
///
/// The set `X + z` less an item `y` is the child `z` of `X − y`. So each node's subsets are found
/// from its parent's, and because siblings ascend, each search resumes where the last one ended.
#[derive(Clone)]
pub(crate) struct SubsetWalk<'a> {
    trie: &'a SetTrie,
    /// One for each depth from 1 down to the current node, and one more after `descend`.
    steps: Vec<Step>,
    depth: usize,
}

#[derive(Clone, Default)]
struct Step {
    /// The siblings still to visit.
    remaining: Range<u32>,
    node: u32,
    item: u32,
    /// For each position of the set, the node of the set without it.
    subsets: [u32; LONGEST_SET],
    /// For each position but the last, where to look for the next sibling's subset.
    unvisited: [Range<u32>; LONGEST_SET],
}

impl<'a> SubsetWalk<'a> {
    /// A walk over the given single items and what is below them.
    pub(crate) fn new(trie: &'a SetTrie, roots: Range<u32>) -> Self {
        let mut steps = vec![Step::default(); trie.layers.len().clamp(2, LONGEST_SET + 1)];
        steps[1].remaining = roots;
        Self { trie, steps, depth: 1 }
    }

    /// Moves to the next set and gives its length. It goes below a set only after `descend`.
    #[inline(always)]
    pub(crate) fn next(&mut self, simd: impl Kernels) -> Result<Option<usize>> {
        while self.depth > 0 {
            let depth = self.depth;
            let parent = self.steps[depth - 1].node;
            let step = &mut self.steps[depth];
            let Some(node) = step.remaining.next() else {
                self.depth -= 1;
                continue;
            };
            step.node = node;
            step.item = self.trie.layers[depth].items[node as usize];
            let layer = &self.trie.layers[depth - 1];
            for (subset, unvisited) in step.subsets.iter_mut().zip(&mut step.unvisited[..depth - 1]) {
                let Some(found) = layer.seek(simd, unvisited.clone(), step.item) else {
                    return Err(Error::IncompleteItemsets);
                };
                *subset = found;
                unvisited.start = found + 1;
            }
            step.subsets[depth - 1] = parent;
            return Ok(Some(depth));
        }
        Ok(None)
    }

    /// Makes the current set's children the next to be visited.
    #[inline(always)]
    pub(crate) fn descend(&mut self) {
        let depth = self.depth;
        let children = self.trie.layers[depth].children(self.steps[depth].node);
        if !children.is_empty()
            && let Some([step, below]) = self.steps.get_mut(depth..depth + 2)
        {
            below.remaining = children;
            for (unvisited, &subset) in below.unvisited.iter_mut().zip(&step.subsets[..depth]) {
                *unvisited = self.trie.layers[depth - 1].children(subset);
            }
            self.depth += 1;
        }
    }

    /// The node of the current set's prefix of `len` items.
    #[inline(always)]
    pub(crate) fn node(&self, len: usize) -> u32 {
        self.steps[len].node
    }

    /// The current set's item at `position`.
    #[inline(always)]
    pub(crate) fn item(&self, position: usize) -> u32 {
        self.steps[position + 1].item
    }

    /// The items that form a pair with the current set's first item.
    pub(crate) fn root_partners(&self) -> &'a [u32] {
        let pairs = self.trie.layers[1].children(self.node(1));
        &self.trie.layers[2].items[pairs.start as usize..pairs.end as usize]
    }

    /// The single items still to visit.
    pub(crate) fn roots_left(&self) -> usize {
        self.steps[1].remaining.len()
    }

    /// For each position in the current set's prefix of `len` items, the node of that prefix
    /// without the item there.
    #[inline(always)]
    pub(crate) fn subsets(&self, len: usize) -> &[u32] {
        &self.steps[len].subsets[..len]
    }

    /// Gives away the later half of the shallowest siblings still to visit, unless that is all the
    /// work left.
    pub(crate) fn split(&mut self) -> Option<Self> {
        let keep = |depth: usize| u32::from(depth == self.depth);
        let depth = (1..=self.depth).find(|&depth| self.steps[depth].remaining.len() as u32 > keep(depth))?;
        let mut later = Self { depth, ..self.clone() };
        let remaining = &mut self.steps[depth].remaining;
        remaining.end = remaining.start + remaining.len() as u32 / 2;
        later.steps[depth].remaining.start = remaining.end;
        Some(later)
    }
}
