//! Apriori.

mod next_level;

use super::{FrequentItemsetMiner, MiningJob};
use crate::Result;
use crate::engine::branch_counter::KeyedTree;
use crate::itemsets::{Layer, SetTrie, SubsetWalk};
use crate::query::Target;
use crate::simd::{Kernels, dispatch};
use next_level::add_level;

/// Apriori (Agrawal and Srikant, 1994): finds the sets level by level. It joins the frequent sets
/// of one length into candidates one item longer, prunes those with an infrequent subset, and counts
/// the rest, here against an FP-tree.
///
/// It keeps every frequent set, at 12 bytes each, even when it streams or counts, and finds closed
/// and maximal sets by filtering them. That memory counts against the
/// [budget](crate::Control::memory_budget). With long patterns, use another miner.
///
/// ```
/// use arules::{Apriori, FrequentItemsetMiner, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter(["abc", "abc", "ad"].map(str::chars));
/// assert_eq!(Apriori::new().mine(&db, Support::Count(2))?.len(), 7);
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Apriori {}

impl Apriori {
    /// Creates the miner.
    pub const fn new() -> Self {
        Self {}
    }
}

impl FrequentItemsetMiner for Apriori {
    fn name(&self) -> &'static str {
        "apriori"
    }

    fn search(&self, job: &mut MiningJob<'_>) -> Result<()> {
        let (goal, monitor) = (job.goal, job.monitor);
        let tree = KeyedTree::new(job.baskets, |_, count| u64::from(count) >= goal.min_count, monitor)?;
        let mut levels = SetTrie::new(job.baskets.total_weight());
        levels.layers[0].child_bounds = vec![0, tree.items.len() as u32];
        levels.layers.push(Layer {
            items: (0..tree.items.len() as u32).collect(),
            counts: tree.items.iter().map(|&(_, count)| count).collect(),
            child_bounds: Vec::new(),
        });

        // Whether a set is closed or maximal shows only in the level above it.
        let last_level = goal.lengths.max.saturating_add(u32::from(goal.target != Target::All)) as usize;
        for len in 1..=goal.lengths.max as usize {
            if levels.layers[len].items.is_empty() {
                break;
            }
            monitor.plan_steps(1);
            if goal.target == Target::All {
                report_level(job, &tree, &levels, len, |_| true)?;
            }
            if len < last_level {
                add_level(&mut levels, &tree, goal.min_count as u32, last_level, monitor)?;
            }
            if goal.target != Target::All {
                let subsumed = dispatch!(monitor.tuning().simd, simd => subsumed(simd, job, &levels, len))?;
                report_level(job, &tree, &levels, len, |node| !subsumed[node])?;
            }
            monitor.complete_steps(1);
        }
        Ok(())
    }
}

fn report_level(
    job: &mut MiningJob<'_>,
    tree: &KeyedTree,
    levels: &SetTrie,
    len: usize,
    wanted: impl Fn(usize) -> bool,
) -> Result<()> {
    let mut ids = Vec::new();
    levels.for_each_set(len, |node, keys| {
        if !wanted(node) {
            return Ok(());
        }
        ids.clear();
        ids.extend(keys.iter().map(|&key| tree.items[key as usize].0));
        job.report_unchecked(&ids, levels.layers[len].counts[node])
    })
}

/// For each set of `len` items, whether a set of one more item keeps it from being closed or maximal.
#[inline(always)]
fn subsumed(simd: impl Kernels, job: &MiningJob<'_>, levels: &SetTrie, len: usize) -> Result<Vec<bool>> {
    let counts = &levels.layers[len].counts;
    let mut subsumed = vec![false; counts.len()];
    let mut walk = SubsetWalk::new(levels, levels.layers[0].children(0));
    while let Some(depth) = walk.next(simd)? {
        let node = walk.node(depth);
        if node % (1 << 14) == 0 {
            job.check()?;
        }
        if depth > len {
            let count = levels.layers[depth].counts[node as usize];
            for &subset in walk.subsets(depth) {
                subsumed[subset as usize] |= job.goal.target == Target::Maximal || counts[subset as usize] == count;
            }
        } else if levels.has_descendants(depth, node, len + 1, 1) {
            walk.descend();
        }
    }
    Ok(subsumed)
}
