//! The k most frequent itemsets.
//!
//! The search takes the most frequent items first. As sets arrive, the minimum count rises to what
//! k of them reach, so the rest of the search is nearly that of the final threshold.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Plan;
use crate::Result;
use crate::db::Baskets;
use crate::engine::emit::{SetOutput, Step};
use crate::engine::{guess_threshold, is_sparse, kth_item_count, lower_threshold};
use crate::itemsets::{Provenance, SORT_BYTES, SetRecord, order_by_count, set_at};
use crate::query::{Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Leaders, Output, Position, Sink, Store};

/// With more items than this tied for last place, dropping them is worth a pass over the database.
const MANY_TIES: usize = 64;

/// Counts the sets that a search finds, raises its minimum count, and may keep its logs.
struct Race<'a> {
    monitor: &'a Monitor<'a>,
    lengths: Lengths,
    keeps_logs: bool,
    skips_ties: bool,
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

    /// Ranges of counts, each with its lengths, that together hold the top `k` sets and not too many
    /// others. There can be far too many ties for last place to list them all.
    fn bands(&mut self, k: u64, lengths: Lengths) -> Vec<(RangeInclusive<u32>, Lengths)> {
        let (floor, mut total) = (self.min_count(), self.leaders.total());
        if total <= 2 * u128::from(k) {
            return vec![(floor..=u32::MAX, lengths)];
        }
        let is_close = |step: &&Step| (floor..=floor.saturating_add(floor >> 8)).contains(&step.count);
        let mut close: Vec<&Step> = self.logs.iter().flat_map(|(_, steps)| steps).filter(is_close).collect();
        close.sort_unstable_by_key(|step| step.count);
        let sets = |steps: &[&Step], lengths: Lengths| steps.iter().map(|step| step.size(lengths).0).sum::<u128>();
        let (mut ties, mut last): (&[&Step], u32) = (&[], floor);
        for group in close.chunk_by(|left, right| left.count == right.count) {
            (ties, last) = (group, group[0].count);
            total -= sets(group, lengths);
            if total < k.into() {
                break;
            }
        }
        let longest = ties.iter().map(|step| step.required + step.optional).max().unwrap_or(0).min(lengths.max);
        let max = (lengths.min..longest).find(|&max| total + sets(ties, Lengths { max, ..lengths }) >= k.into());
        let above = last.checked_add(1).map(|least| (least..=u32::MAX, lengths));
        above.into_iter().chain([(last..=last, Lengths { max: max.unwrap_or(lengths.max), ..lengths })]).collect()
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
        self.monitor.raise_floor(standings.leaders.bar(self.skips_ties, self.monitor.tuning()).unwrap_or(0));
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
                return self.race_in(
                    &self.baskets.derive(|_, _, weight| weight, leading, &self.monitor)?,
                    k,
                    keeps_logs,
                );
            }
        }
        self.race_in(&self.baskets, k, keeps_logs)
    }

    fn race_in(&self, baskets: &Baskets, k: u64, keeps_logs: bool) -> Result<Standings> {
        let control = self.monitor.control().for_intermediate_step();
        let (mut min_count, mut skips_ties) = (self.guess(baskets, k)?, true);
        loop {
            let monitor = &Monitor::start(&control)?;
            let standings = Mutex::new(Standings { leaders: Leaders::new(k), logs: Vec::new(), algorithm: "" });
            let race = Race { monitor, lengths: self.goal.lengths, keeps_logs, skips_ties, standings };
            let algorithm = self.search(baskets, Goal { min_count, ..self.goal }, monitor, &race)?;
            let mut standings = race.standings.into_inner().unwrap_or_else(PoisonError::into_inner);
            match standings.leaders.floor() {
                Some(floor) if keeps_logs && floor < monitor.floor() => (min_count, skips_ties) = (floor.into(), false),
                None if min_count > 1 => min_count = lower_threshold(min_count, standings.leaders, k),
                _ => return Ok(Standings { algorithm, ..standings }),
            }
        }
    }

    fn guess(&self, baskets: &Baskets, k: u64) -> Result<u64> {
        let smaller_race = |baskets: &Baskets, k| self.race_in(baskets, k, false).map(|standings| standings.leaders);
        let is_sparse = is_sparse(baskets, self.goal);
        // There the most frequent items soon give k sets, and so raise the minimum for less than a guess costs.
        if is_sparse && self.goal.target == Target::All && k > baskets.row_count() as u64 {
            return Ok(kth_item_count(baskets, k));
        }
        Ok(match guess_threshold(baskets, k, is_sparse, &self.monitor, &smaller_race)? {
            // Single items vouch for their counts only if they are wanted.
            Some(guess) if self.goal.lengths.min > 1 => guess,
            guess => kth_item_count(baskets, k).max(guess.unwrap_or(0)),
        })
    }

    /// The `k` most frequent sets, in order.
    pub(super) fn top(&self, k: u64) -> Result<(Store<SetRecord>, Provenance)> {
        let mut standings = self.race(k, true)?;
        let control = self.monitor.control().for_intermediate_step();
        let (monitor, lengths) = (&Monitor::start(&control)?, self.goal.lengths);
        monitor.charge(
            standings.logs.iter().map(|(ids, steps)| (size_of_val(&ids[..]) + size_of_val(&steps[..])) as u128).sum(),
        )?;
        let (collector, mut silenced) = (Collector::new(monitor), Vec::new());
        for (counts, lengths) in standings.bands(k, lengths) {
            let expander = SetOutput { monitor, lengths, batches: &collector };
            let mut sink = expander.open(&Position::default());
            for (ids, steps) in &standings.logs {
                monitor.check()?;
                let silence =
                    |step: &Step| Step { count: if counts.contains(&step.count) { step.count } else { 0 }, ..*step };
                silenced.clear();
                silenced.extend(steps.iter().map(silence));
                if silenced.iter().any(|step| step.count > 0) {
                    sink.accept(ids, &silenced)?;
                }
            }
            sink.finish()?;
        }
        standings.logs.clear();
        let mut sets = collector.into_store();
        monitor.claim(sets.len() as u128 * SORT_BYTES)?;
        let order = order_by_count(&sets, self.baskets.item_counts().len(), k, monitor)?;
        let min_count = order.last().map_or(1, |&slot| set_at(sets.locate(slot)).1.into());
        sets.set_order(order);
        Ok((
            sets,
            Provenance {
                algorithm: standings.algorithm,
                min_count,
                target: self.goal.target,
                complete: false,
                part: None,
            },
        ))
    }
}
