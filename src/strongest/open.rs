//! The antecedents that longer ones may still grow from.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::branchless::set_bits;
use crate::itemsets::{SetTrie, Trail};
use crate::numbering::Key;
use crate::run::{Flow, Lease};

/// What the search remembers of a rule, beside its count.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    pub(super) antecedent_count: u32,
    /// Every longer rule has an antecedent item that spares no more wrong predictions than this.
    pub(super) slack: u32,
    /// No more than the best merit of this rule and its generalisations.
    pub(super) to_beat: f64,
    /// No longer rule has a higher count,
    pub(super) most: u32,
    /// and one of a single item more needs this count to be productive.
    pub(super) least: u32,
}

/// An open rule, as one with a further item sees it.
#[derive(Clone, Copy)]
pub(super) struct General {
    pub(super) count: u32,
    pub(super) prospect: Prospect,
}

impl General {
    #[inline(always)]
    pub(super) fn counts(&self) -> [u32; 2] {
        [self.count, self.prospect.antecedent_count]
    }
}

/// The counts with which a rule can be productive, given those of one item less.
#[inline(always)]
pub(super) fn productive_counts(generals: &[General]) -> RangeInclusive<u32> {
    let narrow = |(least, most): (u32, u32), General { prospect, .. }: &General| {
        (least.max(prospect.least), most.min(prospect.most))
    };
    let (least, most) = generals.iter().fold((0, u32::MAX), narrow);
    least..=most
}

/// The open antecedents, from the empty one, with their rules' counts.
pub(super) struct OpenRules {
    pub(super) trie: SetTrie,
    /// By length and node.
    pub(super) prospects: Vec<Vec<Prospect>>,
}

impl OpenRules {
    /// The empty antecedent alone, whose rule has these counts.
    pub(super) fn new(count: u32, antecedent_count: u32) -> Self {
        let root = Prospect {
            antecedent_count,
            slack: antecedent_count - count,
            to_beat: f64::NEG_INFINITY,
            most: count,
            least: 0,
        };
        Self { trie: SetTrie::new(count), prospects: vec![vec![root]] }
    }

    #[inline(always)]
    pub(super) fn general(&self, len: usize, node: u32) -> General {
        General { count: self.trie.layers[len].counts[node as usize], prospect: self.prospects[len][node as usize] }
    }

    /// The rules of the non-empty proper subsets of an antecedent that is tried.
    pub(super) fn generalisations(&self, keys: SmallVec<[Key; 8]>) -> impl Iterator<Item = General> {
        let mut trail = Trail::new();
        (1..(1_u64 << keys.len()) - 1).filter_map(move |positions| {
            let subset: SmallVec<[Key; 8]> = set_bits(positions).map(|position| keys[position]).collect();
            self.trie.find(&subset, &mut trail).map(|node| self.general(subset.len(), node))
        })
    }
}

/// The open antecedents of the length that is being tried.
#[derive(Default)]
pub(super) struct NextLevel {
    pub(super) nodes: Vec<(u32, Key, u32)>,
    pub(super) prospects: Vec<Prospect>,
}

impl NextLevel {
    #[inline(always)]
    pub(super) fn push(&mut self, node: (u32, Key, u32), prospect: Prospect, lease: &Lease<'_>) -> Flow {
        lease.reserve(&mut self.nodes, 1).and_then(|()| lease.reserve(&mut self.prospects, 1))?;
        self.nodes.push(node);
        self.prospects.push(prospect);
        Ok(())
    }
}
