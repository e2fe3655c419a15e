//! The k most frequent itemsets or rules.
//!
//! A *round* searches at one minimum count, which rises as results arrive. Too few results are kept as
//! the start of the answer, and the next round looks lower. Each round may take a few times the effort
//! of the last; one that takes more, or too much memory, is given up for a higher count. Only at the
//! count just below a finished round, which no search can avoid, is a failure the caller's.

mod guess;
mod histogram;
mod podium;
mod race;
mod rules;
mod sets;

use std::ops::{Range, RangeInclusive};

use histogram::Histogram;
use podium::Podium;
use race::{Race, Tally};

use crate::db::Baskets;
use crate::results::{Ranked, Store};
use crate::run::{Flow, Held, Run};

/// A round may take this many times the effort of the last.
const EFFORT_GROWTH: u64 = 4;

/// What differs between itemsets and rules.
trait Contest: Sized {
    type Record: Ranked;

    /// No result has a higher count.
    fn highest_count(&self, baskets: &Baskets) -> u32;

    /// The lengths that results can have, if those of each length come from sets one item shorter.
    fn nested_lengths(&self) -> Option<RangeInclusive<u32>>;

    /// Whether every item is itself a result.
    fn has_single_items(&self) -> bool;

    fn is_sparse(&self, baskets: &Baskets) -> bool;

    /// Enters the results that reach the race's count, or those of one `len`. Tells whether any set of
    /// that length does, wanted or not.
    fn search(&self, baskets: &Baskets, len: Option<u32>, race: &Race<'_, '_, Self::Record>) -> Flow<bool>;
}

/// One search for the top `k`.
struct Descent<'a, 'run, C: Contest> {
    contest: &'a C,
    baskets: &'a Baskets,
    k: u64,
    /// None if only the count that the results reach is wanted.
    podium: Option<&'a Podium<'run, C::Record>>,
    run: &'run Run,
}

/// The `k` most frequent results, in order.
fn best<'a, C: Contest>(contest: &C, baskets: &Baskets, k: u64, run: &'a Run) -> Flow<Held<'a, Store<C::Record>>> {
    let podium = Podium::new(k, baskets.item_counts().len(), run);
    Descent { contest, baskets, k, podium: Some(&podium), run }.down_to(1)?;
    Ok(podium.into_store())
}

/// The counts of the results down to where there are `k`, or else down to `lowest`.
fn leading_counts(contest: &impl Contest, baskets: &Baskets, k: u64, lowest: u64, run: &Run) -> Flow<Histogram> {
    Descent { contest, baskets, k, podium: None, run }.down_to(lowest)
}

impl<'a, 'run, C: Contest> Descent<'a, 'run, C> {
    fn down_to(&self, lowest: u64) -> Flow<Histogram> {
        // Fewer than k results reach this count, and they are all known.
        let mut high = (u64::from(self.contest.highest_count(self.baskets)) + 1).max(lowest + 1);
        let (mut guess, mut allowance) = (self.first_guess(lowest)?, self.least_effort());
        // The count that was last given up, and the allowance at the time.
        let mut given_up: Option<(u64, u64)> = None;
        loop {
            let blocked = given_up.filter(|&(_, allowed)| allowance / 2 < allowed).map_or(0, |(count, _)| count);
            let min_count = match guess.clamp(lowest, high - 1) {
                count if count > blocked => count,
                _ => ((blocked as f64 * high as f64).sqrt() as u64).max(blocked + 1).min(high - 1),
            };
            let (race, effort) = (self.race(min_count..high), self.run.effort());
            if min_count == blocked {
                self.settle(&race)?;
            } else if self.run.attempt(allowance, || self.search(None, &race))?.is_none() {
                // A first round that had risen was near its end, or stuck among ties.
                let is_near = given_up.is_none() && race.reached() > min_count;
                (guess, given_up) =
                    (race.reached() + u64::from(is_near), Some((race.reached().min(high - 1), allowance)));
                self.podium.map_or(Ok(()), |podium| podium.discard(race.into_tally().found.total()))?;
                continue;
            }
            high = race.reached().min(high);
            let tally = race.into_tally();
            let is_enough =
                self.podium.map_or(Ok(tally.found.total() >= self.k.into()), |podium| podium.confirm(high))?;
            if is_enough || high == lowest {
                return Ok(tally.found);
            }
            given_up.take_if(|&mut (count, _)| count >= high);
            allowance = allowance.max(self.least_effort().saturating_add(EFFORT_GROWTH * (self.run.effort() - effort)));
            // A round that rose and yet has too few results skipped the ties just below.
            guess = if high > min_count { high - 1 } else { self.next_guess(high, &tally) };
        }
    }

    /// The effort that any round may take: that of a few passes over the baskets, and of the results.
    fn least_effort(&self) -> u64 {
        if self.run.tuning().eager { 64 } else { 256 + self.baskets.entry_count() as u64 / 512 + self.k / 16 }
    }

    fn race(&self, counts: Range<u64>) -> Race<'a, 'run, C::Record> {
        Race::new(self.k, counts, self.podium, self.run)
    }

    fn search(&self, len: Option<u32>, race: &Race<'_, '_, C::Record>) -> Flow<bool> {
        self.run.phase(0.5, || self.contest.search(self.baskets, len, race))
    }

    /// The round at a count that cannot be avoided, but was given up. Far too many results may tie there.
    /// As the shorter win a tie, they are taken one length at a time.
    fn settle(&self, race: &Race<'_, '_, C::Record>) -> Flow {
        let Some((podium, lengths)) = self.podium.zip(self.contest.nested_lengths()) else {
            return self.search(None, race).map(drop);
        };
        let count = race.min_count();
        for len in lengths {
            if !self.search(Some(len), &self.race(count..count + 1))? || podium.beats_all_longer()? {
                break;
            }
        }
        Ok(())
    }
}
