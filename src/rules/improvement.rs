//! The best confidence among a rule's more general forms.

use hashbrown::HashMap;

use super::Rule;
use super::counts::Counts;
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk};
use crate::query::Monitor;
use crate::simd::{Kernels, dispatch, set_bits};
use crate::{Error, Result};

/// A confidence as its two counts, which compare exactly. The default means "not yet known".
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Confidence {
    pub(super) count: u32,
    pub(super) antecedent_count: u32,
}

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
    len: u32,
    node: u32,
    consequent: u32,
}

/// Finds the best confidence of the rules with a given consequent and part of an antecedent. The best
/// for each such rule is remembered, so all rules together take time in proportion to the table.
pub(super) struct Generalisations<'a> {
    counts: &'a Counts<'a>,
    /// By length, then by node and position: the node of the set without that position.
    links: Vec<Vec<u32>>,
    /// Laid out like `links`, for consequents of one item.
    best_for_item: Vec<Vec<Confidence>>,
    best_for_set: HashMap<Split, Confidence>,
    /// The ids last located, their node, and each one's position in the trie's order.
    located: (&'a [u32], u32, [u8; LONGEST_SET]),
    trail: Vec<(u32, u32)>,
}

impl<'a> Generalisations<'a> {
    /// Prepares for rules of up to `longest` items.
    pub(super) fn new(counts: &'a Counts<'a>, longest: usize, monitor: &Monitor<'_>) -> Result<Self> {
        let layers = counts.trie.layers.iter().take(longest + 1);
        let sizes: Vec<usize> = layers.enumerate().map(|(len, layer)| len * layer.items.len()).collect();
        monitor.charge(sizes.iter().sum::<usize>() as u128 * size_of::<(u32, Confidence)>() as u128)?;
        let mut links: Vec<Vec<u32>> = sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        dispatch!(monitor.tuning().simd, simd => link(simd, &counts.trie, &mut links, monitor))?;
        let best_for_item = sizes.iter().map(|&size| vec![Confidence::default(); size]).collect();
        Ok(Self {
            counts,
            links,
            best_for_item,
            best_for_set: HashMap::new(),
            located: (&[], 0, [0; _]),
            trail: Vec::new(),
        })
    }

    /// The highest confidence with the rule's consequent and a proper subset of its antecedent.
    /// Unless `is_exact`, the first that is as high as the rule's own will do.
    pub(super) fn best<T>(&mut self, rule: Rule<'a, T>, is_exact: bool) -> Result<Confidence> {
        if !std::ptr::eq(rule.ids, self.located.0) {
            self.locate(rule.ids)?;
        }
        let (_, node, positions) = self.located;
        let consequent =
            set_bits(rule.record.consequent.into()).fold(0, |bits, position| bits | 1 << positions[position]);
        let split = Split { len: rule.ids.len() as u32, node, consequent };
        let own = self.confidence(split);
        if (own.count, own.antecedent_count) != (rule.record.count, rule.record.antecedent_count) {
            return Err(Error::DatabaseMismatch);
        }
        Ok(self.best_below(split, (!is_exact).then_some(own)))
    }

    fn locate(&mut self, ids: &'a [u32]) -> Result<()> {
        let (mut keys, mut positions) = ([0; LONGEST_SET], [0; LONGEST_SET]);
        let key = |id: &u32| self.counts.keys[*id as usize];
        for (own, position) in ids.iter().map(key).zip(&mut positions) {
            *position = ids.iter().filter(|&id| key(id) < own).count() as u8;
            keys[usize::from(*position)] = own;
        }
        self.located = (
            ids,
            self.counts.trie.find(&keys[..ids.len()], &mut self.trail).ok_or(Error::DatabaseMismatch)?,
            positions,
        );
        Ok(())
    }

    /// The recursion is at most [`LONGEST_SET`] deep.
    fn best_below(&mut self, split: Split, enough: Option<Confidence>) -> Confidence {
        let antecedent = u32::MAX >> (32 - split.len) & !split.consequent;
        let mut best = Confidence { count: 0, antecedent_count: 1 };
        for position in set_bits(antecedent.into()) {
            let below = (1 << position) - 1;
            let consequent = split.consequent & below | split.consequent >> 1 & !below;
            let general = Split { len: split.len - 1, node: self.without(split.len, split.node, position), consequent };
            let known = *self.memo(general);
            best = best.max(if known.antecedent_count > 0 { known } else { self.best_at_or_below(general) });
            if enough.is_some_and(|enough| best.is_at_least(enough)) {
                break;
            }
        }
        best
    }

    fn best_at_or_below(&mut self, split: Split) -> Confidence {
        // Nothing beats a confidence of 1, which long rules of low support mostly have.
        let (own, certain) = (self.confidence(split), Confidence { count: 1, antecedent_count: 1 });
        let best = if own.is_at_least(certain) { own } else { own.max(self.best_below(split, Some(certain))) };
        *self.memo(split) = best;
        best
    }

    #[inline(always)]
    fn memo(&mut self, split: Split) -> &mut Confidence {
        let Split { len, node, consequent } = split;
        match consequent.is_power_of_two() {
            true => &mut self.best_for_item[len as usize][node as usize * len as usize + consequent.ilog2() as usize],
            false => self.best_for_set.entry(split).or_default(),
        }
    }

    #[inline(always)]
    fn confidence(&self, Split { len, node, consequent }: Split) -> Confidence {
        let (mut antecedent_len, mut antecedent) = (len, node);
        for (removed, position) in set_bits(consequent.into()).enumerate() {
            antecedent = self.without(antecedent_len, antecedent, position - removed);
            antecedent_len -= 1;
        }
        let count = |len: u32, node: u32| self.counts.trie.layers[len as usize].counts[node as usize];
        Confidence { count: count(len, node), antecedent_count: count(antecedent_len, antecedent) }
    }

    #[inline(always)]
    fn without(&self, len: u32, node: u32, position: usize) -> u32 {
        self.links[len as usize][node as usize * len as usize + position]
    }
}

/// A walk meets the nodes of each length in order, so their links are simply appended.
#[inline(always)]
fn link(simd: impl Kernels, trie: &SetTrie, links: &mut [Vec<u32>], monitor: &Monitor<'_>) -> Result<()> {
    let mut walk = SubsetWalk::new(trie, trie.layers[0].children(0));
    while let Some(len) = walk.next(simd)?.filter(|&len| len < links.len()) {
        if walk.node(len).is_multiple_of(1 << 14) {
            monitor.check()?;
        }
        links[len].extend_from_slice(walk.subsets(len));
        if len + 1 < links.len() {
            walk.descend();
        }
    }
    Ok(())
}
