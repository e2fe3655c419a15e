//! One pass of Apriori: join, prune, count.

use crate::Result;
use crate::branchless::grow;
use crate::engine::branch_counter::{BranchCounter, KeyedTree};
use crate::engine::emit::Step;
use crate::engine::parallel::{self, Status, Task};
use crate::interrupt::Interrupt;
use crate::itemsets::{Layer, NODE_BYTES, SetTrie, SubsetWalk};
use crate::query::{Lengths, Monitor};
use crate::results::{Collector, Sink};
use crate::simd::{Kernels, dispatch};

/// A frequent set of the new level: a set of the last one, and an item.
#[derive(Clone, Copy, Debug)]
struct Extension {
    parent: u32,
    key: u32,
    count: u32,
}

/// What is the same for every pass.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) min_count: u32,
    pub(super) last_level: usize,
    /// Whether a perfect extension, a set as frequent as its prefix, is left out of later joins. Its
    /// supersets need no counting then, but the levels no longer hold all frequent sets.
    pub(super) sets_aside: bool,
}

/// Adds the frequent sets that are one item longer than the longest in `levels`.
pub(super) fn add_level(
    levels: &mut SetTrie,
    tree: &KeyedTree,
    settings: Settings,
    monitor: &Monitor<'_>,
) -> Result<()> {
    let len = levels.layers.len() - 1;
    let collector = Collector::intermediate(monitor);
    let walk = SubsetWalk::new(levels, levels.layers[0].children(0));
    let pass =
        Pass { levels, settings, monitor, walk, counter: BranchCounter::new(tree, 3), scratch: Scratch::default() };
    parallel::run(pass, &collector, monitor)?;

    let extensions = collector.into_store();
    let mut layer = Layer::default();
    monitor.reserve(&mut layer.items, extensions.len())?;
    monitor.reserve(&mut layer.counts, extensions.len())?;
    let mut bounds = Vec::new();
    monitor.reserve(&mut bounds, levels.layers[len].items.len() + 1)?;
    for Extension { parent, key, count } in extensions.into_batches().flatten() {
        monitor.check_at(layer.items.len())?;
        bounds.resize(parent as usize + 1, layer.items.len() as u32);
        layer.items.push(key);
        layer.counts.push(count);
    }
    bounds.resize(levels.layers[len].items.len() + 1, layer.items.len() as u32);
    levels.layers[len].child_bounds = bounds;
    levels.layers.push(layer);
    Ok(())
}

struct Pass<'a> {
    levels: &'a SetTrie,
    settings: Settings,
    monitor: &'a Monitor<'a>,
    walk: SubsetWalk<'a>,
    counter: BranchCounter<'a>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    candidates: Vec<u32>,
    /// By key: the last `stamp` at which it extended the subset being checked.
    stamps: Vec<u64>,
    stamp: u64,
    found: Vec<Extension>,
}

impl Task for Pass<'_> {
    type Record = Extension;

    fn advance(&mut self, sink: &mut dyn Sink<Extension>) -> Result<Status> {
        let status = dispatch!(self.monitor.tuning().simd, simd => self.extend_sets(simd))?;
        if !self.scratch.found.is_empty() {
            sink.accept(&[], &self.scratch.found)?;
            self.scratch.found.clear();
        }
        Ok(status)
    }

    fn split(&mut self) -> Option<Self> {
        let walk = self.walk.split()?;
        Some(Self { walk, counter: self.counter.sibling(), scratch: Scratch::default(), ..*self })
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn extend_sets(&mut self, simd: impl Kernels) -> Result<Status> {
        let len = self.levels.layers.len() - 1;
        let mut work = 0;
        while work < parallel::work_per_pause(self.monitor) {
            let Some(depth) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.counter.moved_to(depth);
            work += 16 * depth;
            let parent = self.walk.node(depth);
            if depth < len {
                // A join takes two sets with the same prefix.
                if self.levels.has_descendants(depth, parent, len, 2) {
                    self.walk.descend();
                }
                continue;
            }

            if self.levels.layers[len].counts[parent as usize] == self.set_aside_count(len) {
                continue;
            }
            let first_found = self.scratch.found.len();
            if len == 1 {
                // Every pair is a candidate, so they are all counted in one sweep.
                let (counts, set_aside) = (&self.levels.layers[1].counts, self.set_aside_count(1));
                let pairs = self
                    .counter
                    .pairs(simd, parent, self.settings.min_count)
                    .filter(|&(key, _)| counts[key as usize] != set_aside);
                self.scratch.found.extend(pairs.map(|(key, count)| Extension { parent, key, count }));
                work += self.counter.gather_cost();
            } else {
                work += self.join_and_prune(len);
                if !self.scratch.candidates.is_empty() {
                    work += self.counter.cover(simd, &self.walk, len)?;
                    work += self.scratch.candidates.len() * self.counter.count_cost();
                }
                for &key in &self.scratch.candidates {
                    let count = self.counter.count(simd, len, key);
                    if count >= self.settings.min_count {
                        self.scratch.found.push(Extension { parent, key, count });
                    }
                }
            }
            self.foresee_blowup(len, first_found)?;
        }
        Ok(Status::Paused)
    }

    /// The count by which the current set and its siblings are set aside; 0 if none are.
    #[inline(always)]
    fn set_aside_count(&self, len: usize) -> u32 {
        if self.settings.sets_aside { self.levels.layers[len - 1].counts[self.walk.node(len - 1) as usize] } else { 0 }
    }

    /// Lists the items that extend the current set to a candidate: the last items of its later
    /// siblings, if they also extend each of its other subsets. Gives the work done.
    #[inline(always)]
    fn join_and_prune(&mut self, len: usize) -> usize {
        let (parents, level) = (&self.levels.layers[len - 1], &self.levels.layers[len]);
        let set_aside = self.set_aside_count(len);
        let Scratch { candidates, stamps, stamp, .. } = &mut self.scratch;
        let later_siblings = self.walk.node(len) as usize + 1..parents.children(self.walk.node(len - 1)).end as usize;
        candidates.clear();
        let siblings = level.items[later_siblings.clone()].iter().zip(&level.counts[later_siblings]);
        candidates.extend(siblings.filter(|&(_, &count)| count != set_aside).map(|(&key, _)| key));
        grow(stamps, self.levels.layers[1].items.len());
        let mut work = 0;
        for &subset in &self.walk.subsets(len)[..len - 1] {
            if candidates.is_empty() {
                break;
            }
            let extensions = parents.children(subset);
            work += extensions.len() + candidates.len();
            *stamp += 1;
            for &key in &level.items[extensions.start as usize..extensions.end as usize] {
                stamps[key as usize] = *stamp;
            }
            let mut kept = 0;
            for index in 0..candidates.len() {
                let key = candidates[index];
                candidates[kept] = key;
                kept += usize::from(stamps[key as usize] == *stamp);
            }
            candidates.truncate(kept);
        }
        work
    }

    /// If some items extend the current set without lowering its count, so does every subset of
    /// them. Fails at once if those sets alone would break the budget, levels before they are reached.
    #[inline(always)]
    fn foresee_blowup(&self, len: usize, first_found: usize) -> Result<()> {
        let found = &self.scratch.found[first_found..];
        // Sets that are set aside take no memory, but 2⁶⁴ of them can be neither listed nor counted.
        let harmless = if self.settings.sets_aside { 64 } else { 16 };
        if found.len() <= harmless {
            return Ok(());
        }
        let count = self.levels.layers[len].counts[self.walk.node(len) as usize];
        let perfect = found.iter().filter(|extension| extension.count == count).count();
        if perfect <= harmless {
            return Ok(());
        }
        let (sets, _) = Step::default().child(len, perfect, count).size(Lengths::up_to(self.settings.last_level));
        self.monitor.foresee(0, sets * NODE_BYTES)
    }
}
