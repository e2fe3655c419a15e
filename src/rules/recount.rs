//! Counting the subsets that a result leaves out.

use std::hash::Hash;

use super::counts::Counts;
use crate::engine::Scope;
use crate::engine::emit::{SetOutput, SetSender};
use crate::itemsets::{Itemset, Itemsets, Provenance, Trail};
use crate::query::{Control, Lengths, Target};
use crate::results::Collector;
use crate::run::{Flow, Run};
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
    /// assert_eq!((maximal.len(), all.len(), all.count(['a'])), (1, 7, Some(3)));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DatabaseMismatch`] if `db` disagrees with these sets' counts, and when a limit of
    /// `control` is hit. A set of k items has 2ᵏ subsets, so long ones exceed the memory budget.
    pub fn with_subsets(&self, db: &TransactionDb<T>, control: impl Into<Control>) -> Result<Self> {
        Run::call(&control.into(), |run| {
            let counts = run.phase(0.8, || self.subset_counts(db, usize::MAX, run))?;
            let (layers, ids, collector) = (&counts.trie.layers, counts.ids(), Collector::new(run));
            let output = SetOutput { run, lengths: Lengths::up_to(usize::MAX), batches: &collector };
            let mut sender = SetSender::new(&output);
            for len in 1..layers.len() {
                let mut set = vec![0; len];
                counts.trie.for_each_path(len, |path, same| {
                    (same.max(1)..=len)
                        .for_each(|depth| set[depth - 1] = ids[layers[depth].items[path[depth] as usize].index()]);
                    sender.send(&set, layers[len].counts[path[len] as usize])
                })?;
            }
            sender.finish()?;
            let provenance = Provenance { target: Target::All, complete: true, part: None, ..self.provenance };
            Flow::Ok(Self::new(self.origin.clone(), collector.into_store().into_inner(), provenance))
        })
    }

    /// The counts of the subsets of up to `max_len` items, if `db` agrees with these sets.
    pub(super) fn subset_counts<'a>(&self, db: &TransactionDb<T>, max_len: usize, run: &'a Run) -> Flow<Counts<'a>> {
        db.whole_baskets().and_then(|_| self.origin.check_same_counts(db.origin()))?;
        let counts = Counts::in_db(&self.origin, self.iter().map(|set| set.ids), db, Scope::Subsets(max_len), run)?;
        let mut trail = Trail::new();
        let mut agrees = |set: Itemset<'_, T>| match set.len() <= max_len {
            true => counts.count(set.ids.iter().copied(), &mut trail) == set.count,
            false => set.ids.chunks(max_len).all(|part| counts.count(part.iter().copied(), &mut trail) >= set.count),
        };
        let mut subset_counts = counts.trie.layers[1..].iter().flat_map(|layer| &layer.counts);
        let are_frequent = subset_counts.all(|&count| u64::from(count) >= self.min_count());
        run.map(
            self.iter(),
            |set| if are_frequent && agrees(set) { Ok(()) } else { Err(Error::DatabaseMismatch.into()) },
        )?;
        Ok(counts)
    }
}
