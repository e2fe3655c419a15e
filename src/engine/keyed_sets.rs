//! Mining straight into a trie, for callers that want rules and not the itemsets.

use std::sync::{Mutex, PoisonError};

use super::emit::{CountOutput, Step};
use super::ranking::Ranking;
use super::search::{Order, Strategy, search};
use crate::db::Baskets;
use crate::itemsets::{NODE_BYTES, SetTrie};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Leaders, Output, Position, Sink};
use crate::simd::grow;
use crate::{Error, Result, RuleMetrics};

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

/// When a search for the top rules has found enough sets to raise its minimum count.
#[derive(Clone, Copy)]
pub(crate) struct Enough<'a> {
    /// Either this many sets will do,
    pub(crate) sets: u64,
    /// or this many that are sure to give a rule.
    pub(crate) rules: u64,
    /// Judges the rule that predicts a set's most frequent item, given the set's length. That one
    /// is the likeliest to be confident, and its counts are at hand.
    pub(crate) is_rule: &'a (dyn Fn(u32, RuleMetrics) -> bool + Sync),
}

/// Finds the sets of at most `max_len` items that reach `min_count`. This takes a fraction of the
/// time and memory of collecting and then indexing them, since they are found in the trie's order.
pub(crate) fn all_sets(baskets: &Baskets, min_count: u64, max_len: usize, control: &Control) -> Result<KeyedSets> {
    let goal = Goal { min_count, target: Target::All, lengths: Lengths::up_to(max_len) };
    Ok(within_budget(baskets, goal, None, control)?.0)
}

/// Like [`all_sets`], but raises the minimum count as far as leaves `enough`, and tells how far.
pub(crate) fn leading_sets(
    baskets: &Baskets,
    goal: Goal,
    enough: Enough<'_>,
    control: &Control,
) -> Result<(KeyedSets, u64)> {
    within_budget(baskets, goal, Some(enough), control)
}

fn within_budget(
    baskets: &Baskets,
    goal: Goal,
    enough: Option<Enough<'_>>,
    control: &Control,
) -> Result<(KeyedSets, u64)> {
    let control = control.for_intermediate_step();
    let modest = control.clone().memory_budget(control.budget().min(UNCOUNTED_BYTES));
    let monitor = &Monitor::start(&modest)?;
    match mine_in_order(baskets, goal, enough, monitor) {
        Err(Error::MemoryBudget { .. }) => {}
        outcome => return outcome,
    }
    let goal = Goal { min_count: goal.min_count.max(monitor.floor().into()), ..goal };
    let counting = control.clone().max_results(control.budget() / NODE_BYTES as u64);
    let monitor = &Monitor::start(&counting)?;
    let output = CountOutput { monitor, lengths: goal.lengths };
    match search(baskets, goal, Strategy::Vertical, Order::Quickest, monitor, &output) {
        Err(Error::ResultLimit { .. }) => Err(monitor.out_of_memory()),
        counted => counted.and_then(|()| mine_in_order(baskets, goal, enough, &Monitor::start(&control)?)),
    }
}

fn mine_in_order(
    baskets: &Baskets,
    goal: Goal,
    enough: Option<Enough<'_>>,
    monitor: &Monitor<'_>,
) -> Result<(KeyedSets, u64)> {
    let ranking = Ranking::new(baskets, |_, count| u64::from(count) >= goal.min_count, monitor);
    let collector = Collector::intermediate(monitor);
    let race = enough.map(|enough| (enough, Mutex::new([enough.sets, enough.rules].map(Leaders::new))));
    let output = NodeOutput { baskets, keys: &ranking.columns, nodes: &collector, monitor, race };
    search(baskets, goal, Strategy::Vertical, Order::ByRank, monitor, &output)?;

    // Sets below the final minimum may lack subsets, which were searched for when it was higher.
    let (mut trie, floor) = (SetTrie::new(baskets.total_weight()), monitor.floor());
    for (index, node) in collector.into_store().into_records().enumerate() {
        if index % (1 << 20) == 0 {
            monitor.check()?;
        }
        if node.count >= floor {
            trie.push(node.depth as usize, node.key, node.count);
        }
    }
    trie.close();
    let ids = ranking.candidates.iter().map(|candidate| candidate.item).collect();
    Ok((KeyedSets { trie, ids }, goal.min_count.max(floor.into())))
}

#[derive(Clone, Copy)]
struct Node {
    depth: u32,
    key: u32,
    count: u32,
}

/// In [`Order::ByRank`] each step that reports adds one item, so it is one node of the trie.
struct NodeOutput<'a> {
    baskets: &'a Baskets,
    /// By id.
    keys: &'a [u32],
    nodes: &'a dyn Output<Node>,
    monitor: &'a Monitor<'a>,
    /// The leaders among the sets, and among those that give a rule.
    race: Option<(Enough<'a>, Mutex<[Leaders; 2]>)>,
}

struct NodeSink<'a> {
    output: &'a NodeOutput<'a>,
    nodes: Box<dyn Sink<Node> + 'a>,
    batch: Vec<Node>,
    /// By length, the count of the latest set; 0 where that is another task's.
    prefix_counts: Vec<u32>,
}

impl Output<Step> for NodeOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(NodeSink {
            output: self,
            nodes: self.nodes.open(position),
            batch: Vec::new(),
            prefix_counts: Vec::new(),
        })
    }
}

impl Sink<Step> for NodeSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        let NodeOutput { baskets, keys, monitor, ref race, .. } = *self.output;
        let sets = || {
            steps.iter().filter(|step| step.count > 0 && step.required > 0).map(|step| (step, ids[step.start as usize]))
        };
        if let Some((enough, leaders)) = race {
            let [all, sure] = &mut *leaders.lock().unwrap_or_else(PoisonError::into_inner);
            for (&Step { required: len, count, .. }, id) in sets() {
                grow(&mut self.prefix_counts, len as usize + 1);
                self.prefix_counts[len as usize] = count;
                let (antecedent_count, consequent_count) =
                    (self.prefix_counts[len as usize - 1], baskets.item_count(id));
                let metrics =
                    RuleMetrics { count, antecedent_count, consequent_count, basket_count: baskets.total_weight() };
                all.add(count, 1);
                sure.add(count, u128::from(antecedent_count > 0 && (enough.is_rule)(len, metrics)));
            }
            monitor.raise_floor(all.floor().max(sure.floor()).unwrap_or(0));
        }
        self.batch.clear();
        self.batch.extend(sets().map(|(step, id)| Node {
            depth: step.required,
            key: keys[id as usize],
            count: step.count,
        }));
        if self.batch.is_empty() { Ok(()) } else { self.nodes.accept(&[], &self.batch) }
    }

    fn finish(&mut self) -> Result<()> {
        self.nodes.finish()
    }
}
