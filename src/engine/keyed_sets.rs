//! Mining straight into a trie, for callers that want rules and not the itemsets.

use super::emit::{CountOutput, Step};
use super::ranking::Ranking;
use super::search::{Order, Strategy, search};
use crate::db::Baskets;
use crate::itemsets::{NODE_BYTES, SetTrie};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Output, Position, Sink};
use crate::{Error, Result};

/// A search without perfect extensions cannot see an explosion coming. So past this many bytes the
/// sets are first counted, which can, and only then mined again.
const UNCOUNTED_BYTES: u64 = 1 << 27;

/// Sets and their counts, over *keys* that stand for their items.
pub(crate) struct KeyedSets {
    pub(crate) trie: SetTrie,
    /// By key: the item's id.
    pub(crate) ids: Vec<u32>,
}

impl KeyedSets {
    /// By id, below `id_bound`: its key, or `u32::MAX` if it has none.
    pub(crate) fn keys(&self, id_bound: usize) -> Vec<u32> {
        let mut keys = vec![u32::MAX; id_bound];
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
    match mine_in_order(baskets, goal, &control.clone().memory_budget(control.budget().min(UNCOUNTED_BYTES))) {
        Err(Error::MemoryBudget { .. }) => {}
        outcome => return outcome,
    }
    let counting = control.clone().max_results(control.budget() / NODE_BYTES as u64);
    let monitor = &Monitor::start(&counting)?;
    match search(baskets, goal, Strategy::Vertical, Order::Quickest, monitor, &CountOutput { monitor, lengths }) {
        Err(Error::ResultLimit { .. }) => Err(monitor.out_of_memory()),
        counted => counted.and_then(|()| mine_in_order(baskets, goal, &control)),
    }
}

fn mine_in_order(baskets: &Baskets, goal: Goal, control: &Control) -> Result<KeyedSets> {
    let monitor = &Monitor::start(control)?;
    let ranking = Ranking::new(baskets, |_, count| u64::from(count) >= goal.min_count, monitor);
    let collector = Collector::intermediate(monitor);
    let output = NodeOutput { keys: &ranking.columns, nodes: &collector };
    search(baskets, goal, Strategy::Vertical, Order::ByRank, monitor, &output)?;

    let mut trie = SetTrie::new(baskets.total_weight());
    for (index, node) in collector.into_store().into_records().enumerate() {
        if index % (1 << 20) == 0 {
            monitor.check()?;
        }
        trie.push(node.depth as usize, node.key, node.count);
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

/// In [`Order::ByRank`] each step that reports adds one item, so it is one node of the trie.
struct NodeOutput<'a> {
    /// By id.
    keys: &'a [u32],
    nodes: &'a dyn Output<Node>,
}

struct NodeSink<'a> {
    keys: &'a [u32],
    nodes: Box<dyn Sink<Node> + 'a>,
    batch: Vec<Node>,
}

impl Output<Step> for NodeOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(NodeSink { keys: self.keys, nodes: self.nodes.open(position), batch: Vec::new() })
    }
}

impl Sink<Step> for NodeSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        self.batch.clear();
        for step in steps.iter().filter(|step| step.count > 0 && step.required > 0) {
            let key = self.keys[ids[step.start as usize] as usize];
            self.batch.push(Node { depth: step.required, key, count: step.count });
        }
        if self.batch.is_empty() { Ok(()) } else { self.nodes.accept(&[], &self.batch) }
    }

    fn finish(&mut self) -> Result<()> {
        self.nodes.finish()
    }
}
