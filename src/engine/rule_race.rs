//! Mining into a trie with a rising minimum count, for the top rules.

use std::sync::{Mutex, PoisonError};

use super::emit::Step;
use super::keyed_sets::{KeyedSets, mine_in_order, node_steps};
use crate::branchless::grow;
use crate::db::Baskets;
use crate::query::{Control, Goal, Monitor};
use crate::results::{Leaders, Output, Position, Sink};
use crate::{Result, RuleMetrics};

/// When the search has found enough sets to raise its minimum count.
#[derive(Clone, Copy)]
pub(crate) struct Enough<'a> {
    /// Either this many sets of two or more items will do,
    pub(crate) sets: u64,
    /// or this many that are sure to give a rule.
    pub(crate) rules: u64,
    /// Whether to search above a count at which very many of them tie; see [`Leaders::bar`].
    pub(crate) skips_ties: bool,
    /// If not, with more such sets than this at or above the minimum, the search fails as if out of memory.
    pub(crate) too_many_rules: u128,
    /// Judges the rule that predicts a set's most frequent item, given the set's length. That one
    /// is the likeliest to be confident, and its counts are at hand.
    pub(crate) is_rule: &'a (dyn Fn(u32, RuleMetrics) -> bool + Sync),
}

/// All the sets that reach a count.
pub(crate) struct LeadingSets {
    pub(crate) sets: KeyedSets,
    pub(crate) min_count: u64,
    /// Whether they are enough only with the ties that were skipped just below that count.
    pub(crate) lacks_ties: bool,
}

/// The sets that reach the highest minimum count which leaves `enough`.
pub(crate) fn leading_sets(
    baskets: &Baskets,
    goal: Goal,
    enough: Enough<'_>,
    control: &Control,
) -> Result<LeadingSets> {
    let control = control.for_intermediate_step();
    let monitor = &Monitor::start(&control)?;
    let race = Race { baskets, enough, monitor, leaders: Mutex::new([enough.sets, enough.rules].map(Leaders::new)) };
    let sets = mine_in_order(baskets, goal, monitor, Some(&race))?;
    let [all, sure] = &mut race.leaders.into_inner().unwrap_or_else(PoisonError::into_inner);
    let lacks_ties = all.floor().max(sure.floor()).unwrap_or(0) < monitor.floor();
    Ok(LeadingSets { sets, min_count: goal.min_count.max(monitor.floor().into()), lacks_ties })
}

struct Race<'a> {
    baskets: &'a Baskets,
    enough: Enough<'a>,
    monitor: &'a Monitor<'a>,
    /// Among all sets, and among those that give a rule.
    leaders: Mutex<[Leaders; 2]>,
}

struct RaceSink<'a> {
    race: &'a Race<'a>,
    /// By length, the count of the latest set; 0 where that is another task's.
    prefix_counts: Vec<u32>,
}

impl Output<Step> for Race<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(RaceSink { race: self, prefix_counts: Vec::new() })
    }
}

impl Sink<Step> for RaceSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        let Race { baskets, enough, monitor, leaders } = self.race;
        let [all, sure] = &mut *leaders.lock().unwrap_or_else(PoisonError::into_inner);
        for (&Step { required: len, count, .. }, id) in node_steps(ids, steps) {
            grow(&mut self.prefix_counts, len as usize + 1);
            self.prefix_counts[len as usize] = count;
            let (antecedent_count, consequent_count) = (self.prefix_counts[len as usize - 1], baskets.item_count(id));
            let metrics =
                RuleMetrics { count, antecedent_count, consequent_count, basket_count: baskets.total_weight() };
            all.add(count, u128::from(len > 1));
            sure.add(count, u128::from(antecedent_count > 0 && (enough.is_rule)(len, metrics)));
        }
        let bar = |leaders: &mut Leaders| leaders.bar(enough.skips_ties, monitor.tuning());
        monitor.raise_floor(bar(all).max(bar(sure)).unwrap_or(0));
        if !enough.skips_ties && sure.total() > enough.too_many_rules { Err(monitor.out_of_memory()) } else { Ok(()) }
    }
}
