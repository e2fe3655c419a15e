//! One pass of Apriori: join, prune, count.

use crate::branchless::grow;
use crate::engine::branch_counter::{BranchCounter, KeyedTree};
use crate::engine::emit::Step;
use crate::itemsets::{NODE_BYTES, SetTrie, SubsetWalk};
use crate::numbering::Key;
use crate::query::Lengths;
use crate::results::Collector;
use crate::run::parallel::{self, Status, Task};
use crate::run::{Flow, Lease, Run, Sink};
use crate::simd::{Kernels, dispatch};

/// A frequent set of the new level: a set of the last one, and an item.
#[derive(Clone, Copy, Debug)]
struct Extension {
    parent: u32,
    key: Key,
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

/// Adds the frequent sets that are one item longer than the longest in `levels`, which are on `lease`.
pub(super) fn add_level(
    levels: &mut SetTrie,
    tree: &KeyedTree,
    settings: Settings,
    lease: &Lease<'_>,
    run: &Run,
) -> Flow {
    let collector = Collector::intermediate(run);
    let walk = SubsetWalk::new(levels, levels.layers[0].children(0));
    let pass = Pass { levels, settings, run, walk, counter: BranchCounter::new(tree, 3), scratch: Scratch::default() };
    parallel::complete(pass, &collector, run)?;

    let (extensions, _collected) = collector.into_store().into_parts();
    let (len, extensions) = (extensions.len(), extensions.into_batches().flatten());
    levels.push_layer(extensions.map(|Extension { parent, key, count }| (parent, key, count)), len, lease, run)
}

struct Pass<'a> {
    levels: &'a SetTrie,
    settings: Settings,
    run: &'a Run,
    walk: SubsetWalk<'a>,
    counter: BranchCounter<'a>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    candidates: Vec<Key>,
    /// By key: the last `stamp` at which it extended the subset being checked.
    stamps: Vec<u64>,
    stamp: u64,
    found: Vec<Extension>,
}

impl Task for Pass<'_> {
    type Record = Extension;

    fn advance(&mut self, _floor: u32, sink: &mut dyn Sink<Extension>) -> Flow<Status> {
        let status = dispatch!(self.run.tuning().simd, simd => self.extend_sets(simd))?;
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
    fn extend_sets(&mut self, simd: impl Kernels) -> Flow<Status> {
        let len = self.levels.layers.len() - 1;
        let mut work = 0;
        while work < parallel::work_per_pause(self.run) {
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
                    .pairs(simd, self.walk.item(0), self.settings.min_count)
                    .filter(|&(key, _)| counts[key.index()] != set_aside);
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
                stamps[key.index()] = *stamp;
            }
            let mut kept = 0;
            for index in 0..candidates.len() {
                let key = candidates[index];
                candidates[kept] = key;
                kept += usize::from(stamps[key.index()] == *stamp);
            }
            candidates.truncate(kept);
        }
        work
    }

    /// If some items extend the current set without lowering its count, so does every subset of
    /// them. Fails at once if those sets alone would break the budget, levels before they are reached.
    #[inline(always)]
    fn foresee_blowup(&self, len: usize, first_found: usize) -> Flow {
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
        if self.settings.sets_aside && sets < 1 << 64 { Ok(()) } else { self.run.ledger.foresee(sets * NODE_BYTES) }
    }
}
