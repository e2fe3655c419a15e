//! Restoring the subsets that closed, maximal or filtered results leave out.

use std::hash::Hash;

use crate::db::Baskets;
use crate::engine::branch_counter::{BranchCounter, KeyedTree};
use crate::engine::emit::{Log, SetOutput, Step};
use crate::engine::parallel::{self, Status, Task};
use crate::engine::{Order, Strategy, search};
use crate::itemsets::{Itemsets, Provenance, SetTrie, SubsetWalk};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Sink};
use crate::simd::{Kernels, dispatch};
use crate::{Error, Result, TransactionDb};

impl<T: Hash + Eq> Itemsets<T> {
    /// These sets and all their subsets, counted in the database that they were mined from. The
    /// result is [complete](Self::is_complete), so it gives rules in any form.
    ///
    /// ```
    /// use arules::{Control, FpMax, FrequentItemsetMiner, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter(["abc", "abc", "a"].map(str::chars));
    /// let maximal = FpMax::new().mine(&db, Support::Count(2))?;
    /// let all = maximal.with_subsets(&db, Control::new())?;
    /// assert_eq!((maximal.len(), all.len(), all.count(&['a'])), (1, 7, Some(3)));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DatabaseMismatch`] if `db` disagrees with these sets' counts, and when a limit of
    /// `control` is hit. A set of k items has 2ᵏ subsets, so long ones exceed the memory budget.
    pub fn with_subsets(&self, db: &TransactionDb<T>, control: Control) -> Result<Self> {
        self.with_subsets_up_to(db, usize::MAX, &control)
    }

    pub(super) fn with_subsets_up_to(&self, db: &TransactionDb<T>, max_len: usize, control: &Control) -> Result<Self> {
        let baskets = db.whole_baskets()?;
        if db.len() != self.basket_count() {
            return Err(Error::DatabaseMismatch);
        }
        let monitor = &Monitor::start(control)?;
        let lengths = Lengths::up_to(max_len);

        // Labels are matched, not ids, so a database that was loaded again will do.
        let mut db_ids = vec![None; self.origin.labels().len()];
        let mut listed = vec![false; db.labels().len()];
        for ((label, db_id), _) in
            self.origin.labels().iter().zip(&mut db_ids).zip(self.items_used()).filter(|&(_, used)| used)
        {
            let id = db.origin().catalog.id(label).ok_or(Error::DatabaseMismatch)?;
            (*db_id, listed[id as usize]) = (Some(id), true);
        }
        let tree = KeyedTree::new(baskets, |id, _| listed[id as usize], monitor)?;
        let mut keys = vec![0; listed.len()];
        let mut sets = Baskets::default();
        for (&(id, _), key) in tree.items.iter().zip(0..) {
            keys[id as usize] = key;
            sets.add_item()?;
        }
        let mut set_keys = Vec::new();
        for set in self {
            set_keys.clear();
            set_keys.extend(set.ids.iter().filter_map(|&id| db_ids[id as usize]).map(|id| keys[id as usize]));
            sets.push(&set_keys, 1)?;
        }

        let subsets = all_subsets(&sets, lengths, control)?;
        let collector = Collector::new(monitor);
        let roots = subsets.layers[0].children(0);
        monitor.plan_steps(roots.len());
        let recount = Recount {
            tree: &tree,
            min_count: self.min_count(),
            monitor,
            walk: SubsetWalk::new(&subsets, roots),
            counter: BranchCounter::new(&tree, 2),
            log: Log::default(),
        };
        parallel::run(recount, &SetOutput { monitor, lengths, batches: &collector }, monitor)?;
        let provenance = Provenance { target: Target::All, complete: true, ..self.provenance };
        let complete = Self::new(db.origin().clone(), collector.into_store(), provenance);

        let index = complete.index(Some(monitor))?;
        for set in self.iter().filter(|set| set.len() <= max_len) {
            set_keys.clear();
            set_keys.extend(set.ids.iter().filter_map(|&id| db_ids[id as usize]));
            set_keys.sort_unstable();
            if index.count(&set_keys) != Some(set.count) {
                return Err(Error::DatabaseMismatch);
            }
        }
        monitor.finish();
        Ok(complete)
    }
}

/// The subsets of the given sets: with those as baskets, the sets that occur at least once.
fn all_subsets(sets: &Baskets, lengths: Lengths, control: &Control) -> Result<SetTrie> {
    let control = control.for_intermediate_step();
    let monitor = &Monitor::start(&control)?;
    let collector = Collector::new(monitor);
    let goal = Goal { min_count: 1, target: Target::All, lengths };
    search(
        sets,
        goal,
        Strategy::Vertical,
        Order::Quickest,
        monitor,
        &SetOutput { monitor, lengths, batches: &collector },
    )?;
    SetTrie::of_sets(&collector.into_store(), sets.item_counts().len(), 0, Some(monitor))
}

/// Counts every set of a trie of keys.
struct Recount<'a> {
    tree: &'a KeyedTree,
    min_count: u64,
    monitor: &'a Monitor<'a>,
    walk: SubsetWalk<'a>,
    counter: BranchCounter<'a>,
    log: Log,
}

impl Task for Recount<'_> {
    type Record = Step;

    fn advance(&mut self, sink: &mut dyn Sink<Step>) -> Result<Status> {
        let roots_left = self.walk.roots_left();
        let status = dispatch!(self.monitor.tuning().simd, simd => self.count_sets(simd))?;
        self.monitor.complete_steps(roots_left - self.walk.roots_left());
        self.log.flush(sink, std::iter::empty())?;
        Ok(status)
    }

    fn split(&mut self) -> Option<Self> {
        Some(Self { walk: self.walk.split()?, counter: self.counter.sibling(), log: Log::default(), ..*self })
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
            if u64::from(count) < self.min_count {
                return Err(Error::DatabaseMismatch);
            }
            for (position, id) in self.log.draft(len)[..len].iter_mut().enumerate() {
                *id = self.tree.items[self.walk.item(position) as usize].0;
            }
            self.log.commit(Step::default().child(len, 0, count));
            work += 32 * len + self.counter.count_cost();
            self.walk.descend();
        }
        Ok(Status::Paused)
    }
}
