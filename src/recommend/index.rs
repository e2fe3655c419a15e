//! Finding the rules whose antecedent lies within a basket.

use super::ROOM;
use super::basket::Basket;
use crate::branchless::set_bits;
use crate::interrupt::Interrupt;
use crate::itemsets::{SetTrie, sort_lexicographically};
use crate::metrics::{Metric, descending_rank};
use crate::numbering::Key;
use crate::rules::Rules;

/// One item that one rule predicts. A smaller entry is a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// The [`descending_rank`] of the rule's score.
    pub(super) rank: u64,
    /// The item's position in the order of popularity, which breaks ties.
    pub(super) popularity: u32,
    /// The rule's position.
    pub(super) rule: u32,
}

/// A trie of antecedents, each with its predictions, best first.
///
/// Items go by their position in the order of popularity, which keeps what most queries touch together.
#[derive(Clone, Debug)]
pub(super) struct Index {
    /// Where a trie of itemsets has a count, this has the number of a list; 0 is the empty list.
    antecedents: SetTrie,
    /// List `i` is `entries[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    entries: Vec<Entry>,
}

impl Index {
    /// Also sorts `rules` by antecedent, keeping their order otherwise. `popularity` is by id.
    pub(super) fn new<T, I: Interrupt>(
        rules: &mut Rules<T>,
        metric: Metric,
        popularity: &[u32],
        interrupt: &I,
    ) -> Result<Self, I::Error> {
        let (mut ids, mut ends, slots) = (Vec::new(), vec![0], rules.rules.slots().collect::<Vec<_>>());
        for rule in &*rules {
            interrupt.check_at(ends.len())?;
            let start = ids.len();
            ids.extend(set_bits(rule.record.antecedent.into()).map(|position| popularity[rule.ids[position] as usize]));
            ids[start..].sort_unstable();
            ends.push(ids.len());
        }
        let antecedent = |rule: u32| &ids[ends[rule as usize]..ends[rule as usize + 1]];
        let mut sorted: Vec<(u64, u32)> = (0..slots.len() as u32).map(|rule| (0, rule)).collect();
        // A saved model's rules are sorted already.
        if !sorted.is_sorted_by_key(|&(_, rule)| antecedent(rule)) {
            sort_lexicographically(&mut sorted, popularity.len(), antecedent, interrupt)?;
        }

        let mut index =
            Self { antecedents: SetTrie::new(0), bounds: vec![0, 0], entries: Vec::with_capacity(slots.len()) };
        let (mut order, mut previous) = (Vec::with_capacity(slots.len()), &[][..]);
        for group in sorted.chunk_by_mut(|left, right| antecedent(left.1) == antecedent(right.1)) {
            let (items, start) = (antecedent(group[0].1), index.entries.len());
            // With every item at the root, the first step of a lookup needs no search.
            (previous.first().map_or(0, |first| first + 1)..items[0])
                .for_each(|item| index.antecedents.push(1, Key(item), 0));
            index.antecedents.push_path(previous, items, items[items.len() - 1], index.bounds.len() as u32 - 1);
            previous = items;
            group.sort_unstable_by_key(|&(_, rule)| rule);
            for slot in group.iter().map(|&(_, rule)| slots[rule as usize]) {
                interrupt.check_at(order.len())?;
                let rule = rules.at(slot);
                let rank = descending_rank(metric.merit(&rule.metrics()));
                let predicted =
                    set_bits(rule.record.consequent.into()).map(|position| popularity[rule.ids[position] as usize]);
                index.entries.extend(predicted.map(|popularity| Entry { rank, popularity, rule: order.len() as u32 }));
                order.push(slot);
            }
            index.entries[start..].sort_unstable();
            index.bounds.push(index.entries.len());
        }
        index.antecedents.close();
        rules.rules.set_order(order);
        Ok(index)
    }

    /// Visits the predictions of each antecedent within `basket`. Short antecedents come first, as
    /// they tend to score well and so raise the bar early.
    #[inline]
    pub(super) fn for_each_match(&self, basket: &Basket, mut visit: impl FnMut(&[Entry])) {
        // The matches of one length: each node, and the position in the basket after its last item.
        let (mut matches, mut longer) = (Vec::with_capacity(ROOM), Vec::with_capacity(ROOM));
        matches.push((0, 0));
        for layers in self.antecedents.layers.windows(2) {
            let layer = &layers[1];
            for &(parent, next) in &matches {
                let children = layers[0].children(parent);
                // Whichever side is shorter is looked up in the other.
                if children.len() <= 2 * (basket.span() - next) {
                    longer.extend(
                        children.filter_map(|child| Some((child, basket.position(layer.items[child as usize].0)? + 1))),
                    );
                } else {
                    let found = |(id, position)| Some((layer.search(children.clone(), Key(id))?, position + 1));
                    longer.extend(basket.items_from(next).filter_map(found));
                }
            }
            for &(node, _) in &longer {
                let list = layer.counts[node as usize] as usize;
                visit(&self.entries[self.bounds[list]..self.bounds[list + 1]]);
            }
            std::mem::swap(&mut matches, &mut longer);
            longer.clear();
        }
    }
}
