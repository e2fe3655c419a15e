//! Counting listed sets, or all their subsets, in a database.

use super::branch_counter::{BranchCounter, KeyedTree};
use super::emit::{SetOutput, send_sets};
use super::keyed_sets::{KeyedSets, keys_of};
use super::{Order, Strategy, search};
use crate::db::{Baskets, check_entries};
use crate::itemsets::{SetRecord, SetTrie, TrieWalk};
use crate::query::{Goal, Lengths, Target};
use crate::results::{Collector, Store};
use crate::run::parallel::{self, Status, Task};
use crate::run::{Flow, Held, Lease, Run, Sink};
use crate::simd::{Kernels, dispatch};

/// Which sets to count for each listed one.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// The set itself. The trie then also has its prefixes.
    Listed,
    /// Its subsets of at most this many items.
    Subsets(usize),
}

/// What a search takes for each entry and each row of its baskets: the rows, their lists and a projection.
const SEARCH_BYTES_PER_CELL: u128 = 24;

/// Sets of a database's ids, waiting to be counted in it.
pub(crate) struct ListedSets<'a> {
    ids: Vec<u32>,
    ends: Vec<u32>,
    lease: Lease<'a>,
    run: &'a Run,
}

impl<'a> ListedSets<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        Self { ids: Vec::new(), ends: Vec::new(), lease: run.ledger.open(), run }
    }

    /// Adds a set of distinct ids, unless it is empty.
    #[inline]
    pub(crate) fn push(&mut self, ids: impl Iterator<Item = u32>) -> Flow {
        let start = self.ids.len();
        self.lease.reserve(&mut self.ids, ids.size_hint().1.unwrap_or(0))?;
        self.lease.reserve(&mut self.ends, 1)?;
        self.ids.extend(ids);
        self.ends.extend((self.ids.len() > start).then_some(self.ids.len() as u32));
        Ok(check_entries(self.ids.len())?)
    }

    /// A set that never occurs in `baskets` has the count 0.
    pub(crate) fn count_in(self, baskets: &Baskets, scope: Scope) -> Flow<Held<'a, KeyedSets>> {
        let Self { ids, ends, lease, run } = self;
        let sets = Baskets::of_sets(ids, ends, baskets.item_counts().len());
        let tree = KeyedTree::new(baskets, |id, _| sets.item_count(id) > 0, run)?;
        let mut counted = KeyedSets { trie: SetTrie::new(0), ids: tree.items.iter().map(|&(id, _)| id).collect() };
        let keys = keys_of(&counted.ids, baskets.item_counts().len());
        let keyed = lease.hold(sets.renumber(|id| keys[id as usize].0, counted.ids.len(), run)?);
        let (wanted, has_prefixes) =
            (run.phase(0.4, || in_scope(keyed, scope, run))?, matches!(scope, Scope::Subsets(_)));
        let lease;
        (counted.trie, lease) =
            SetTrie::of_sets(&wanted, counted.ids.len(), has_prefixes, baskets.total_weight(), run)?.into_parts();
        drop(wanted);

        let collector = Collector::intermediate(run);
        let walk = TrieWalk::new(&counted.trie, counted.trie.layers[0].children(0));
        let recount = Recount { tree: &tree, run, walk, counter: BranchCounter::new(&tree, 2), found: Vec::new() };
        parallel::complete(recount, &collector, run)?;
        for batch in collector.into_store().batches() {
            run.check()?;
            for &Found { depth, node, count } in batch {
                counted.trie.layers[depth as usize].counts[node as usize] = count;
            }
        }
        Ok(lease.hold(counted))
    }
}

/// The sets to count for the `listed` ones, each with its items ascending.
fn in_scope<'a>(listed: Held<'_, Baskets>, scope: Scope, run: &'a Run) -> Flow<Held<'a, Store<SetRecord>>> {
    let collector = Collector::intermediate(run);
    let lengths = Lengths::up_to(if let Scope::Subsets(max_len) = scope { max_len } else { usize::MAX });
    let output = SetOutput { run, lengths, batches: &collector };
    if let Scope::Listed = scope {
        send_sets(listed.rows().map(|(keys, _)| (keys, 1)), &output)?;
    } else {
        // With the sets as baskets, their subsets are the sets that occur at all.
        let _search = run.ledger.lease((listed.entry_count() + listed.row_count()) as u128 * SEARCH_BYTES_PER_CELL)?;
        let goal = Goal { min_count: 1, target: Target::All, lengths };
        search(&listed, goal, Strategy::Vertical, Order::Quickest, run, &output)?;
    }
    Ok(collector.into_store())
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
    run: &'a Run,
    walk: TrieWalk<'a, false>,
    counter: BranchCounter<'a>,
    found: Vec<Found>,
}

impl Task for Recount<'_> {
    type Record = Found;

    fn advance(&mut self, _floor: u32, sink: &mut dyn Sink<Found>) -> Flow<Status> {
        self.found.clear();
        let status = dispatch!(self.run.tuning().simd, simd => self.count_sets(simd))?;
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
    fn count_sets(&mut self, simd: impl Kernels) -> Flow<Status> {
        let mut work = 0;
        while work < parallel::work_per_pause(self.run) {
            let Some(len) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.counter.moved_to(len);
            let key = self.walk.item(len - 1);
            let count = if len == 1 {
                self.tree.items[key.index()].1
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
