//! Dropping rules that add nothing, or that chance explains.

use std::fmt;
use std::hash::Hash;

use hashbrown::HashMap;

use super::counts::Counts;
use super::improvement::{Confidence, Generalisations};
use super::lattice::Lattice;
use super::{Rule, Rules};
use crate::interrupt::Interrupt;
use crate::metrics::Significance;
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
    /// Drops the rules whose sides could share as many baskets by chance, by
    /// [Fisher's exact test](crate::RuleMetrics::fisher_p).
    ///
    /// ```
    /// use arules::metrics::{Correction, Significance};
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let baskets = ["ab"; 20].into_iter().chain(["c"; 20]).chain(["ac"]);
    /// let mut rules = TransactionDb::from_iter(baskets.map(str::chars)).mine_rules(Support::Count(1), RuleQuery::new())?;
    /// assert_eq!(rules.len(), 4);
    /// rules.drop_insignificant(Significance::new(0.01, Correction::Holm).tests(6))?;
    /// assert_eq!(rules.len(), 2); // a => b and b => a
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For a level outside (0, 1], or fewer tests than rules. The rules then stay.
    pub fn drop_insignificant(&mut self, significance: Significance) -> Result<()> {
        // Rules of low support mostly share their counts. The cap keeps the table in the cache.
        const REMEMBERED: usize = 1 << 15;
        let mut known = HashMap::new();
        let p_value = |rule: Rule<'_, T>| {
            if known.len() == REMEMBERED {
                known.clear();
            }
            *known.entry(rule.metrics()).or_insert_with_key(crate::RuleMetrics::fisher_p)
        };
        let p_values: Vec<f64> = self.iter().map(p_value).collect();
        let cutoff = significance.cutoff(&p_values)?;
        let kept: Vec<bool> = p_values.into_iter().map(|p| p <= cutoff).collect();
        Run::call(&Control::new().memory_budget(u64::MAX), |run| self.retain_marked(&kept, run))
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
