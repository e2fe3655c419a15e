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

/// Sends the rules of all sets in `sets`, whose ids are below `id_bound`, to `output`.
pub(super) fn generate(
    sets: &SetTrie,
    id_bound: usize,
    query: &RuleQuery,
    monitor: &Monitor<'_>,
    output: &dyn Output<RuleRecord>,
) -> Result<()> {
    let roots = sets.layers[0].children(0);
    let mut singles = vec![Single::default(); id_bound];
    for node in roots.clone() {
        let layer = &sets.layers[1];
        singles[layer.items[node as usize] as usize] = Single { node, count: layer.counts[node as usize] };
    }
    monitor.plan_steps(roots.len());
    let walk = SubsetWalk::new(sets, roots);
    parallel::run(
        Generator { sets, singles: &singles, query, monitor, walk, batch: Batch::default(), work: 0 },
        output,
        monitor,
    )
}

/// The set of one item.
#[derive(Clone, Copy, Default)]
struct Single {
    node: u32,
    count: u32,
}

#[derive(Default)]
struct Batch {
    ids: Vec<u32>,
    /// Where the current set's ids are; they are kept only if it gives a rule.
    start: usize,
    records: Vec<RuleRecord>,
    len: usize,
}

struct Generator<'a> {
    sets: &'a SetTrie,
    singles: &'a [Single],
    query: &'a RuleQuery,
    monitor: &'a Monitor<'a>,
    walk: SubsetWalk<'a>,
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

/// A confident split of the current set.
struct Split {
    consequent: u32,
    consequent_node: u32,
    /// For each `end` beyond the consequent's last position, the node of the antecedent's items
    /// before `end`.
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
        Some(Self { walk: self.walk.split()?, batch: Batch::default(), ..*self })
    }
}

impl Generator<'_> {
    #[inline(always)]
    fn visit_sets(&mut self, simd: impl Kernels, sink: &mut dyn Sink<RuleRecord>) -> Result<Status> {
        let pause = self.work + parallel::work_per_pause(self.monitor);
        let max_len = self.query.max_len();
        while self.work < pause {
            let Some(len) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.work += len * SPLIT_CYCLES;
            let count = self.sets.layers[len].counts[self.walk.node(len) as usize];
            if count == 0 {
                return Err(Error::IncompleteItemsets);
            }
            if len >= 2 {
                self.split_set(simd, len, count, sink)?;
            }
            if len < max_len {
                self.walk.descend();
            }
        }
        self.work = 0;
        Ok(Status::Paused)
    }

    #[inline(always)]
    fn split_set(&mut self, simd: impl Kernels, len: usize, count: u32, sink: &mut dyn Sink<RuleRecord>) -> Result<()> {
        grow(&mut self.batch.ids, self.batch.start + len);
        grow(&mut self.batch.records, self.batch.len + len);
        let mut set = Set { len, count, movable: 0 };
        let subset_counts = &self.sets.layers[len - 1].counts;
        for position in 0..len {
            let item = self.walk.item(position);
            self.batch.ids[self.batch.start + position] = item;
            let antecedent_count = subset_counts[self.walk.subsets(len)[position] as usize];
            let confident = self.offer(set, 1 << position, antecedent_count, self.singles[item as usize].count);
            set.movable |= u32::from(confident) << position;
        }

        if self.query.max_consequent_len > 1 && len > 2 {
            let mut split = Split { consequent: 0, consequent_node: 0, antecedent_nodes: [0; LONGEST_SET + 1] };
            for position in set_bits(set.movable.into()).take_while(|&position| set.movable >> position > 1) {
                split.consequent = 1 << position;
                split.consequent_node = self.singles[self.walk.item(position) as usize].node;
                for end in position + 1..=len {
                    split.antecedent_nodes[end] = self.walk.subsets(end)[position];
                }
                self.lengthen(simd, set, &split, sink)?;
            }
        }

        if self.batch.records[..self.batch.len].last().is_some_and(|rule| rule.start as usize == self.batch.start) {
            self.batch.start += len;
        }
        if self.batch.len >= RULES_PER_BATCH { self.flush(0, sink) } else { Ok(()) }
    }

    /// Tries moving each later item to the consequent of `split`. The recursion is at most as deep
    /// as a set is long, which is [`LONGEST_SET`].
    fn lengthen<K: Kernels>(
        &mut self,
        simd: K,
        set: Set,
        split: &Split,
        sink: &mut dyn Sink<RuleRecord>,
    ) -> Result<()> {
        simd.vectorize(
            #[inline(always)]
            || {
                let moved = split.consequent.count_ones() as usize + 1;
                let later = set.movable & u32::MAX.unbounded_shl(split.consequent.ilog2() + 1);
                let mut longer = Split { consequent: 0, consequent_node: 0, antecedent_nodes: [0; LONGEST_SET + 1] };
                for position in set_bits(later.into()) {
                    self.work += SPLIT_CYCLES;
                    if self.work % (parallel::PAUSE_CYCLES * 4) == 0 {
                        self.monitor.check()?;
                    }
                    let mut node = split.antecedent_nodes[position];
                    longer.antecedent_nodes[position + 1] = node;
                    for next in position + 1..set.len {
                        node = self.child(simd, next - moved, node, next)?;
                        longer.antecedent_nodes[next + 1] = node;
                    }
                    let antecedent_count = self.sets.layers[set.len - moved].counts[node as usize];
                    if !self.is_confident(set, antecedent_count) {
                        continue;
                    }
                    longer.consequent = split.consequent | 1 << position;
                    longer.consequent_node = self.child(simd, moved - 1, split.consequent_node, position)?;
                    let consequent_count = self.sets.layers[moved].counts[longer.consequent_node as usize];
                    grow(&mut self.batch.records, self.batch.len + 1);
                    self.offer(set, longer.consequent, antecedent_count, consequent_count);
                    if self.batch.len >= RULES_PER_BATCH {
                        self.flush(set.len, sink)?;
                    }
                    if moved < self.query.max_consequent_len.min(set.len - 1) && later >> position > 1 {
                        self.lengthen(simd, set, &longer, sink)?;
                    }
                }
                Ok(())
            },
        )
    }

    /// The child of `node`, at `depth`, for the current set's item at `position`.
    #[inline(always)]
    fn child(&self, simd: impl Kernels, depth: usize, node: u32, position: usize) -> Result<u32> {
        match self.sets.child(simd, depth, node, self.walk.item(position)) {
            Some(child) => Ok(child),
            None => Err(Error::IncompleteItemsets),
        }
    }

    #[inline(always)]
    fn is_confident(&self, set: Set, antecedent_count: u32) -> bool {
        f64::from(set.count) / f64::from(antecedent_count) >= self.query.min_confidence
    }

    /// Keeps a rule if the query wants it, and tells whether it is confident.
    #[inline(always)]
    fn offer(&mut self, set: Set, consequent: u32, antecedent_count: u32, consequent_count: u32) -> bool {
        let antecedent = u32::MAX >> (32 - set.len) & !consequent;
        let rule = RuleRecord {
            start: self.batch.start as u32,
            antecedent,
            consequent,
            count: set.count,
            // Only a faulty miner makes a subset rarer than its set; metrics rely on it not being.
            antecedent_count: antecedent_count.max(set.count),
            consequent_count: consequent_count.max(set.count),
        };
        let confident = self.is_confident(set, antecedent_count);
        let short = antecedent.count_ones() as usize <= self.query.max_antecedent_len;
        self.batch.records[self.batch.len] = rule;
        self.batch.len +=
            usize::from(confident & short & self.query.admits(&rule.metrics(self.sets.layers[0].counts[0])));
        confident
    }

    /// Passes the batch on. The `open_ids` ids of a set that is still being split stay.
    #[inline(never)]
    fn flush(&mut self, open_ids: usize, sink: &mut dyn Sink<RuleRecord>) -> Result<()> {
        let Batch { ids, start, records, len } = &mut self.batch;
        if *len > 0 {
            sink.accept(&ids[..*start + open_ids], &records[..*len])?;
        }
        ids.copy_within(*start..*start + open_ids, 0);
        (*start, *len) = (0, 0);
        Ok(())
    }
}
