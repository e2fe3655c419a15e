//! The search for the rules of one consequent, shortest first.
//!
//! An antecedent is *open* while a longer one may still give a rule with a place. The open ones form a
//! trie, and an antecedent is tried only if all those of one item less are open.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Hunt;
use super::judge::Prospect;
use super::leaders::Bar;
use crate::Side;
use crate::branchless::set_bits;
use crate::engine::Candidate;
use crate::engine::companions::HostCounter;
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk, Trail};
use crate::numbering::{ColumnId, Key};
use crate::rules::RuleRecord;
use crate::run::{Flow, Lease};
use crate::simd::{Kernels, dispatch};

/// Antecedents that are tried between two looks at the limits.
const TRIES_PER_CHECK: usize = 1 << 11;

/// One thread's buffers, for one consequent after another.
#[derive(Default)]
pub(super) struct ConsequentSearch {
    counter: HostCounter,
    pairs: Vec<(ColumnId, u32)>,
    tries: usize,
}

impl ConsequentSearch {
    /// Offers the rules for `consequent` whose antecedents have these lengths. If longer ones may have a
    /// place, it gives the best merit of a pair.
    pub(super) fn search(
        &mut self,
        hunt: Hunt<'_, '_>,
        consequent: Candidate,
        lengths: RangeInclusive<usize>,
    ) -> Flow<Option<f64>> {
        let consequent_count = hunt.judge.consequent_count(consequent.count);
        let mut goalpost =
            Goalpost { hunt, consequent, consequent_count, lengths, bar: Bar(0.0, 0), least: 1, changes: None };
        goalpost.catch_up();
        if goalpost.least > consequent_count {
            return Ok(None);
        }
        dispatch!(hunt.run.tuning().simd, simd => self.search_levels(simd, &mut goalpost))
    }

    #[inline(always)]
    fn search_levels(&mut self, simd: impl Kernels, goalpost: &mut Goalpost<'_, '_>) -> Flow<Option<f64>> {
        let (Hunt { companions, run, .. }, longest) = (goalpost.hunt, *goalpost.lengths.end());
        let (lease, mut open) = (run.ledger.open(), OpenRules::new(goalpost));
        let mut next = self.try_single_items(simd, goalpost, &open, &lease)?;
        let promise =
            next.prospects.iter().map(|prospect| prospect.to_beat).reduce(f64::max).filter(|_| next.nodes.len() > 1);
        if longest > 1 && promise.is_some() {
            self.counter.choose(companions, &self.pairs)?;
        }
        while open.prospects.len() < longest && next.nodes.len() > 1 {
            open.trie.push_layer(next.nodes.iter().copied(), next.nodes.len(), &lease, run)?;
            open.prospects.push(next.prospects);
            next = self.try_longer(simd, goalpost, &open, &lease)?;
        }
        Ok(promise)
    }

    /// Leaves the open ones in `pairs`.
    #[inline(always)]
    fn try_single_items(
        &mut self,
        simd: impl Kernels,
        goalpost: &mut Goalpost<'_, '_>,
        open: &OpenRules,
        lease: &Lease<'_>,
    ) -> Flow<NextLevel> {
        let (Hunt { judge, companions, run, .. }, host) = (goalpost.hunt, goalpost.consequent.column);
        let (items, is_negative) = (companions.items(), judge.strongest.is_negative);
        let width = items.partition_point(|item| item.count >= goalpost.least);
        self.counter.count_pairs(
            simd,
            companions,
            host,
            (width, if is_negative { 0 } else { goalpost.least }),
            &mut self.pairs,
        );
        run.check()?;
        let (mut next, root) = (NextLevel::default(), [open.general(0, 0)]);
        for index in 0..self.pairs.len() {
            let (column, with_host) = self.pairs[index];
            let Candidate { item, count: alone, .. } = items[column.index()];
            let count = if is_negative { alone - with_host } else { with_host };
            if column == host
                || count < goalpost.least
                || judge.search.places.of(item).is_barred[Side::Antecedent as usize]
            {
                continue;
            }
            let ids = || SmallVec::from_slice(&[item]);
            if let Some(prospect) = goalpost.try_rule([count, alone], &root, ids, |_| true)? {
                self.pairs[next.nodes.len()] = (column, with_host);
                next.push((0, Key(next.nodes.len() as u32), count), prospect, lease)?;
            }
        }
        self.pairs.truncate(next.nodes.len());
        Ok(next)
    }

    /// Tries each longest open antecedent with the last item of each of its later siblings.
    #[inline(always)]
    fn try_longer(
        &mut self,
        simd: impl Kernels,
        goalpost: &mut Goalpost<'_, '_>,
        open: &OpenRules,
        lease: &Lease<'_>,
    ) -> Flow<NextLevel> {
        let (Hunt { judge, companions, run, .. }, Self { counter, tries, .. }) = (goalpost.hunt, self);
        let (trie, len, is_negative) = (&open.trie, open.prospects.len() - 1, judge.strongest.is_negative);
        let (parents, level) = (&trie.layers[len - 1], &trie.layers[len]);
        let (mut walk, mut next) = (SubsetWalk::new(trie, trie.layers[0].children(0)), NextLevel::default());
        let (mut keys, mut generals) = ([Key::NONE; LONGEST_SET], [open.general(0, 0); LONGEST_SET]);
        let mut unvisited = [const { 0..0 }; LONGEST_SET];
        while let Some(depth) = walk.next(simd)? {
            let node = walk.node(depth);
            keys[depth - 1] = walk.item(depth - 1);
            if depth < len {
                walk.descend();
                continue;
            }
            goalpost.catch_up();
            generals[len] = open.general(len, node);
            if generals[len].count < goalpost.least {
                continue;
            }
            for (unvisited, &subset) in unvisited.iter_mut().zip(walk.subsets(len)) {
                *unvisited = parents.children(subset);
            }
            let (mut joint_prefix, mut lone_prefix) = (Some(&keys[..len]), Some(&keys[..len]));
            'siblings: for sibling in node + 1..unvisited[len - 1].end {
                *tries += 1;
                if tries.is_multiple_of(TRIES_PER_CHECK) {
                    run.check()?;
                }
                let key = level.items[sibling as usize];
                generals[len - 1] = open.general(len, sibling);
                for position in 0..len - 1 {
                    let Some(found) = level.seek(simd, unvisited[position].clone(), key) else { continue 'siblings };
                    unvisited[position].start = found + 1;
                    generals[position] = open.general(len, found);
                }
                let generals = &generals[..=len];
                let with_host = counter.with_host(simd, companions, joint_prefix.take(), key);
                // The antecedent's own count costs most, as it is over all baskets.
                let most = if is_negative {
                    generals.iter().fold(u32::MAX, |most, general| most.min(general.count))
                } else {
                    with_host
                };
                if !goalpost.is_worth_counting(most, generals) {
                    continue;
                }
                let alone = counter.alone(simd, companions, lone_prefix.take(), key);
                let count = if is_negative { alone - with_host } else { with_host };
                let all_keys = || keys[..len].iter().copied().chain([key]);
                let ids = || all_keys().map(|key| companions.items()[counter.column(key).index()].item).collect();
                let consequent_count = goalpost.consequent_count;
                let beats_all = |merit| {
                    let merit_of = |general: General| {
                        judge.strongest.metric.merit(&judge.metrics(
                            general.count,
                            general.prospect.antecedent_count,
                            consequent_count,
                        ))
                    };
                    open.generalisations(all_keys().collect()).all(|general| merit_of(general) < merit)
                };
                if count >= goalpost.least
                    && let Some(prospect) = goalpost.try_rule([count, alone], generals, ids, beats_all)?
                {
                    next.push((node, key, count), prospect, lease)?;
                }
            }
        }
        Ok(next)
    }
}

/// An open rule, as one with a further item sees it.
#[derive(Clone, Copy)]
struct General {
    count: u32,
    prospect: Prospect,
}

impl General {
    #[inline(always)]
    fn counts(&self) -> [u32; 2] {
        [self.count, self.prospect.antecedent_count]
    }
}

/// The open antecedents, from the empty one, with their rules' counts.
struct OpenRules {
    trie: SetTrie,
    /// By length and node.
    prospects: Vec<Vec<Prospect>>,
}

impl OpenRules {
    fn new(goalpost: &Goalpost<'_, '_>) -> Self {
        let (count, antecedent_count) = (goalpost.consequent_count, goalpost.hunt.judge.basket_count);
        let root = Prospect { antecedent_count, slack: antecedent_count - count, to_beat: f64::NEG_INFINITY };
        Self { trie: SetTrie::new(count), prospects: vec![vec![root]] }
    }

    #[inline(always)]
    fn general(&self, len: usize, node: u32) -> General {
        General { count: self.trie.layers[len].counts[node as usize], prospect: self.prospects[len][node as usize] }
    }

    /// The rules of the non-empty proper subsets of an antecedent that is tried.
    fn generalisations(&self, keys: SmallVec<[Key; 8]>) -> impl Iterator<Item = General> {
        let mut trail = Trail::new();
        (1..(1_u64 << keys.len()) - 1).filter_map(move |positions| {
            let subset: SmallVec<[Key; 8]> = set_bits(positions).map(|position| keys[position]).collect();
            self.trie.find(&subset, &mut trail).map(|node| self.general(subset.len(), node))
        })
    }
}

/// The open antecedents of the length that is being tried.
#[derive(Default)]
struct NextLevel {
    nodes: Vec<(u32, Key, u32)>,
    prospects: Vec<Prospect>,
}

impl NextLevel {
    #[inline(always)]
    fn push(&mut self, node: (u32, Key, u32), prospect: Prospect, lease: &Lease<'_>) -> Flow {
        lease.reserve(&mut self.nodes, 1).and_then(|()| lease.reserve(&mut self.prospects, 1))?;
        self.nodes.push(node);
        self.prospects.push(prospect);
        Ok(())
    }
}

/// What a rule for one consequent needs for a place.
struct Goalpost<'a, 'run> {
    hunt: Hunt<'a, 'run>,
    consequent: Candidate,
    consequent_count: u32,
    /// Of the antecedents whose rules are offered.
    lengths: RangeInclusive<usize>,
    bar: Bar,
    /// No rule with a lower count has a place.
    least: u32,
    /// The leaders' changes when those two were worked out.
    changes: Option<u64>,
}

impl Goalpost<'_, '_> {
    #[inline(always)]
    fn catch_up(&mut self) {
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

    /// Whether a rule with at most this count, and with these rules of one item less, can qualify or be open.
    #[inline(always)]
    fn is_worth_counting(&self, count: u32, generals: &[General]) -> bool {
        if count < self.least {
            return false;
        }
        let (judge, (slack, to_beat)) = (self.hunt.judge, inherited(generals));
        judge.may_be_productive(count, slack, generals.len())
            && (to_beat < self.bar.0 || judge.bound(count, self.consequent_count) > to_beat)
    }

    /// Offers the rule with this count and antecedent count if it qualifies, and gives its prospect if it is open.
    /// `generals` are those of one item less, and `beats_all` compares a merit exactly with all shorter rules'.
    #[inline(always)]
    fn try_rule(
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
        let prospect = Prospect {
            antecedent_count,
            slack: spared.fold(slack.min(wrong), u32::min),
            to_beat: to_beat.max(least_merit),
        };
        let required = &judge.search.places.required;
        let missing = || {
            let ids = ids();
            required.iter().filter(|&id| *id != self.consequent.item && !ids.contains(id)).count()
        };
        let is_open = len < judge.longest
            && judge.may_be_productive(count, prospect.slack, len + 1)
            && (prospect.to_beat < self.bar.0 || judge.bound(count, self.consequent_count) > prospect.to_beat)
            && (required.is_empty() || len + missing() <= judge.longest);
        Ok(is_open.then_some(prospect))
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
