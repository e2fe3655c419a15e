//! The k most frequent rules.

use std::sync::{Mutex, PoisonError};

use super::from_db::{itemset_query, needed_sets};
use super::generate::generate;
use super::sides::Places;
use super::{RuleQuery, RuleRecord, send_in_order};
use crate::query::Monitor;
use crate::results::{Collector, Leaders, Output, Position, Sink, Slot, Store};
use crate::{Result, Support, TransactionDb};

/// Sends the `k` most frequent rules in order.
///
/// How many itemsets give k rules is not known beforehand. So rules are drawn from the top itemsets,
/// more of them each round, and within a round the minimum count rises as rules arrive.
pub(super) fn send_top<T>(
    db: &TransactionDb<T>,
    k: u64,
    query: &RuleQuery,
    places: &Places,
    output: &dyn Output<RuleRecord>,
) -> Result<()> {
    let control = query.control.for_intermediate_step();
    let (mut itemsets, mut min_count) = (k, u64::MAX);
    loop {
        min_count = db.min_count_for(itemset_query(db, Support::TopK(itemsets), query, places))?.min(min_count - 1);
        let (sets, monitor) = (needed_sets(db, min_count, query, places)?, &Monitor::start(&control)?);
        let race = Race { monitor, leaders: Mutex::new(Leaders::new(k)), collector: Collector::new(monitor) };
        generate(&sets.trie, sets.ids.iter().copied(), query, places, monitor, &race)?;
        let found = race.leaders.into_inner().unwrap_or_else(PoisonError::into_inner).total();
        if found >= k.into() || min_count == 1 {
            let rules = race.collector.into_store();
            return send_in_order(&rules, best(&rules, k, monitor.floor()).into_iter(), output);
        }
        // Rarer sets are longer and give more rules each, so growing in proportion is enough.
        itemsets = itemsets.saturating_mul((u128::from(k) / found.max(1) + 1).min(16) as u64);
    }
}

/// The first `k` rules by count, confidence, length, items and consequent.
fn best(rules: &Store<RuleRecord>, k: u64, floor: u32) -> Vec<Slot> {
    let keyed = rules.slots().filter_map(|slot| {
        let (ids, records, index) = rules.locate(slot);
        let rule = records[index];
        let counts = u64::from(!rule.count) << 32 | u64::from(rule.antecedent_count);
        (rule.count >= floor).then(|| (counts, rule.ids(ids).len(), rule.ids(ids), rule.consequent, slot))
    });
    let mut keyed: Vec<_> = keyed.collect();
    if let Some(k) = usize::try_from(k).ok().filter(|&k| k < keyed.len()) {
        keyed.select_nth_unstable(k);
        keyed.truncate(k);
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(.., slot)| slot).collect()
}

/// Collects rules, and raises the minimum count to what k of them reach.
struct Race<'a> {
    monitor: &'a Monitor<'a>,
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
        drop(leaders);
        collector.accept(ids, rules)
    }

    fn finish(&mut self) -> Result<()> {
        self.1.finish()
    }
}
