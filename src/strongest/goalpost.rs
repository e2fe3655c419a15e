//! Holding one consequent's rules against the best so far.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Hunt;
use super::leaders::Bar;
use super::open::{General, Prospect, productive_counts};
use crate::engine::Candidate;
use crate::rules::RuleRecord;
use crate::run::Flow;

/// What a rule for one consequent needs for a place.
pub(super) struct Goalpost<'a, 'run> {
    pub(super) hunt: Hunt<'a, 'run>,
    pub(super) consequent: Candidate,
    pub(super) consequent_count: u32,
    /// Of the antecedents whose rules are offered.
    pub(super) lengths: RangeInclusive<usize>,
    bar: Bar,
    /// No rule with a lower count has a place.
    pub(super) least: u32,
    /// The leaders' changes when those two were worked out.
    changes: Option<u64>,
}

impl<'a, 'run> Goalpost<'a, 'run> {
    pub(super) fn new(hunt: Hunt<'a, 'run>, consequent: Candidate, lengths: RangeInclusive<usize>) -> Self {
        let consequent_count = hunt.judge.consequent_count(consequent.count);
        let mut goalpost =
            Self { hunt, consequent, consequent_count, lengths, bar: Bar(0.0, 0), least: 1, changes: None };
        goalpost.catch_up();
        goalpost
    }

    /// Follows the bar as it rises.
    #[inline(always)]
    pub(super) fn catch_up(&mut self) {
        let Hunt { judge, leaders, .. } = self.hunt;
        if self.changes.replace(leaders.changes()) == self.changes {
            return;
        }
        self.bar = leaders.bar();
        // The consequent's item is missing from some basket, so one more than its count fits.
        let (slack, mut enough) = (judge.basket_count - self.consequent_count, self.consequent_count + 1);
        while self.least < enough {
            let count = self.least + (enough - self.least) / 2;
            if u64::from(count) >= judge.strongest.min_count
                && Bar(judge.bound(count, self.consequent_count), count) >= self.bar
                && judge.may_be_productive(count, slack, 1)
            {
                enough = count;
            } else {
                self.least = count + 1;
            }
        }
    }

    /// Whether a rule can qualify or be open, given the count of all its items and its rules of one item less.
    #[inline(always)]
    pub(super) fn is_worth_counting(&self, with_host: u32, generals: &[General]) -> bool {
        let (judge, len) = (self.hunt.judge, generals.len());
        let (least, most) = productive_counts(generals).into_inner();
        // For a negative rule, the baskets with all its items are its wrong predictions.
        let (count, wrong) = if judge.strongest.is_negative { (most, with_host) } else { (with_host, u32::MAX) };
        if count < self.least {
            return false;
        }
        let (slack, to_beat) = inherited(generals);
        let may_qualify = || {
            let adds = |general: &General| judge.adds([count, count + wrong], general.counts(), len, false);
            count >= least && (!judge.strongest.is_negative || generals.iter().rev().all(adds))
        };
        (judge.may_be_productive(count, slack.min(wrong), len + 1) || may_qualify())
            && (to_beat < self.bar.0 || judge.bound(count, self.consequent_count) > to_beat)
    }

    /// Offers the rule with this count and antecedent count if it qualifies, and gives its prospect if it is open.
    /// `generals` are those of one item less, and `beats_all` compares a merit exactly with all shorter rules'.
    #[inline(always)]
    pub(super) fn try_rule(
        &mut self,
        counts @ [count, antecedent_count]: [u32; 2],
        generals: &[General],
        ids: impl Fn() -> SmallVec<[u32; 8]>,
        beats_all: impl Fn(f64) -> bool,
    ) -> Flow<Option<Prospect>> {
        let (Hunt { judge, .. }, len, (slack, to_beat)) = (self.hunt, generals.len(), inherited(generals));
        let metrics = judge.metrics(count, antecedent_count, self.consequent_count);
        let [least_merit, most_merit] = judge.merit_range(&metrics);
        let all_add = |is_exact| generals.iter().all(|general| judge.adds(counts, general.counts(), len, is_exact));
        if self.lengths.contains(&len)
            && Bar(most_merit, count) >= self.bar
            && most_merit > to_beat
            && metrics.attracts()
            && all_add(false)
        {
            let merit = judge.strongest.metric.merit(&metrics);
            if Bar(merit, count) >= self.bar && all_add(true) && beats_all(merit) {
                self.offer(merit, ids(), counts)?;
            }
        }

        let wrong = antecedent_count - count;
        let spared = generals.iter().map(|general| general.prospect.antecedent_count - general.count - wrong);
        let (slack, to_beat) = (spared.fold(slack.min(wrong), u32::min), to_beat.max(least_merit));
        let required = &judge.search.places.required;
        let missing = || {
            let ids = ids();
            required.iter().filter(|&id| *id != self.consequent.item && !ids.contains(id)).count()
        };
        let is_open = len < judge.longest
            && judge.may_be_productive(count, slack, len + 1)
            && (to_beat < self.bar.0 || judge.bound(count, self.consequent_count) > to_beat)
            && (required.is_empty() || len + missing() <= judge.longest);
        let prospect =
            || Prospect { antecedent_count, slack, to_beat, most: count, least: judge.least_extension(counts, len) };
        Ok(is_open.then(prospect))
    }

    /// Enters a rule with the antecedent `ids`, if the query admits it.
    #[inline(never)]
    fn offer(&mut self, merit: f64, mut ids: SmallVec<[u32; 8]>, [count, antecedent_count]: [u32; 2]) -> Flow {
        let Hunt { judge, leaders, .. } = self.hunt;
        ids.push(self.consequent.item);
        ids.sort_unstable();
        let consequent = 1 << ids.partition_point(|&id| id < self.consequent.item);
        let (antecedent, consequent_count) = (u32::MAX >> (32 - ids.len()) & !consequent, self.consequent_count);
        let record = RuleRecord { start: 0, antecedent, consequent, count, antecedent_count, consequent_count };
        if judge.search.admits(&ids, &record.metrics(judge.basket_count)) {
            leaders.offer(merit, &ids, record)?;
            self.catch_up();
        }
        Ok(())
    }
}

/// The least slack of these rules, and the most merit to beat.
#[inline(always)]
fn inherited(generals: &[General]) -> (u32, f64) {
    let start = (u32::MAX, f64::NEG_INFINITY);
    generals.iter().fold(start, |(slack, to_beat), General { prospect, .. }| {
        (slack.min(prospect.slack), to_beat.max(prospect.to_beat))
    })
}
