//! The k most frequent rules.
//!
//! How many itemsets give k rules is not known beforehand. So rules are drawn from the top itemsets,
//! more of them each round, and within a round the minimum count rises as rules arrive.

use std::sync::{Mutex, PoisonError};

use super::from_db::{count_for_sets, needed_sets};
use super::generate::generate;
use super::sides::Places;
use super::{RuleQuery, RuleRecord};
use crate::db::Baskets;
use crate::engine::{
    Enough, KeyedSets, LeadingSets, guess_threshold, is_sparse, kth_item_count, leading_sets, lower_threshold,
};
use crate::itemsets::{LONGEST_SET, SORT_BYTES, sort_by_key_then_ids};
use crate::query::{Control, Goal, Lengths, Monitor, Target};
use crate::results::{Collector, Leaders, Output, Position, Sink, Slot, Store};
use crate::{Auto, Error, FrequentItemsetMiner, Query, Result, RuleMetrics, Support, TransactionDb};

/// The most by which the number of itemsets grows in a round.
const MAX_GROWTH: u64 = 16;

/// One call's search for top rules.
#[derive(Clone, Copy)]
pub(super) struct TopRules<'a, T> {
    pub(super) db: &'a TransactionDb<T>,
    pub(super) query: &'a RuleQuery,
    pub(super) places: &'a Places,
}

/// The rules of one round, some of which fall short of the leaders' floor.
struct Round {
    leaders: Leaders,
    rules: Store<RuleRecord>,
}

impl<T> TopRules<'_, T> {
    /// The `k` most frequent rules, in order.
    pub(super) fn find(&self, k: u64) -> Result<Store<RuleRecord>> {
        // A huge tie shows as far more rules than are wanted, long before the memory runs out.
        match self.find_among_all_lengths(k, 8 * u128::from(k) + (1 << 20)) {
            Err(Error::MemoryBudget { .. }) => {
                self.find_among_short_ties(k)?.map_or_else(|| self.find_among_all_lengths(k, u128::MAX), Ok)
            }
            found => found,
        }
    }

    fn control(&self) -> Control {
        self.query.control.for_intermediate_step()
    }

    fn find_among_all_lengths(&self, k: u64, too_many: u128) -> Result<Store<RuleRecord>> {
        let Round { mut leaders, mut rules } = if self.places.is_unconstrained() {
            self.race(self.db.whole_baskets()?, k, too_many)
        } else {
            self.race_constrained(k, too_many)
        }?;
        let floor = leaders.floor().unwrap_or(0);
        let keyed = rules.slots().filter_map(|slot| {
            let (rule, ids) = rule_at(&rules, slot);
            // With equal counts, a rarer antecedent is a higher confidence.
            (rule.count >= floor).then(|| (u64::from(!rule.count) << 32 | u64::from(rule.antecedent_count), slot, ids))
        });
        let (control, items) = (self.control(), self.db.labels().len());
        let monitor = Monitor::start(&control)?;
        monitor.claim(rules.len() as u128 * SORT_BYTES)?;
        let order = sort_by_key_then_ids(keyed, |slot| rule_at(&rules, slot).1, items, k, &monitor)?;
        rules.set_order(order);
        Ok(rules)
    }

    /// Long baskets that recur give too many rules of one count to list. But short rules of confidence
    /// 1 abound among those, and win the tie. So the top k of a bounded length are the true ones once
    /// no longer set can displace the last.
    fn find_among_short_ties(&self, k: u64) -> Result<Option<Store<RuleRecord>>> {
        for max_len in self.query.min_len.max(2)..self.query.longest().min(LONGEST_SET) {
            let rules = TopRules { query: &self.query.clone().max_len(max_len), ..*self }
                .find_among_all_lengths(k, u128::MAX)?;
            let last =
                usize::try_from(k - 1).ok().and_then(|index| rules.slot(index)).map(|slot| rule_at(&rules, slot).0);
            let to_beat = last.map_or(1, |last| u64::from(last.count) + u64::from(last.count == last.antecedent_count));
            let longer = Query::new(Support::Count(to_beat)).min_len(max_len + 1).max_len(max_len + 1);
            let longer = self.places.constrain(longer.control(self.control().max_results(0)), self.db.origin());
            match Auto::new().count(self.db, longer) {
                Err(Error::ResultLimit { .. }) => {}
                none => return none.map(|_| Some(rules)),
            }
        }
        Ok(None)
    }

    fn race(&self, baskets: &Baskets, k: u64, too_many: u128) -> Result<Round> {
        let (query, lengths) = (self.query, Lengths::up_to(self.query.longest()));
        let goal = |min_count| Goal { min_count, target: Target::All, lengths };
        let smaller_race = |baskets: &Baskets, k| self.race(baskets, k, too_many).map(|round| round.leaders);
        let guess =
            guess_threshold(baskets, k, is_sparse(baskets, goal(1)), &Monitor::start(&self.control())?, &smaller_race)?;
        let mut min_count = guess.unwrap_or_else(|| kth_item_count(baskets, k));
        let is_rule = |len: u32, metrics: RuleMetrics| {
            let len = len as usize;
            (query.min_len.max(2)..=query.max_antecedent_len.saturating_add(1)).contains(&len)
                && query.is_confident(metrics.count, metrics.antecedent_count)
                && query.admits(&metrics)
        };
        let mut enough = Enough {
            sets: k.saturating_mul(4),
            rules: k,
            skips_ties: true,
            too_many_rules: too_many,
            is_rule: &is_rule,
        };
        loop {
            let LeadingSets { sets, min_count: reached, lacks_ties } =
                leading_sets(baskets, goal(min_count), enough, &query.control)?;
            let round = self.draw(&sets, k, too_many)?;
            let found = round.leaders.total();
            if found >= k.into() || reached == 1 {
                return Ok(round);
            }
            enough.sets = enough.sets.saturating_mul(growth(found, k));
            if lacks_ties {
                (min_count, enough.skips_ties) = (reached - 1, false);
            } else if reached == min_count {
                min_count = lower_threshold(min_count, round.leaders, k);
            }
        }
    }

    /// Constraints make a smaller search, but one that needs its threshold beforehand.
    fn race_constrained(&self, k: u64, too_many: u128) -> Result<Round> {
        let Self { db, query, places } = *self;
        let (mut itemsets, mut min_count) = (k, u64::MAX);
        loop {
            min_count = count_for_sets(db, itemsets, query, places)?.min(min_count - 1);
            let round = self.draw(&needed_sets(db, min_count, query, places)?, k, too_many)?;
            if round.leaders.total() >= k.into() || min_count == 1 {
                return Ok(round);
            }
            itemsets = itemsets.saturating_mul(growth(round.leaders.total(), k));
        }
    }

    fn draw(&self, sets: &KeyedSets, k: u64, too_many: u128) -> Result<Round> {
        let control = self.control();
        let monitor = &Monitor::start(&control)?;
        let race = Race { monitor, too_many, leaders: Mutex::new(Leaders::new(k)), collector: Collector::new(monitor) };
        generate(&sets.trie, sets.ids.iter().copied(), self.query, self.places, monitor, &race)?;
        let leaders = race.leaders.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Round { leaders, rules: race.collector.into_store() })
    }
}

/// Rarer sets are longer and give more rules each, so growing in proportion is enough.
fn growth(found: u128, k: u64) -> u64 {
    (u128::from(k) / found.max(1) + 1).min(MAX_GROWTH.into()) as u64
}

#[inline]
fn rule_at(rules: &Store<RuleRecord>, slot: Slot) -> (RuleRecord, &[u32]) {
    let (ids, records, index) = rules.locate(slot);
    (records[index], records[index].ids(ids))
}

/// Collects rules, and raises the minimum count to what k of them reach.
struct Race<'a> {
    monitor: &'a Monitor<'a>,
    too_many: u128,
    leaders: Mutex<Leaders>,
    collector: Collector<'a, RuleRecord>,
}

impl Output<RuleRecord> for Race<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<RuleRecord> + '_> {
        Box::new((self, self.collector.open(position)))
    }
}

impl Sink<RuleRecord> for (&Race<'_>, Box<dyn Sink<RuleRecord> + '_>) {
    fn accept(&mut self, ids: &[u32], rules: &[RuleRecord]) -> Result<()> {
        let (race, collector) = self;
        let mut leaders = race.leaders.lock().unwrap_or_else(PoisonError::into_inner);
        rules.iter().for_each(|rule| leaders.add(rule.count, 1));
        race.monitor.raise_floor(leaders.floor().unwrap_or(0));
        if leaders.total() > race.too_many {
            return Err(race.monitor.out_of_memory());
        }
        drop(leaders);
        collector.accept(ids, rules)
    }

    fn finish(&mut self) -> Result<()> {
        self.1.finish()
    }
}
