//! Counting listed sets, or all their subsets, in a database.

use super::branch_counter::{BranchCounter, KeyedTree};
use super::emit::{SetOutput, Step, send_sets};
use super::keyed_sets::KeyedSets;
use super::parallel::{self, Status, Task};
use super::{Order, Strategy, search};
use crate::Result;
use crate::db::Baskets;
use crate::itemsets::{SetTrie, TrieWalk};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Output, Sink};
use crate::simd::{Kernels, dispatch};

/// Which sets to count for each listed one.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// The set itself. The trie then also has its prefixes.
    Listed,
    /// Its subsets of at most this many items.
    Subsets(usize),
}

/// Counts `sets`, whose rows are sets of `baskets`' ids. A set that never occurs has the count 0.
pub(crate) fn recount(baskets: &Baskets, sets: Baskets, scope: Scope, control: &Control) -> Result<KeyedSets> {
    let control = control.for_intermediate_step();
    let monitor = &Monitor::start(&control)?;
    let tree = KeyedTree::new(baskets, |id, _| sets.item_count(id) > 0, monitor)?;
    let mut counted = KeyedSets { trie: SetTrie::new(0), ids: tree.items.iter().map(|&(id, _)| id).collect() };
    let keyed = sets.renumber(&counted.keys(baskets.item_counts().len()), counted.ids.len(), monitor)?;

    let collector = Collector::new(monitor);
    let lengths = Lengths::up_to(if let Scope::Subsets(max_len) = scope { max_len } else { usize::MAX });
    let output = SetOutput { monitor, lengths, batches: &collector };
    match scope {
        Scope::Listed => send_sets(keyed.rows().map(|(keys, _)| (keys, 1)), &output as &dyn Output<Step>)?,
        // With the sets as baskets, their subsets are the sets that occur at all.
        Scope::Subsets(_) => search(
            &keyed,
            Goal { min_count: 1, target: Target::All, lengths },
            Strategy::Vertical,
            Order::Quickest,
            monitor,
            &output,
        )?,
    }
    counted.trie = SetTrie::of_sets(&collector.into_store(), counted.ids.len(), baskets.total_weight(), Some(monitor))?;

    let collector = Collector::intermediate(monitor);
    let walk = TrieWalk::new(&counted.trie, counted.trie.layers[0].children(0));
    parallel::run(
        Recount { tree: &tree, monitor, walk, counter: BranchCounter::new(&tree, 2), found: Vec::new() },
        &collector,
        monitor,
    )?;
    for batch in collector.into_store().into_batches() {
        monitor.check()?;
        for Found { depth, node, count } in batch {
            counted.trie.layers[depth as usize].counts[node as usize] = count;
        }
    }
    Ok(counted)
}

#[derive(Clone, Copy)]
struct Found {
    depth: u32,
    node: u32,
    count: u32,
}

/// Counts every node of a trie of keys.
struct Recount<'a> {
    tree: &'a KeyedTree,
    monitor: &'a Monitor<'a>,
    walk: TrieWalk<'a, false>,
    counter: BranchCounter<'a>,
    found: Vec<Found>,
}

impl Task for Recount<'_> {
    type Record = Found;

    fn advance(&mut self, sink: &mut dyn Sink<Found>) -> Result<Status> {
        self.found.clear();
        let status = dispatch!(self.monitor.tuning().simd, simd => self.count_sets(simd))?;
        if !self.found.is_empty() {
            sink.accept(&[], &self.found)?;
        }
        Ok(status)
    }

    fn split(&mut self) -> Option<Self> {
        Some(Self { walk: self.walk.split()?, counter: self.counter.sibling(), found: Vec::new(), ..*self })
    }
}

impl Recount<'_> {
    #[inline(always)]
    fn count_sets(&mut self, simd: impl Kernels) -> Result<Status> {
        let mut work = 0;
        while work < parallel::work_per_pause(self.monitor) {
            let Some(len) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.counter.moved_to(len);
            let key = self.walk.item(len - 1);
            let count = if len == 1 {
                self.tree.items[key as usize].1
            } else {
                work += self.counter.cover(simd, &self.walk, len - 1)?;
                self.counter.count(simd, len - 1, key)
            };
            self.found.push(Found { depth: len as u32, node: self.walk.node(len), count });
            work += 32 + self.counter.count_cost();
            self.walk.descend();
        }
        Ok(Status::Paused)
    }
}
