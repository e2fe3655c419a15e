//! Deciding which of many tests are significant.

use crate::{Error, Result};

/// How to allow for testing many rules at once. Of 5,000 rules between independent items, about 50
/// have a p-value below 0.01 by chance alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Correction {
    /// Each p-value is compared with the level as it is.
    None,
    /// The chance of keeping any false rule is at most the level: each p-value must be within the
    /// level divided by the number of tests.
    Bonferroni,
    /// The same guarantee as Bonferroni's, and never fewer rules.
    Holm,
    /// The expected share of false rules among those kept is at most the level.
    BenjaminiHochberg,
}

/// A test of significance for [`Rules::drop_insignificant`](crate::Rules::drop_insignificant) and
/// [`Rules::drop_unproductive`](crate::Rules::drop_unproductive), which have examples.
///
/// Rules are picked from all that could have been found, so a correction for only those at hand would
/// pass noise. By default it is for the whole search. Among *m* items, a rule with *a* antecedent and *c*
/// consequent items counts as 2ᵃ⁺ᶜ · C(*m*, *a*) · C(*m* − *a*, *c*) tests: all rules of its shape, with the
/// level shared out so that short rules get most of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Significance {
    level: f64,
    correction: Correction,
    tests: Option<u64>,
}

impl Significance {
    /// Fisher's exact test at `level`, in (0, 1], with a correction.
    pub fn new(level: f64, correction: Correction) -> Self {
        Self { level, correction, tests: None }
    }

    /// Corrects for this many tests instead of the whole search; at least the number of rules. The number
    /// of rules at hand gives the figures of R's arules, and is right if they were chosen on other data.
    pub fn tests(mut self, tests: u64) -> Self {
        self.tests = Some(tests);
        self
    }

    pub(crate) fn check_level(level: f64) -> Result<()> {
        if level > 0.0 && level <= 1.0 { Ok(()) } else { Err(Error::invalid("level", level, "in (0, 1]")) }
    }

    pub(crate) fn check(&self, rules: usize) -> Result<()> {
        match self.tests {
            Some(tests) if tests < rules as u64 => {
                Err(Error::invalid("tests", tests, format_args!("at least the number of rules, {rules}")))
            }
            _ => Self::check_level(self.level),
        }
    }

    /// The logarithm of the tests that a rule with sides of these lengths counts as, among this many `items`.
    pub(crate) fn ln_tests(&self, items: usize, [antecedent, consequent]: [usize; 2]) -> f64 {
        match (self.correction, self.tests) {
            (Correction::None, _) => 0.0,
            (_, Some(tests)) => (tests as f64).ln(),
            (_, None) => ln_weight(items, antecedent, consequent),
        }
    }

    /// No ln p above this passes, among so many `items` and `rules`. That is the level itself, unless
    /// Benjamini–Hochberg has more rules than a pair, the lightest rule, counts as tests.
    pub(crate) fn ln_p_ceiling(&self, items: usize, rules: usize) -> f64 {
        let surplus = (rules as f64).ln() - self.ln_tests(items, [1, 1]);
        self.level.ln() + if self.correction == Correction::BenjaminiHochberg { surplus.max(0.0) } else { 0.0 }
    }

    /// Whether a rule's fate depends on the others.
    pub(crate) fn is_stepwise(&self) -> bool {
        matches!(self.correction, Correction::Holm | Correction::BenjaminiHochberg)
    }

    /// A rule is significant if its ln p plus its [`ln_tests`](Self::ln_tests) is at most what this gives. For a
    /// stepwise correction, `sorted` has those of each rule within the ceiling: that sum, ascending, and the tests.
    pub(crate) fn cutoff(&self, sorted: impl ExactSizeIterator<Item = [f64; 2]>) -> f64 {
        let level = self.level.ln();
        let mut spent = 0.0_f64;
        let last = match self.correction {
            Correction::None | Correction::Bonferroni => return level,
            Correction::Holm => {
                let passes = |&[corrected, tests]: &[f64; 2]| {
                    let left = (-spent.min(1.0)).ln_1p();
                    spent += (-tests).exp();
                    corrected + left <= level
                };
                sorted.take_while(passes).last()
            }
            Correction::BenjaminiHochberg => {
                let passes =
                    |&(smaller, [corrected, _]): &(usize, [f64; 2])| corrected <= level + (smaller as f64).ln_1p();
                sorted.enumerate().filter(passes).last().map(|(_, rule)| rule)
            }
        };
        last.map_or(f64::NEG_INFINITY, |[corrected, _]| corrected)
    }
}

/// The logarithm of the tests that a rule counts as in a search of all rules among this many `items`. The
/// reciprocals for all those rules sum to at most 1.
pub(crate) fn ln_weight(items: usize, antecedent: usize, consequent: usize) -> f64 {
    let ln_choose = |n: usize, k: usize| {
        (0..k).map(|taken| (n.saturating_sub(taken).max(1) as f64 / (taken + 1) as f64).ln()).sum::<f64>()
    };
    (antecedent + consequent) as f64 * std::f64::consts::LN_2
        + ln_choose(items, antecedent)
        + ln_choose(items.saturating_sub(antecedent), consequent)
}
