//! Dropping rules that say nothing new.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::counts::Counts;
use super::improvement::{Confidence, Generalisations};
use super::lattice::Lattice;
use super::{Rule, Rules};
use crate::db::AsLabel;
use crate::interrupt::Interrupt;
use crate::metrics::{Metric, descending_rank};
use crate::results::Slot;
use crate::run::{Flow, Held, Run};
use crate::{Control, Itemsets, Result, TransactionDb};

/// Where the counts of a rule's subsets come from. It converts from `&db`, the database that the
/// rules were mined from, and from `&itemsets`, their [complete](Itemsets::is_complete) itemsets.
pub struct SubsetCounts<'a, T>(CountsFrom<'a, T>);

enum CountsFrom<'a, T> {
    Itemsets(&'a Itemsets<T>),
    Db(&'a TransactionDb<T>),
}

impl<'a, T> From<&'a Itemsets<T>> for SubsetCounts<'a, T> {
    fn from(itemsets: &'a Itemsets<T>) -> Self {
        Self(CountsFrom::Itemsets(itemsets))
    }
}

impl<'a, T> From<&'a TransactionDb<T>> for SubsetCounts<'a, T> {
    fn from(db: &'a TransactionDb<T>) -> Self {
        Self(CountsFrom::Db(db))
    }
}

impl<T> fmt::Debug for SubsetCounts<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SubsetCounts").finish_non_exhaustive()
    }
}

impl<T: Hash + Eq> Rules<T> {
    /// Drops each rule for which a rule with the same consequent and a proper subset of its
    /// antecedent, the empty one included, has at least its confidence. That is judged on counts, so
    /// it does not matter whether the other rule is among these.
    ///
    /// ```
    /// use arules::{Control, RuleQuery, Side, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter(["abc", "ac", "b", "d"].map(str::chars));
    /// let query = RuleQuery::new().allow(Side::Consequent, db.select(['c'])?);
    /// let mut rules = db.mine_rules(Support::Count(1), query)?;
    /// rules.sort_by(|left, right| left.antecedent().cmp(right.antecedent()));
    /// // a => c beats chance, ab => c is no better than that, and b => c is just chance.
    /// assert_eq!(rules.improvements(&db, Control::new())?, [0.5, 0.0, 0.0]);
    /// rules.drop_redundant(&db, Control::new())?;
    /// assert_eq!(rules.len(), 1);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DatabaseMismatch`](crate::Error::DatabaseMismatch) if `counts` disagree with the rules' own,
    /// [`Error::IncompleteItemsets`](crate::Error::IncompleteItemsets), and when a limit of `control` is hit. The rules then stay.
    pub fn drop_redundant<'a>(
        &mut self,
        counts: impl Into<SubsetCounts<'a, T>>,
        control: impl Into<Control>,
    ) -> Result<()>
    where
        T: 'a,
    {
        Run::call(&control.into(), |run| {
            let kept =
                self.compare_with_general(counts.into(), run, false, |own, general| !general.is_at_least(own))?;
            self.retain_marked(&kept, run)
        })
    }

    /// For each rule, in the current order, its confidence less the highest confidence with the same
    /// consequent and a proper subset of its antecedent. It is positive exactly for the rules that
    /// are not [redundant](Self::drop_redundant).
    ///
    /// # Errors
    ///
    /// As for [`drop_redundant`](Self::drop_redundant).
    pub fn improvements<'a>(
        &self,
        counts: impl Into<SubsetCounts<'a, T>>,
        control: impl Into<Control>,
    ) -> Result<Vec<f64>>
    where
        T: 'a,
    {
        let difference = |own: Confidence, general: Confidence| {
            let product = |left: u32, right: u32| i128::from(left) * i128::from(right);
            let difference =
                product(own.count, general.antecedent_count) - product(general.count, own.antecedent_count);
            difference as f64 / product(own.antecedent_count, general.antecedent_count) as f64
        };
        Run::call(&control.into(), |run| {
            self.compare_with_general(counts.into(), run, true, difference).map(Held::into_inner)
        })
    }

    /// The counts of all subsets of these rules' itemsets, in the data that they were mined from.
    pub(super) fn own_counts<'a>(&self, source: SubsetCounts<'a, T>, run: &'a Run) -> Flow<Counts<'a>> {
        match source.0 {
            CountsFrom::Itemsets(itemsets) => {
                self.origin.check_same_counts(&itemsets.origin)?;
                Counts::in_itemsets(&self.origin, itemsets, run)
            }
            CountsFrom::Db(db) => {
                db.whole_baskets().and_then(|_| self.origin.check_same_counts(db.origin()))?;
                self.subset_counts(db, run)
            }
        }
    }

    fn compare_with_general<'a, V>(
        &self,
        source: SubsetCounts<'_, T>,
        run: &'a Run,
        is_exact: bool,
        compare: impl Fn(Confidence, Confidence) -> V,
    ) -> Flow<Held<'a, Vec<V>>> {
        let counts = self.own_counts(source, run)?;
        let mut generalisations = Generalisations::new(Lattice::new(&counts, self.longest(run)?, run)?, run)?;
        run.map(self.iter(), |rule: Rule<'_, T>| {
            let own = Confidence { count: rule.record.count, antecedent_count: rule.record.antecedent_count };
            Ok(compare(own, generalisations.best(rule, is_exact)?))
        })
    }
}

impl<T> Rules<T> {
    /// Keeps one rule for each itemset, so that no association is listed again as its mirror: the best by
    /// `metric`, in a tie the more confident, and then the first. They keep their order.
    ///
    /// ```
    /// use arules::{Metric, RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea"], vec![]]);
    /// let mut rules = db.mine_rules(Support::Count(1), RuleQuery::new())?;
    /// rules.drop_mirrors(Metric::Lift); // both have the lift 1.5
    /// assert_eq!((rules.len(), rules.get(0).unwrap().antecedent().to_string()), (1, "{jam}".into()));
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn drop_mirrors(&mut self, metric: Metric) {
        let (mut best, hasher) = (HashTable::<Slot>::new(), DefaultHashBuilder::default());
        let hash = |&slot: &Slot| hasher.hash_one(self.at(slot).ids);
        let rank =
            |rule: Rule<'_, T>| [metric, Metric::Confidence].map(|by| descending_rank(by.merit(&rule.metrics())));
        for slot in self.rules.slots() {
            let is_same_set = |&other: &Slot| self.at(other).ids == self.at(slot).ids;
            let rival = best.entry(hash(&slot), is_same_set, hash).or_insert(slot).into_mut();
            if *rival != slot && rank(self.at(slot)) < rank(self.at(*rival)) {
                *rival = slot;
            }
        }
        let order = self.rules.slots().filter(|slot| best.find(hash(slot), |other| other == slot).is_some()).collect();
        self.rules.set_order(order);
    }

    /// Drops the rules that hold an item together with one of its own `categories`, on any side, as baskets
    /// with [both products and categories](TransactionDb::flat_map_items) give. Each label is asked about once.
    ///
    /// ```
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([["dairy/milk", "dairy", "bread"]]);
    /// let mut rules = db.mine_rules(Support::Count(1), RuleQuery::new())?;
    /// rules.drop_within_category(|label| label.split_once('/').map(|(aisle, _)| aisle));
    /// assert_eq!(rules.len(), 4); // between bread and each of the others
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn drop_within_category<C>(&mut self, categories: impl FnMut(&T) -> C)
    where
        C: IntoIterator<Item: AsLabel<T>>,
    {
        let own_ids = |categories: C| self.origin.catalog.known_ids(categories).collect();
        let categories: Vec<SmallVec<[u32; 4]>> = self.origin.labels().iter().map(categories).map(own_ids).collect();
        self.retain(|Rule { ids, .. }| {
            !ids.iter()
                .any(|id| categories[*id as usize].iter().any(|category| category != id && ids.contains(category)))
        });
    }

    /// Keeps the rules whose position is marked. They all stay if that is interrupted.
    pub(super) fn retain_marked(&mut self, marks: &[bool], run: &Run) -> Flow {
        let mut order = run.ledger.vec(marks.iter().filter(|&&is_kept| is_kept).count())?;
        for (step, (slot, &is_kept)) in self.rules.slots().zip(marks).enumerate() {
            run.check_at(step)?;
            order.extend(is_kept.then_some(slot));
        }
        self.rules.set_order(order.into_inner());
        Ok(())
    }
}
