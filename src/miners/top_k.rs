//! The k most frequent itemsets.
//!
//! The search takes the most frequent items first. As sets arrive, the minimum count rises to what
//! k of them reach, so the rest of the search is nearly that of the final threshold.

use std::cmp::Reverse;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Plan;
use crate::Result;
use crate::db::Baskets;
use crate::engine::emit::{Log, SetOutput, Step};
use crate::engine::is_sparse;
use crate::itemsets::{order_by_count, set_at};
use crate::query::{Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Leaders, Output, Position, Sink};

/// One row in this many goes into the sample from which the threshold is guessed.
const SAMPLE_STEP: usize = 32;
/// A sample is taken only if it has this many rows.
const LEAST_SAMPLE: usize = 256;

/// From this k on, a search for far fewer sets is a guide, where a sample is none. On sparse data
/// that search costs nearly as much as the real one, unless k is above the number of rows.
const LEAST_EXTRAPOLATED: u64 = 4096;

/// With more items than this tied for last place, dropping them is worth a pass over the database.
const MANY_TIES: usize = 64;

/// Counts the sets that a search finds, raises its minimum count, and may keep its logs.
struct Race<'a> {
    monitor: &'a Monitor<'a>,
    lengths: Lengths,
    keeps_logs: bool,
    standings: Mutex<Standings>,
}

pub(super) struct Standings {
    leaders: Leaders,
    logs: Vec<(Vec<u32>, Vec<Step>)>,
    algorithm: &'static str,
}

impl Standings {
    /// A count that k sets reach, or 1 if there are fewer sets.
    pub(super) fn min_count(&mut self) -> u32 {
        self.leaders.floor().unwrap_or(1)
    }
}

impl Race<'_> {
    fn standings(&self) -> MutexGuard<'_, Standings> {
        self.standings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Output<Step> for Race<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(self)
    }
}

impl Sink<Step> for &Race<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        let mut standings = self.standings();
        steps.iter().for_each(|step| standings.leaders.add(step.count, step.size(self.lengths).0));
        self.monitor.raise_floor(standings.min_count());
        if self.keeps_logs {
            self.monitor.charge((size_of_val(ids) + size_of_val(steps)) as u128)?;
            standings.logs.push((ids.to_vec(), steps.to_vec()));
        }
        Ok(())
    }
}

impl Plan<'_> {
    /// Searches until it is known what count the `k` most frequent sets reach.
    pub(super) fn race(&self, k: u64, keeps_logs: bool) -> Result<Standings> {
        // A set ranks after each of its items, so only the top k items can be in the top k sets. The
        // minimum count sees to that, unless very many items tie.
        let mut items: Vec<_> = self.baskets.item_counts().map(Reverse).zip(0_u32..).collect();
        if self.goal.target == Target::All && self.goal.lengths.min == 1 && k < items.len() as u64 {
            let (_, &mut last, others) = items.select_nth_unstable(k as usize - 1);
            if others.iter().filter(|other| other.0 == last.0).count() > MANY_TIES {
                let leading = |id: u32| (Reverse(self.baskets.item_count(id)), id) <= last;
                return self.race_in(&self.baskets.derive(|_, _, weight| weight, leading), k, keeps_logs);
            }
        }
        self.race_in(&self.baskets, k, keeps_logs)
    }

    fn race_in(&self, baskets: &Baskets, k: u64, keeps_logs: bool) -> Result<Standings> {
        let control = self.monitor.control().for_intermediate_step();
        let mut min_count = self.guess(baskets, k)?;
        loop {
            let monitor = &Monitor::start(&control)?;
            let standings = Mutex::new(Standings { leaders: Leaders::new(k), logs: Vec::new(), algorithm: "" });
            let race = Race { monitor, lengths: self.goal.lengths, keeps_logs, standings };
            let algorithm = self.search(baskets, Goal { min_count, ..self.goal }, monitor, &race)?;
            let mut standings = race.standings.into_inner().unwrap_or_else(PoisonError::into_inner);
            if standings.leaders.floor().is_some() || min_count == 1 {
                return Ok(Standings { algorithm, ..standings });
            }
            // The nearer the miss, the smaller the step.
            let share_found = standings.leaders.total() as f64 / k as f64;
            min_count = ((min_count as f64 * 0.9 * share_found.sqrt().max(0.5)) as u64).max(1);
        }
    }

    /// A minimum count that is probably a little too low. Starting from 1 would be right too, but
    /// would first prepare every item of the database.
    fn guess(&self, baskets: &Baskets, k: u64) -> Result<u64> {
        let mut counts: Vec<u32> = baskets.item_counts().collect();
        let kth_item = match counts.len().checked_sub(k.try_into().unwrap_or(usize::MAX)) {
            Some(rank) => *counts.select_nth_unstable(rank).1,
            None => 0,
        };
        let by_items = f64::from(kth_item);
        let estimate = if baskets.row_count() >= SAMPLE_STEP * LEAST_SAMPLE
            && k.saturating_mul(16) <= baskets.row_count() as u64
        {
            let sample = baskets.derive(|row, _, weight| if row % SAMPLE_STEP == 0 { weight } else { 0 }, |_| true);
            let count = f64::from(self.race_in(&sample, k, false)?.min_count());
            // Two standard deviations below the sample's.
            (count - 2.0 * count.sqrt()) * f64::from(baskets.total_weight()) / f64::from(sample.total_weight())
        } else if k >= LEAST_EXTRAPOLATED && (k > baskets.row_count() as u64 || !is_sparse(baskets, self.goal)) {
            // The number of sets tends to grow as a power of the threshold, or faster.
            let mut leaders = self.race_in(baskets, k / 64, false)?.leaders;
            let near = f64::from(leaders.floor().unwrap_or(1));
            let far = f64::from(leaders.narrowed(k / 512).floor().unwrap_or(1));
            0.95 * near * (near / far).powi(2)
        } else {
            0.0
        };
        // Single items vouch for their counts only if they are wanted.
        let guess = if self.goal.lengths.min == 1 || estimate <= 0.0 { estimate.max(by_items) } else { estimate };
        Ok((guess as u64).max(1))
    }

    /// Sends the `k` most frequent sets in order. Gives the miner's name and the last set's count.
    pub(super) fn send_top(&self, k: u64, output: &dyn Output<Step>) -> Result<(&'static str, u64)> {
        let Standings { logs, algorithm, .. } = &mut self.race(k, true)?;
        let control = self.monitor.control().for_intermediate_step();
        let (monitor, lengths) = (&Monitor::start(&control)?, self.goal.lengths);
        let steps = || logs.iter().flat_map(|(_, steps)| steps);

        // The exact count of the kth set, and the length up to which ties with it are needed. There
        // can be far too many ties to list them all.
        let mut leaders = Leaders::new(k);
        steps().for_each(|step| leaders.add(step.count, step.size(lengths).0));
        let mut last_count = leaders.floor().unwrap_or(1);
        let mut close: Vec<&Step> = steps()
            .filter(|step| (last_count..=last_count.saturating_add(last_count >> 8)).contains(&step.count))
            .collect();
        close.sort_unstable_by_key(|step| step.count);
        let mut total = leaders.total();
        let mut ties: &[&Step] = &[];
        let sets = |steps: &[&Step], lengths: Lengths| steps.iter().map(|step| step.size(lengths).0).sum::<u128>();
        for group in close.chunk_by(|left, right| left.count == right.count) {
            (ties, last_count) = (group, group[0].count);
            total -= sets(group, lengths);
            if total < k.into() {
                break;
            }
        }
        let longest = ties.iter().map(|step| step.required + step.optional).max().unwrap_or(0).min(lengths.max);
        let max = (lengths.min..longest)
            .find(|&max| total + sets(ties, Lengths { max, ..lengths }) >= k.into())
            .unwrap_or(lengths.max);

        let collector = Collector::new(monitor);
        for (counts, lengths) in [
            (u64::from(last_count) + 1..=u64::MAX, lengths),
            (last_count.into()..=last_count.into(), Lengths { max, ..lengths }),
        ] {
            let expander = SetOutput { monitor, lengths, batches: &collector };
            let mut sink = expander.open(&Position::default());
            for (ids, steps) in
                logs.iter().filter(|(_, steps)| steps.iter().any(|step| counts.contains(&step.count.into())))
            {
                let silence = |step: &Step| Step {
                    count: if counts.contains(&step.count.into()) { step.count } else { 0 },
                    ..*step
                };
                sink.accept(ids, &steps.iter().map(silence).collect::<Vec<_>>())?;
            }
            sink.finish()?;
        }
        let found = collector.into_store();
        let mut order = order_by_count(&found, self.baskets.item_counts().len(), &|| monitor.check())?;
        order.truncate(k.try_into().unwrap_or(usize::MAX));
        Log::send_sets(order.iter().map(|&slot| set_at(found.locate(slot))), output)?;
        Ok((algorithm, order.last().map_or(1, |&slot| set_at(found.locate(slot)).1.into())))
    }
}
