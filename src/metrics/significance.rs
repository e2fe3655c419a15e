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

/// A test of significance for [`Rules::drop_insignificant`](crate::Rules::drop_insignificant), which
/// has an example.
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

    /// The number of tests to correct for, by default the number of rules at hand. Rules that were
    /// chosen for their confidence or lift were picked from more candidates; give that number to
    /// allow for it.
    pub fn tests(mut self, tests: u64) -> Self {
        self.tests = Some(tests);
        self
    }

    /// The largest of these p-values that is significant, or a negative number if none is.
    pub(crate) fn cutoff(&self, p_values: &[f64]) -> Result<f64> {
        let (level, rules) = (self.level, p_values.len() as u64);
        if !(level > 0.0 && level <= 1.0) {
            return Err(Error::invalid("level", level, "in (0, 1]"));
        }
        let tests = match self.tests.unwrap_or(rules) {
            tests if tests < rules => {
                return Err(Error::invalid("tests", tests, format_args!("at least the number of rules, {rules}")));
            }
            tests => tests as f64,
        };
        let ascending = || {
            let mut sorted: Vec<u64> = p_values.iter().filter(|&&p| p <= level).map(|p| p.to_bits()).collect();
            sorted.sort_unstable();
            sorted.into_iter().map(f64::from_bits).enumerate().map(|(smaller, p)| (smaller as f64, p))
        };
        let last = match self.correction {
            Correction::None => return Ok(level),
            Correction::Bonferroni => return Ok(level / tests),
            Correction::Holm => ascending().take_while(|&(smaller, p)| p * (tests - smaller) <= level).last(),
            Correction::BenjaminiHochberg => ascending().rfind(|&(smaller, p)| p * tests <= level * (smaller + 1.0)),
        };
        Ok(last.map_or(-1.0, |(_, p)| p))
    }
}
