//! Mining straight into a trie, for callers that want rules and not the itemsets.

use super::emit::{CountOutput, Step};
use super::ranking::Ranking;
use super::search::{Order, Strategy, search};
use crate::db::{Baskets, NO_ID};
use crate::itemsets::{DepthSizes, NODE_BYTES, SetTrie};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Output, Position, Sink};
use crate::{Error, Result};

/// A search without perfect extensions cannot see an explosion coming. So past this many bytes the
/// sets are first counted, which can, and only then mined again.
const UNCOUNTED_BYTES: u64 = 1 << 28;

/// Sets and their counts, over *keys* that stand for their items.
pub(crate) struct KeyedSets {
    pub(crate) trie: SetTrie,
    /// By key: the item's id.
    pub(crate) ids: Vec<u32>,
}

impl KeyedSets {
    /// By id, below `id_bound`: its key, or [`NO_ID`] if it has none.
    pub(crate) fn keys(&self, id_bound: usize) -> Vec<u32> {
        let mut keys = vec![NO_ID; id_bound];
        self.ids.iter().zip(0..).for_each(|(&id, key)| keys[id as usize] = key);
        keys
    }
}

/// Finds the sets of at most `max_len` items that reach `min_count`. This takes a fraction of the
/// time and memory of collecting and then indexing them, since they are found in the trie's order.
pub(crate) fn all_sets(baskets: &Baskets, min_count: u64, max_len: usize, control: &Control) -> Result<KeyedSets> {
    let lengths = Lengths::up_to(max_len);
    let goal = Goal { min_count, target: Target::All, lengths };
    let control = control.for_intermediate_step();
    let modest = control.clone().memory_budget(control.budget().min(UNCOUNTED_BYTES));
    match mine_in_order(baskets, goal, &Monitor::start(&modest)?, None) {
        Err(Error::MemoryBudget { .. }) => {}
        outcome => return outcome,
    }
    let counting = control.clone().max_results(control.budget() / (2 * NODE_BYTES) as u64);
    let monitor = &Monitor::start(&counting)?;
    match search(baskets, goal, Strategy::Vertical, Order::Quickest, monitor, &CountOutput { monitor, lengths }) {
        Err(Error::ResultLimit { .. }) => Err(monitor.out_of_memory()),
        counted => counted.and_then(|()| mine_in_order(baskets, goal, &Monitor::start(&control)?, None)),
    }
}

/// Mines the sets that reach the goal's count and the monitor's final floor. Each task's steps first
/// go to a sink of `watcher`, which may raise that floor.
pub(super) fn mine_in_order(
    baskets: &Baskets,
    goal: Goal,
    monitor: &Monitor<'_>,
    watcher: Option<&dyn Output<Step>>,
) -> Result<KeyedSets> {
    let ranking = Ranking::new(baskets, |_, count| u64::from(count) >= goal.min_count, monitor);
    let collector = Collector::intermediate(monitor);
    let output = NodeOutput { keys: &ranking.columns, nodes: &collector, watcher };
    search(baskets, goal, Strategy::Vertical, Order::ByRank, monitor, &output)?;

    // Sets below the final minimum may lack subsets, which were searched for when it was higher.
    let (nodes, floor, mut sizes) = (collector.into_store(), monitor.floor(), DepthSizes::default());
    for batch in nodes.batches() {
        monitor.check()?;
        batch.iter().filter(|node| node.count >= floor).for_each(|node| sizes.add(node.depth as usize));
    }
    monitor.claim(nodes.len() as u128 * NODE_BYTES)?;
    let mut trie = SetTrie::with_room(baskets.total_weight(), &sizes);
    for batch in nodes.into_batches() {
        monitor.check()?;
        batch
            .iter()
            .filter(|node| node.count >= floor)
            .for_each(|node| trie.push(node.depth as usize, node.key, node.count));
    }
    trie.close();
    Ok(KeyedSets { trie, ids: ranking.candidates.iter().map(|candidate| candidate.item).collect() })
}

#[derive(Clone, Copy)]
struct Node {
    depth: u32,
    key: u32,
    count: u32,
}

/// In [`Order::ByRank`] each step that reports adds one item, so it is one node of the trie. These
/// are those steps, each with that item's id.
pub(super) fn node_steps<'a>(ids: &'a [u32], steps: &'a [Step]) -> impl Iterator<Item = (&'a Step, u32)> {
    steps.iter().filter(|step| step.count > 0 && step.required > 0).map(|step| (step, ids[step.start as usize]))
}

struct NodeOutput<'a> {
    /// By id.
    keys: &'a [u32],
    nodes: &'a dyn Output<Node>,
    watcher: Option<&'a dyn Output<Step>>,
}

struct NodeSink<'a> {
    keys: &'a [u32],
    nodes: Box<dyn Sink<Node> + 'a>,
    watcher: Option<Box<dyn Sink<Step> + 'a>>,
    batch: Vec<Node>,
}

impl Output<Step> for NodeOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        let watcher = self.watcher.map(|watcher| watcher.open(position));
        Box::new(NodeSink { keys: self.keys, nodes: self.nodes.open(position), watcher, batch: Vec::new() })
    }
}

impl Sink<Step> for NodeSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        self.watcher.as_mut().map_or(Ok(()), |watcher| watcher.accept(ids, steps))?;
        let node =
            |(step, id): (&Step, u32)| Node { depth: step.required, key: self.keys[id as usize], count: step.count };
        self.batch.clear();
        self.batch.extend(node_steps(ids, steps).map(node));
        if self.batch.is_empty() { Ok(()) } else { self.nodes.accept(&[], &self.batch) }
    }

    fn finish(&mut self) -> Result<()> {
        self.nodes.finish()
    }
}
