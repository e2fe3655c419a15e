//! Mining straight into a trie, for callers that want rules and not the itemsets.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::emit::{CountOutput, Step};
use super::ranking::Ranking;
use super::search::{Order, Strategy, search};
use crate::db::Baskets;
use crate::itemsets::{DepthSizes, NODE_BYTES, SetTrie};
use crate::numbering::Key;
use crate::query::{Goal, Lengths, Target};
use crate::results::Collector;
use crate::run::parallel::lock;
use crate::run::{Flow, Held, Output, Position, Run, Sink};

/// A search without perfect extensions cannot see an explosion coming. So at this many sets, all are
/// counted by one that can.
const UNCOUNTED_SETS: usize = 1 << 24;

/// Sets and their counts, over *keys* that stand for their items.
pub(crate) struct KeyedSets {
    pub(crate) trie: SetTrie,
    /// By key: the item's id.
    pub(crate) ids: Vec<u32>,
}

/// By id, below `id_bound`: its place in `ids`, or [`Key::NONE`].
pub(crate) fn keys_of(ids: &[u32], id_bound: usize) -> Vec<Key> {
    let mut keys = vec![Key::NONE; id_bound];
    ids.iter().zip(0..).for_each(|(&id, key)| keys[id as usize] = Key(key));
    keys
}

/// Finds the sets of at most `max_len` items that reach `min_count`. This takes a fraction of the
/// time and memory of collecting and then indexing them, since they are found in the trie's order.
///
/// The steps also go to any `watcher`, and only the sets that reach its final floor are kept.
pub(crate) fn all_sets<'a>(
    baskets: &Baskets,
    min_count: u64,
    max_len: usize,
    watcher: Option<&dyn Output<Step>>,
    run: &'a Run,
) -> Flow<Held<'a, KeyedSets>> {
    let goal = Goal { min_count, target: Target::All, lengths: Lengths::up_to(max_len) };
    // The order in which the search takes the items.
    let ranking = Ranking::new(baskets, |_, count| u64::from(count) >= min_count, run);
    let ids: Vec<u32> = ranking.candidates.iter().map(|candidate| candidate.item).collect();
    let keys = &keys_of(&ids, baskets.item_counts().len());
    let (nodes, found) = (Collector::intermediate(run), AtomicUsize::new(0));
    let output = NodeOutput { baskets, goal, run, keys, nodes: &nodes, found, watcher };
    search(baskets, goal, Strategy::Vertical, Order::ByRank, run, &output)?;

    // Sets below the final floor may lack subsets, which were searched for when it was higher.
    let (floor, (nodes, _collected), mut sizes) =
        (output.floor(), nodes.into_store().into_parts(), DepthSizes::default());
    for batch in nodes.batches() {
        run.check()?;
        batch.iter().filter(|node| node.count >= floor).for_each(|node| sizes.add(node.depth as usize));
    }
    let mut trie = run.ledger.lease(sizes.bytes())?.hold(SetTrie::with_room(baskets.total_weight(), &sizes));
    for batch in nodes.into_batches() {
        run.check()?;
        let kept = batch.iter().filter(|node| node.count >= floor);
        kept.for_each(|node| trie.push(node.depth as usize, node.key, node.count));
    }
    trie.close();
    Ok(trie.map(|trie| KeyedSets { trie, ids }))
}

#[derive(Clone, Copy)]
struct TrieNode {
    depth: u32,
    key: Key,
    count: u32,
}

/// In [`Order::ByRank`] each step that reports adds one item, so it is one node of the trie. These
/// are those steps, each with that item's id.
pub(crate) fn node_steps<'a>(ids: &'a [u32], steps: &'a [Step]) -> impl Iterator<Item = (&'a Step, u32)> {
    steps.iter().filter(|step| step.count > 0 && step.required > 0).map(|step| (step, ids[step.start as usize]))
}

struct NodeOutput<'a> {
    baskets: &'a Baskets,
    goal: Goal,
    run: &'a Run,
    /// By id.
    keys: &'a [Key],
    nodes: &'a dyn Output<TrieNode>,
    found: AtomicUsize,
    watcher: Option<&'a dyn Output<Step>>,
}

impl NodeOutput<'_> {
    /// Fails if the sets that are still to come cannot fit, once as found and once in the trie.
    fn foresee_all(&self) -> Flow {
        let (goal, total) =
            (Goal { min_count: self.goal.min_count.max(self.floor().into()), ..self.goal }, Mutex::new(0));
        let add = |sets: u128| {
            let total = &mut *lock(&total);
            *total += sets;
            self.run.ledger.foresee((2 * *total).saturating_sub(self.found.load(Relaxed) as u128) * NODE_BYTES)
        };
        let output = CountOutput { lengths: goal.lengths, add: &add };
        search(self.baskets, goal, Strategy::Vertical, Order::Quickest, self.run, &output)
    }
}

impl Output<Step> for NodeOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        let watcher = self.watcher.map(|watcher| watcher.open(position));
        Box::new(NodeSink { output: self, nodes: self.nodes.open(position), watcher, batch: Vec::new() })
    }

    fn floor(&self) -> u32 {
        self.watcher.map_or(0, Output::floor)
    }
}

struct NodeSink<'a> {
    output: &'a NodeOutput<'a>,
    nodes: Box<dyn Sink<TrieNode> + 'a>,
    watcher: Option<Box<dyn Sink<Step> + 'a>>,
    batch: Vec<TrieNode>,
}

impl Sink<Step> for NodeSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Flow {
        self.watcher.as_mut().map_or(Ok(()), |watcher| watcher.accept(ids, steps))?;
        let keys = self.output.keys;
        let node =
            |(step, id): (&Step, u32)| TrieNode { depth: step.required, key: keys[id as usize], count: step.count };
        self.batch.clear();
        self.batch.extend(node_steps(ids, steps).map(node));
        let before = self.output.found.fetch_add(self.batch.len(), Relaxed);
        if !self.batch.is_empty() {
            self.nodes.accept(&[], &self.batch)?;
        }
        if (before..before + self.batch.len()).contains(&UNCOUNTED_SETS) { self.output.foresee_all() } else { Ok(()) }
    }

    fn finish(&mut self) -> Flow {
        self.nodes.finish()
    }
}
