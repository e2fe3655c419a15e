//! Counting a result in other data, to see whether it holds up.

use std::hash::Hash;

use super::counts::{Counts, Lookup};
use super::lattice::Lattice;
use super::{Rule, Rules};
use crate::engine::Scope;
use crate::interrupt::Never;
use crate::itemsets::{Itemset, Itemsets};
use crate::query::{Control, Monitor};
use crate::{Result, RuleMetrics, TransactionDb};

impl<T: Hash + Eq> Itemsets<T> {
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
    pub fn rescore(&self, db: &TransactionDb<T>, control: impl Into<Control>) -> Result<Vec<(Itemset<'_, T>, u64)>> {
        let control = control.into();
        let (counts, mut lookup) = (
            Counts::in_db(&self.origin, self.iter().map(|set| set.ids), db, Scope::Listed, &control)?,
            Lookup::default(),
        );
        Monitor::start(&control)?
            .map(self.iter(), |set| Ok((set, counts.count(set.ids.iter().copied(), &mut lookup).into())))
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
    pub fn rescore(&self, db: &TransactionDb<T>, control: impl Into<Control>) -> Result<Vec<Rescored<'_, T>>> {
        let control = control.into();
        let monitor = Monitor::start(&control)?;
        let counts =
            Counts::in_db(&self.origin, self.stored_sets(&monitor)?, db, Scope::Subsets(usize::MAX), &control)?;
        let mut lattice = Lattice::new(&counts, self.longest(&monitor)?, &monitor)?;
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

    /// Keeps only the rules that hold up in another database, as `keep` judges from their
    /// [re-scoring](Self::rescore). They keep their order and their training counts.
    ///
    /// ```
    /// use arules::{Control, RuleQuery, Support, TransactionDb};
    ///
    /// let mut rules = TransactionDb::from_iter([["jam", "tea"]]).mine_rules(Support::Count(1), RuleQuery::new())?;
    /// let holdout = TransactionDb::from_iter([vec!["tea", "jam"], vec!["jam"]]);
    /// rules.retain_rescored(&holdout, Control::new(), |rule| rule.holdout().confidence() >= 0.8)?;
    /// assert_eq!(rules.len(), 1); // {tea} => {jam}
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When a limit of `control` is hit. The rules then stay.
    pub fn retain_rescored(
        &mut self,
        db: &TransactionDb<T>,
        control: impl Into<Control>,
        keep: impl FnMut(Rescored<'_, T>) -> bool,
    ) -> Result<()> {
        let kept: Vec<bool> = self.rescore(db, control)?.into_iter().map(keep).collect();
        let Ok(()) = self.retain_by_position(kept, &Never);
        Ok(())
    }
}
