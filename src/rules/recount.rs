//! Counting a result again: in its own database for the subsets that it leaves out, or in another
//! to see whether it holds up.

use std::hash::Hash;

use super::counts::{Counts, Lookup};
use super::lattice::Lattice;
use super::{Rule, Rules};
use crate::engine::Scope;
use crate::engine::emit::{Log, SetOutput};
use crate::itemsets::{Itemset, Itemsets, Provenance};
use crate::query::{Control, Lengths, Monitor, Target};
use crate::results::{Collector, Output, Position};
use crate::{Error, Result, RuleMetrics, TransactionDb};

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
        let (monitor, counts) = (&Monitor::start(&control)?, self.subset_counts(db, usize::MAX, &control)?);
        let (layers, ids, collector) = (&counts.trie.layers, counts.ids(), Collector::new(monitor));
        let output = SetOutput { monitor, lengths: Lengths::up_to(usize::MAX), batches: &collector };
        let (mut log, mut sink) = (Log::default(), output.open(&Position::default()));
        for len in 1..layers.len() {
            let mut set = vec![0; len];
            counts.trie.for_each_path(len, |path, same| {
                (same.max(1)..=len)
                    .for_each(|depth| set[depth - 1] = ids[layers[depth].items[path[depth] as usize] as usize]);
                log.push_family(&set, &[], layers[len].counts[path[len] as usize]);
                if log.is_full(0) { log.flush(&mut *sink, std::iter::empty()) } else { Ok(()) }
            })?;
        }
        log.flush(&mut *sink, std::iter::empty())?;
        sink.finish()?;
        drop(sink);
        monitor.finish();
        let provenance = Provenance { target: Target::All, complete: true, ..self.provenance };
        Ok(Self::new(self.origin.clone(), collector.into_store(), provenance))
    }

    /// Each set, in the current order, with its count in another database, such as holdout data.
    /// Items are matched by label, and one that `db` lacks is in no basket.
    ///
    /// ```
    /// use arules::{Control, Support, TransactionDb};
    ///
    /// let itemsets = TransactionDb::from_iter([["tea"], ["tea"]]).mine(Support::Count(2))?;
    /// let holdout = TransactionDb::from_iter([["jam", "tea"]]);
    /// for (set, holdout_count) in itemsets.rescore(&holdout, Control::new())? {
    ///     assert_eq!((set.count(), holdout_count), (2, 1));
    /// }
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When a limit of `control` is hit.
    pub fn rescore(&self, db: &TransactionDb<T>, control: Control) -> Result<Vec<(Itemset<'_, T>, u64)>> {
        let (counts, mut lookup) = (
            Counts::in_db(&self.origin, self.iter().map(|set| set.ids), db, Scope::Listed, &control)?,
            Lookup::default(),
        );
        Monitor::start(&control)?
            .map(self.iter(), |set| Ok((set, counts.count(set.ids.iter().copied(), &mut lookup).into())))
    }

    /// The counts of the subsets of up to `max_len` items, if `db` agrees with these sets.
    pub(super) fn subset_counts(
        &self,
        db: &TransactionDb<T>,
        max_len: usize,
        control: &Control,
    ) -> Result<Counts<'static>> {
        if db.len() != self.basket_count() {
            return Err(Error::DatabaseMismatch);
        }
        let (counts, mut lookup) = (
            Counts::in_db(&self.origin, self.iter().map(|set| set.ids), db, Scope::Subsets(max_len), control)?,
            Lookup::default(),
        );
        let mut agrees = |set: Itemset<'_, T>| match set.len() <= max_len {
            true => counts.count(set.ids.iter().copied(), &mut lookup) == set.count,
            false => set.ids.chunks(max_len).all(|part| counts.count(part.iter().copied(), &mut lookup) >= set.count),
        };
        let are_frequent = counts.trie.layers[1..]
            .iter()
            .flat_map(|layer| &layer.counts)
            .all(|&count| u64::from(count) >= self.min_count());
        let intermediate = control.for_intermediate_step();
        Monitor::start(&intermediate)?
            .map(self.iter(), |set| if are_frequent && agrees(set) { Ok(()) } else { Err(Error::DatabaseMismatch) })?;
        Ok(counts)
    }
}

/// A rule with its metrics on the data that it was mined from and on other data, from
/// [`Rules::rescore`]. It has no plain `confidence`, so that the two cannot be mixed up.
#[derive(Debug)]
pub struct Rescored<'a, T> {
    rule: Rule<'a, T>,
    holdout: RuleMetrics,
}

impl<'a, T> Rescored<'a, T> {
    /// The items of the left side.
    pub fn antecedent(&self) -> super::RuleSide<'a, T> {
        self.rule.antecedent()
    }

    /// The items of the right side.
    pub fn consequent(&self) -> super::RuleSide<'a, T> {
        self.rule.consequent()
    }

    /// The metrics on the data that the rule was mined from.
    pub fn training(&self) -> RuleMetrics {
        self.rule.metrics()
    }

    /// The metrics on the other data. Some are NaN if a side never occurs there.
    pub fn holdout(&self) -> RuleMetrics {
        self.holdout
    }
}

impl<T> Clone for Rescored<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rescored<'_, T> {}

/// Prints `{jam} => {tea}  confidence 1.000, holdout 0.500  lift 1.500, holdout 1.000`.
impl<T: std::fmt::Display> std::fmt::Display for Rescored<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} => {}", self.antecedent(), self.consequent())?;
        [crate::Metric::Confidence, crate::Metric::Lift].into_iter().try_for_each(|metric| {
            write!(f, "  {metric} {:.3}, holdout {:.3}", metric.of(&self.training()), metric.of(&self.holdout))
        })
    }
}

impl<T: Hash + Eq> Rules<T> {
    /// Each rule, in the current order, with its metrics on another database, such as holdout data.
    /// Items are matched by label, and one that `db` lacks is in no basket.
    ///
    /// ```
    /// use arules::{Control, RuleQuery, Support, TransactionDb};
    ///
    /// let training = TransactionDb::from_iter([vec!["jam", "tea"], vec!["tea"], vec![]]);
    /// let rules = training.mine_rules(Support::Count(1), RuleQuery::new().min_confidence(1.0))?;
    /// let holdout = TransactionDb::from_iter([vec!["tea", "jam"], vec!["jam"]]);
    /// let rule = rules.rescore(&holdout, Control::new())?[0];
    /// assert_eq!((rule.training().confidence(), rule.holdout().confidence()), (1.0, 0.5));
    /// assert_eq!(format!("{} {}", rule.antecedent(), rule.consequent()), "{jam} {tea}");
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When a limit of `control` is hit.
    pub fn rescore(&self, db: &TransactionDb<T>, control: Control) -> Result<Vec<Rescored<'_, T>>> {
        let counts = Counts::in_db(&self.origin, self.stored_sets(), db, Scope::Subsets(usize::MAX), &control)?;
        let monitor = Monitor::start(&control)?;
        let mut lattice = Lattice::new(&counts, self.longest(), &monitor)?;
        monitor.map(self.iter(), |rule| {
            lattice.locate(rule.ids)?;
            let [antecedent, consequent] =
                [rule.record.antecedent, rule.record.consequent].map(|side| lattice.positions(side));
            let holdout = RuleMetrics {
                count: lattice.count_at(antecedent | consequent),
                antecedent_count: lattice.count_at(antecedent),
                consequent_count: lattice.count_at(consequent),
                basket_count: counts.basket_count(),
            };
            Ok(Rescored { rule, holdout })
        })
    }
}
