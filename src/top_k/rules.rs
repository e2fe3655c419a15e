//! The top rules.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use super::{Contest, Histogram, Race, best};
use crate::branchless::grow;
use crate::db::Baskets;
use crate::engine::emit::Step;
use crate::engine::{is_sparse, node_steps};
use crate::itemsets::LONGEST_SET;
use crate::metrics::RuleMetrics;
use crate::query::{Goal, Lengths, Target};
use crate::results::Store;
use crate::rules::{RuleRecord, RuleSearch};
use crate::run::parallel::lock;
use crate::run::{Flow, Held, Output, Position, Run, Sink};

impl RuleSearch<'_> {
    /// The `k` most frequent rules, in order.
    pub(crate) fn top<'a>(&self, baskets: &Baskets, k: u64, run: &'a Run) -> Flow<Held<'a, Store<RuleRecord>>> {
        best(self, baskets, k, run)
    }
}

impl Contest for RuleSearch<'_> {
    type Record = RuleRecord;

    fn highest_count(&self, baskets: &Baskets) -> u32 {
        self.count_bound(baskets)
    }

    fn nested_lengths(&self) -> Option<RangeInclusive<u32>> {
        let [shortest, longest] = [self.shortest(), self.query.longest()].map(|len| len.min(LONGEST_SET + 1) as u32);
        Some(shortest..=longest)
    }

    fn has_single_items(&self) -> bool {
        false
    }

    fn is_sparse(&self, baskets: &Baskets) -> bool {
        is_sparse(baskets, Goal { min_count: 1, target: Target::All, lengths: Lengths::up_to(usize::MAX) })
    }

    fn search(&self, baskets: &Baskets, len: Option<u32>, race: &Race<'_, '_, RuleRecord>) -> Flow<bool> {
        let of_len = len.map(|len| self.query.clone().min_len(len as usize).max_len(len as usize));
        let mut search = *self;
        search.query = of_len.as_ref().unwrap_or(self.query);
        let watcher = SureRules { search, baskets, race, counts: Mutex::new(Histogram::new(race.k)) };
        let sets = race.run.phase(0.5, || search.needed_sets(baskets, race.min_count(), Some(&watcher), race.run))?;
        for counts in sets.trie.layers[1..].iter().flat_map(|layer| layer.counts.chunks(1 << 16)) {
            race.run.check()?;
            race.tally(|tally| counts.iter().for_each(|&count| tally.visited.add(count, 1)));
        }
        search.generate(&sets.trie, sets.ids.iter().copied(), race.run, &RuleTally(race))?;
        Ok(len.and_then(|len| sets.trie.layers.get(len as usize)).is_some_and(|layer| !layer.items.is_empty()))
    }
}

/// Tallies rules on their way to the podium.
struct RuleTally<'a, 'run>(&'a Race<'a, 'run, RuleRecord>);

impl Output<RuleRecord> for RuleTally<'_, '_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<RuleRecord> + '_> {
        Box::new(Self(self.0))
    }

    fn floor(&self) -> u32 {
        self.0.floor()
    }
}

impl Sink<RuleRecord> for RuleTally<'_, '_> {
    fn accept(&mut self, ids: &[u32], rules: &[RuleRecord]) -> Flow {
        self.0.run.check()?;
        self.0.tally(|tally| rules.iter().for_each(|rule| tally.found.add(rule.count, 1)));
        self.0.accept(ids, rules)
    }
}

/// Raises the floor while the sets are still being mined. It judges one rule of each set, whose counts
/// are at hand: that for the item which was added last.
struct SureRules<'a, 'run> {
    search: RuleSearch<'a>,
    baskets: &'a Baskets,
    race: &'a Race<'a, 'run, RuleRecord>,
    counts: Mutex<Histogram>,
}

impl Output<Step> for SureRules<'_, '_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(SureRuleSink { watcher: self, prefix_counts: Vec::new() })
    }

    fn floor(&self) -> u32 {
        self.race.floor()
    }
}

struct SureRuleSink<'a, 'run> {
    watcher: &'a SureRules<'a, 'run>,
    /// By length, the count of the latest set; 0 where that is another task's.
    prefix_counts: Vec<u32>,
}

impl Sink<Step> for SureRuleSink<'_, '_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Flow {
        let SureRules { search, baskets, race, counts } = self.watcher;
        let counts = &mut *lock(counts);
        for (&Step { required: len, count, .. }, id) in node_steps(ids, steps) {
            grow(&mut self.prefix_counts, len as usize + 1);
            self.prefix_counts[len as usize] = count;
            let (antecedent_count, consequent_count) = (self.prefix_counts[len as usize - 1], baskets.item_count(id));
            let metrics =
                RuleMetrics { count, antecedent_count, consequent_count, basket_count: baskets.total_weight() };
            counts.add(count, u128::from(antecedent_count > 0 && search.is_sure_of(len as usize, &metrics)));
        }
        race.raise_floor(counts, false);
        Ok(())
    }
}
