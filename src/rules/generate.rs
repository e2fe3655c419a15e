//! Splitting itemsets into rules.

use super::{RuleQuery, RuleRecord};
use crate::engine::parallel::{self, Status, Task};
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk};
use crate::query::Monitor;
use crate::results::{Output, Sink};
use crate::simd::{Kernels, dispatch, grow, set_bits};
use crate::{Error, Result};

/// Rules after which a batch is passed on; it then still fits the second-level cache.
const RULES_PER_BATCH: usize = 1 << 12;
/// Roughly the cycles that trying one split takes.
const SPLIT_CYCLES: usize = 32;

/// Sends the rules of all sets in `sets` to `output`. `ids` gives the id for each of the trie's keys.
pub(super) fn generate(
    sets: &SetTrie,
    ids: impl Iterator<Item = u32>,
    query: &RuleQuery,
    monitor: &Monitor<'_>,
    output: &dyn Output<RuleRecord>,
) -> Result<()> {
    let roots = sets.layers[0].children(0);
    let mut items: Vec<Item> = ids.zip(0..).map(|(id, key)| Item { key, id, node: 0, count: 0 }).collect();
    for node in roots.clone() {
        let item = &mut items[sets.layers[1].items[node as usize] as usize];
        (item.node, item.count) = (node, sets.layers[1].counts[node as usize]);
    }
    monitor.plan_steps(roots.len());
    let generator = Generator {
        sets,
        items: &items,
        query,
        monitor,
        walk: SubsetWalk::new(sets, roots),
        path: [Item::default(); LONGEST_SET],
        sorted_ids: vec![[u32::MAX; LONGEST_SET]; sets.layers.len()],
        batch: Batch::default(),
        work: 0,
    };
    parallel::run(generator, output, monitor)?;
    monitor.finish();
    Ok(())
}

/// An item, with the node and the count of the set that holds it alone.
#[derive(Clone, Copy, Default)]
struct Item {
    key: u32,
    id: u32,
    node: u32,
    count: u32,
}

#[derive(Default)]
struct Batch {
    ids: Vec<u32>,
    /// Where the current set's ids are; they are kept only if it gives a rule.
    start: usize,
    records: Vec<RuleRecord>,
}

struct Generator<'a> {
    sets: &'a SetTrie,
    /// By key.
    items: &'a [Item],
    query: &'a RuleQuery,
    monitor: &'a Monitor<'a>,
    walk: SubsetWalk<'a>,
    /// The current set in the trie's order. A *position* is an index into this.
    path: [Item; LONGEST_SET],
    /// For each prefix of `path`, its ids ascending, which is the order that rules show.
    sorted_ids: Vec<[u32; LONGEST_SET]>,
    batch: Batch,
    work: usize,
}

/// The itemset being split.
#[derive(Clone, Copy)]
struct Set {
    len: usize,
    count: u32,
    /// The positions whose item alone makes a confident consequent. Moving an item to the
    /// consequent never raises confidence, so longer consequents consist of these.
    movable: u32,
}

impl Set {
    /// The rule with the given consequent, for a set whose ids are at `start` in the batch.
    #[inline(always)]
    fn rule(self, start: usize, consequent: u32, antecedent_count: u32, consequent_count: u32) -> RuleRecord {
        RuleRecord {
            start: start as u32,
            antecedent: u32::MAX >> (32 - self.len) & !consequent,
            consequent,
            count: self.count,
            // Only a faulty miner makes a subset rarer than its set; metrics rely on it not being.
            antecedent_count: antecedent_count.max(self.count),
            consequent_count: consequent_count.max(self.count),
        }
    }
}

/// Rules out most splits that are not confident before their antecedent is looked up.
///
/// The baskets that lack only item `q` of the set hold any antecedent without `q`, and none with it.
/// So moving `q` to the consequent raises the antecedent's count by at least their number.
struct Outlook {
    /// That number for each position.
    gains: [u32; LONGEST_SET],
    /// No antecedent with a higher count is confident.
    most: u32,
}

impl Outlook {
    /// Those of `candidates` after position `last` that can leave an antecedent of this count.
    #[inline(always)]
    fn narrow(&self, simd: impl Kernels, candidates: u32, last: usize, antecedent_count: u32) -> u32 {
        let too_much = self.most.saturating_sub(antecedent_count).saturating_add(1);
        candidates & (simd.lanes_below(&self.gains, too_much) & u64::MAX << (last + 1)) as u32
    }
}

/// A confident split of the current set.
#[derive(Clone, Copy)]
struct Split {
    /// The number of items in the consequent.
    moved: usize,
    /// The positions, all after the consequent's, that may yet join it.
    candidates: u32,
    /// As in a [`RuleRecord`].
    consequent: u32,
    consequent_node: u32,
    /// For each `end` beyond the consequent's last position, the node of the antecedent's items before `end`.
    antecedent_nodes: [u32; LONGEST_SET + 1],
}

impl Task for Generator<'_> {
    type Record = RuleRecord;

    fn advance(&mut self, sink: &mut dyn Sink<RuleRecord>) -> Result<Status> {
        let roots_left = self.walk.roots_left();
        let status = dispatch!(self.monitor.tuning().simd, simd => self.visit_sets(simd, sink))?;
        self.monitor.complete_steps(roots_left - self.walk.roots_left());
        if status == Status::Done {
            self.flush(0, sink)?;
        }
        Ok(status)
    }

    fn split(&mut self) -> Option<Self> {
        Some(Self { walk: self.walk.split()?, sorted_ids: self.sorted_ids.clone(), batch: Batch::default(), ..*self })
    }
}

impl Generator<'_> {
    #[inline(always)]
    fn visit_sets(&mut self, simd: impl Kernels, sink: &mut dyn Sink<RuleRecord>) -> Result<Status> {
        self.work = 0;
        let (pause, max_len) = (parallel::work_per_pause(self.monitor), self.query.longest());
        while self.work < pause {
            let Some(len) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.work += len * SPLIT_CYCLES;
            let count = self.sets.layers[len].counts[self.walk.node(len) as usize];
            if count == 0 {
                return Err(Error::IncompleteItemsets);
            }
            self.path[len - 1] = self.items[self.walk.item(len - 1) as usize];
            self.sorted_ids[len] = simd.insert_sorted(&self.sorted_ids[len - 1], self.path[len - 1].id);
            if len >= 2 {
                self.split_set(simd, len, count, sink)?;
            }
            if len < max_len {
                self.walk.descend();
            }
        }
        Ok(Status::Paused)
    }

    #[inline(always)]
    fn split_set(&mut self, simd: impl Kernels, len: usize, count: u32, sink: &mut dyn Sink<RuleRecord>) -> Result<()> {
        let (subsets, subset_counts) = (self.walk.subsets(len), &self.sets.layers[len - 1].counts[..]);
        let mut movable = 0;
        for (position, &subset) in subsets.iter().enumerate() {
            movable |= u32::from(self.query.is_confident(count, subset_counts[subset as usize])) << position;
        }
        if movable == 0 {
            return Ok(());
        }
        let (set, start, sorted_ids) = (Set { len, count, movable }, self.batch.start, &self.sorted_ids[len]);
        grow(&mut self.batch.ids, start + LONGEST_SET);
        self.batch.ids[start..start + LONGEST_SET].copy_from_slice(sorted_ids);
        let first_rule = self.batch.records.len();
        if len - 1 <= self.query.max_antecedent_len {
            for position in set_bits(movable.into()) {
                let (item, antecedent_count) = (self.path[position], subset_counts[subsets[position] as usize]);
                self.batch.records.push(set.rule(start, bit_of(simd, sorted_ids, item), antecedent_count, item.count));
            }
            self.apply_thresholds(first_rule);
        }

        if self.query.max_consequent_len > 1 && len > 2 && !movable.is_power_of_two() {
            self.split_further(simd, set, sink)?;
        }

        if self.batch.records.last().is_some_and(|rule| rule.start as usize == self.batch.start) {
            self.batch.start += len;
        }
        if self.batch.records.len() >= RULES_PER_BATCH { self.flush(0, sink) } else { Ok(()) }
    }

    /// Finds the current set's rules with two or more items in the consequent.
    #[inline(always)]
    fn split_further(&mut self, simd: impl Kernels, set: Set, sink: &mut dyn Sink<RuleRecord>) -> Result<()> {
        let mut outlook = Outlook { gains: [0; _], most: self.query.antecedent_count_bound(set.count) };
        for (gain, &subset) in outlook.gains.iter_mut().zip(self.walk.subsets(set.len)) {
            *gain = self.sets.layers[set.len - 1].counts[subset as usize].saturating_sub(set.count);
        }
        let mut split = Split { moved: 1, candidates: 0, consequent: 0, consequent_node: 0, antecedent_nodes: [0; _] };
        for position in set_bits(set.movable.into()) {
            split.candidates = outlook.narrow(simd, set.movable, position, set.count + outlook.gains[position]);
            if split.candidates != 0 {
                split.consequent = bit_of(simd, &self.sorted_ids[set.len], self.path[position]);
                split.consequent_node = self.path[position].node;
                for end in position + 1..=set.len {
                    split.antecedent_nodes[end] = self.walk.subsets(end)[position];
                }
                self.lengthen(simd, set, &outlook, &split, sink)?;
            }
        }
        Ok(())
    }

    /// Tries moving each candidate to the consequent of `split`. The recursion is at most as deep as
    /// a set is long, which is [`LONGEST_SET`].
    fn lengthen<K: Kernels>(
        &mut self,
        simd: K,
        set: Set,
        outlook: &Outlook,
        split: &Split,
        sink: &mut dyn Sink<RuleRecord>,
    ) -> Result<()> {
        simd.vectorize(
            #[inline(always)]
            || {
                let moved = split.moved + 1;
                let mut longer = Split { moved, antecedent_nodes: [0; _], ..*split };
                for position in set_bits(split.candidates.into()) {
                    self.work += SPLIT_CYCLES;
                    if self.work.is_multiple_of(4 * parallel::PAUSE_CYCLES) {
                        self.monitor.check()?;
                    }
                    let mut node = split.antecedent_nodes[position];
                    longer.antecedent_nodes[position + 1] = node;
                    for next in position + 1..set.len {
                        node = self.child(simd, next - moved, node, next)?;
                        longer.antecedent_nodes[next + 1] = node;
                    }
                    let antecedent_count = self.sets.layers[set.len - moved].counts[node as usize];
                    if !self.query.is_confident(set.count, antecedent_count) {
                        continue;
                    }
                    longer.candidates = outlook.narrow(simd, split.candidates, position, antecedent_count);
                    longer.consequent = split.consequent | bit_of(simd, &self.sorted_ids[set.len], self.path[position]);
                    longer.consequent_node = self.child(simd, split.moved, split.consequent_node, position)?;
                    if set.len - moved <= self.query.max_antecedent_len {
                        let consequent_count = self.sets.layers[moved].counts[longer.consequent_node as usize];
                        self.batch.records.push(set.rule(
                            self.batch.start,
                            longer.consequent,
                            antecedent_count,
                            consequent_count,
                        ));
                        self.apply_thresholds(self.batch.records.len() - 1);
                    }
                    if self.batch.records.len() >= RULES_PER_BATCH {
                        self.flush(set.len, sink)?;
                    }
                    if moved < self.query.max_consequent_len.min(set.len - 1) && longer.candidates != 0 {
                        self.lengthen(simd, set, outlook, &longer, sink)?;
                    }
                }
                Ok(())
            },
        )
    }

    /// The child of `node`, at `depth`, for the current set's item at `position`.
    #[inline(always)]
    fn child(&self, simd: impl Kernels, depth: usize, node: u32, position: usize) -> Result<u32> {
        match self.sets.child(simd, depth, node, self.path[position].key) {
            Some(child) => Ok(child),
            None => Err(Error::IncompleteItemsets),
        }
    }

    /// Drops the rules from `first` on that fail a threshold other than confidence.
    #[inline(always)]
    fn apply_thresholds(&mut self, first: usize) {
        if self.query.has_thresholds() {
            let basket_count = self.sets.layers[0].counts[0];
            self.batch
                .records
                .extract_if(first.., |rule| !self.query.admits(&rule.metrics(basket_count)))
                .for_each(drop);
        }
    }

    /// Passes the batch on. The `open_ids` ids of a set that is still being split stay.
    #[inline(never)]
    fn flush(&mut self, open_ids: usize, sink: &mut dyn Sink<RuleRecord>) -> Result<()> {
        let Batch { ids, start, records } = &mut self.batch;
        if !records.is_empty() {
            sink.accept(&ids[..*start + open_ids], records)?;
        }
        ids.copy_within(*start..*start + open_ids, 0);
        *start = 0;
        records.clear();
        Ok(())
    }
}

/// The bit that stands for `item` in the rules of a set.
#[inline(always)]
fn bit_of(simd: impl Kernels, sorted_ids: &[u32; LONGEST_SET], item: Item) -> u32 {
    simd.lanes_below(sorted_ids, item.id) as u32 + 1
}
