//! Dropping the rules that chance explains.

use std::hash::Hash;

use hashbrown::HashMap;

use super::lattice::Lattice;
use super::{Rule, Rules, SubsetCounts};
use crate::interrupt::Interrupt;
use crate::itemsets::sort_by_packed_key;
use crate::metrics::{RuleMetrics, Significance, descending_rank, merit_of_rank};
use crate::run::{Flow, Run};
use crate::{Control, Error, Result};

impl<T> Rules<T> {
    /// Drops the rules whose sides could share as many baskets by chance, by
    /// [Fisher's exact test](crate::RuleMetrics::fisher_p). A real pair plus any other item passes this;
    /// [`drop_unproductive`](Self::drop_unproductive) is the stricter test.
    ///
    /// ```
    /// use arules::metrics::{Correction, Significance};
    /// use arules::{RuleQuery, Support, TransactionDb};
    ///
    /// let baskets = ["ab"; 20].into_iter().chain(["c"; 20]).chain(["ac"]);
    /// let mut rules = TransactionDb::from_iter(baskets.map(str::chars)).mine_rules(Support::Count(1), RuleQuery::new())?;
    /// assert_eq!(rules.len(), 4);
    /// rules.drop_insignificant(Significance::new(0.01, Correction::Holm))?;
    /// assert_eq!(rules.len(), 2); // a => b and b => a
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For a level outside (0, 1], or fewer tests than rules. The rules then stay.
    pub fn drop_insignificant(&mut self, significance: Significance) -> Result<()> {
        significance.check(self.len())?;
        let mut known = KnownTests::default();
        Run::call(&Control::new().memory_budget(u64::MAX), |run| {
            let ln_p = run.map(self.iter(), |rule| Ok(known.ln_p(rule.metrics())))?;
            self.keep_significant(&ln_p, significance, run)
        })
    }

    /// Drops each rule with an antecedent item that adds nothing significant to the rest: among the baskets
    /// that hold the rest of the antecedent, that item and the consequent must attract, by Fisher's exact
    /// test. A rule's p is the largest of those, and is then corrected as `significance` says.
    ///
    /// ```
    /// use arules::metrics::{Correction, Significance};
    /// use arules::{Control, RuleQuery, Side, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter(["ab", "abc", "c", ""].repeat(30).into_iter().map(str::chars));
    /// let mut rules = db.mine_rules(Support::Count(1), RuleQuery::new().allow(Side::Consequent, db.select(['b'])?))?;
    /// let holm = Significance::new(0.01, Correction::Holm);
    /// rules.drop_insignificant(holm)?;
    /// assert_eq!(rules.len(), 2); // a => b, and ac => b
    /// rules.drop_unproductive(holm, &db, Control::new())?;
    /// assert_eq!(rules.len(), 1);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`drop_insignificant`](Self::drop_insignificant) and [`drop_redundant`](Self::drop_redundant).
    pub fn drop_unproductive<'a>(
        &mut self,
        significance: Significance,
        counts: impl Into<SubsetCounts<'a, T>>,
        control: impl Into<Control>,
    ) -> Result<()>
    where
        T: Hash + Eq + 'a,
    {
        significance.check(self.len())?;
        Run::call(&control.into(), |run| {
            let (counts, mut known) = (self.own_counts(counts.into(), run)?, KnownTests::default());
            let mut lattice = Lattice::new(&counts, self.longest(run)?, run)?;
            let ceiling = significance.ln_p_ceiling(self.origin.occurring_items(), self.len());
            let ln_p = run.map(self.iter(), |rule| {
                let (found, mut largest) = (lattice.locate_own(rule)?, f64::NEG_INFINITY);
                for general in found.antecedent_positions().map(|position| lattice.generalise(found, position)) {
                    let test = RuleMetrics::within(lattice.counts_of(found), lattice.counts_of(general));
                    largest = largest.max(known.ln_p(test.checked().ok_or(Error::DatabaseMismatch)?));
                    if largest > ceiling {
                        break;
                    }
                }
                Ok(largest)
            })?;
            drop(lattice);
            drop(counts);
            self.keep_significant(&ln_p, significance, run)
        })
    }

    fn keep_significant(&mut self, ln_p: &[f64], significance: Significance, run: &Run) -> Flow {
        let (items, mut known) = (self.origin.occurring_items(), [[None; 32]; 32]);
        let mut corrected = |(rule, ln_p): (Rule<'_, T>, &f64)| {
            let lengths @ [left, right] = [rule.antecedent().len(), rule.consequent().len()];
            let ln_tests = *known[left][right].get_or_insert_with(|| significance.ln_tests(items, lengths));
            [ln_p + ln_tests, ln_tests]
        };
        let ceiling = significance.ln_p_ceiling(items, self.len());
        let candidates = || self.iter().zip(ln_p).filter(|&(_, &ln_p)| ln_p <= ceiling);
        let mut sorted = run.ledger.vec(if significance.is_stepwise() { candidates().count() } else { 0 })?;
        for (step, rule) in candidates().take(sorted.capacity()).enumerate() {
            run.check_at(step)?;
            let [corrected, ln_tests] = corrected(rule);
            sorted.push((descending_rank(-corrected), ln_tests));
        }
        sort_by_packed_key(&mut sorted, run)?;
        let cutoff = significance.cutoff(sorted.iter().map(|&(rank, ln_tests)| [-merit_of_rank(rank), ln_tests]));
        drop(sorted);
        let kept = run.map(self.iter().zip(ln_p), |rule| Ok(corrected(rule)[0] <= cutoff))?;
        self.retain_marked(&kept, run)
    }
}

/// Rules of low support mostly share their counts.
#[derive(Default)]
struct KnownTests(HashMap<RuleMetrics, f64>);

impl KnownTests {
    /// The cap keeps the table in the cache.
    const MOST: usize = 28_000;

    fn ln_p(&mut self, test: RuleMetrics) -> f64 {
        if self.0.len() == Self::MOST {
            self.0.clear();
        }
        *self.0.entry(test).or_insert_with_key(RuleMetrics::ln_fisher_p)
    }
}
