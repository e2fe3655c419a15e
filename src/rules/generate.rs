//! Splitting itemsets into rules.

use super::consequents::{Outlook, Split, SubsetMemo};
use super::sides::{Place, Places, Side};
use super::{RuleQuery, RuleRecord, RuleSearch};
use crate::Error;
use crate::branchless::{grow, set_bits};
use crate::itemsets::{LONGEST_SET, SetTrie, SubsetWalk};
use crate::run::parallel::{self, Status, Task};
use crate::run::{Flow, Output, Run, Sink};
use crate::simd::{Kernels, dispatch};

/// Rules after which a batch is passed on; it then still fits the second-level cache.
pub(super) const RULES_PER_BATCH: usize = 1 << 12;
/// Roughly the cycles that trying one split takes.
const SPLIT_CYCLES: usize = 32;

impl RuleSearch<'_> {
    /// Sends the rules of all sets in `sets` to `output`. `ids` gives the id for each of the trie's keys.
    pub(crate) fn generate(
        &self,
        sets: &SetTrie,
        ids: impl Iterator<Item = u32>,
        run: &Run,
        output: &dyn Output<RuleRecord>,
    ) -> Flow {
        let Self { query, places } = *self;
        let roots = sets.layers[0].children(0);
        let mut items: Vec<KeyedItem> = ids.map(|id| KeyedItem { id, count: 0, place: places.of(id) }).collect();
        for node in roots.clone() {
            items[sets.layers[1].items[node as usize].index()].count = sets.layers[1].counts[node as usize];
        }
        run.plan_steps(roots.len());
        let generator = Generator {
            sets,
            items: &items,
            query,
            places,
            run,
            walk: SubsetWalk::new(sets, roots),
            path: [KeyedItem::default(); LONGEST_SET],
            sorted_ids: vec![[u32::MAX; LONGEST_SET]; sets.layers.len()],
            memo: SubsetMemo::new(sets),
            batch: Batch::default(),
            work: 0,
        };
        parallel::complete(generator, output, run)
    }
}

#[derive(Clone, Copy, Default)]
struct KeyedItem {
    id: u32,
    count: u32,
    place: Place,
}

#[derive(Default)]
struct Batch {
    ids: Vec<u32>,
    /// Where the current set's ids are; they are kept only if it gives a rule.
    start: usize,
    records: Vec<RuleRecord>,
}

struct Generator<'a> {
    sets: &'a SetTrie,
    /// By key.
    items: &'a [KeyedItem],
    query: &'a RuleQuery,
    places: &'a Places,
    run: &'a Run,
    walk: SubsetWalk<'a>,
    /// The current set in the trie's order. A *position* is an index into this.
    path: [KeyedItem; LONGEST_SET],
    /// For each prefix of `path`, its ids ascending, which is the order that rules show.
    sorted_ids: Vec<[u32; LONGEST_SET]>,
    memo: SubsetMemo,
    batch: Batch,
    work: usize,
}

/// The itemset being split.
#[derive(Clone, Copy)]
struct WholeSet {
    len: usize,
    count: u32,
    /// The positions whose item alone makes a confident consequent. Moving an item to the
    /// consequent never raises confidence, so longer consequents consist of these.
    movable: u32,
    /// The positions that the constraints keep out of the antecedent.
    forced: u32,
}

impl WholeSet {
    /// The rule with the given consequent, for a set whose ids are at `start` in the batch.
    #[inline(always)]
    fn rule(self, start: usize, consequent: u32, antecedent_count: u32, consequent_count: u32) -> RuleRecord {
        RuleRecord {
            start: start as u32,
            antecedent: u32::MAX >> (32 - self.len) & !consequent,
            consequent,
            count: self.count,
            // Only a faulty miner makes a subset rarer than its set; metrics rely on it not being.
            antecedent_count: antecedent_count.max(self.count),
            consequent_count: consequent_count.max(self.count),
        }
    }
}

impl Task for Generator<'_> {
    type Record = RuleRecord;

    fn advance(&mut self, floor: u32, sink: &mut dyn Sink<RuleRecord>) -> Flow<Status> {
        let roots_left = self.walk.roots_left();
        let status = dispatch!(self.run.tuning().simd, simd => self.visit_sets(simd, floor, sink))?;
        self.run.complete_steps(roots_left - self.walk.roots_left());
        if status == Status::Done {
            self.flush(0, sink)?;
        }
        Ok(status)
    }

    fn split(&mut self) -> Option<Self> {
        if self.query.has_filters() && parallel::is_pool_thread() {
            return None;
        }
        Some(Self {
            walk: self.walk.split()?,
            sorted_ids: self.sorted_ids.clone(),
            memo: SubsetMemo::new(self.sets),
            batch: Batch::default(),
            ..*self
        })
    }
}

impl Generator<'_> {
    #[inline(always)]
    fn visit_sets(&mut self, simd: impl Kernels, floor: u32, sink: &mut dyn Sink<RuleRecord>) -> Flow<Status> {
        self.work = 0;
        let (pause, max_len) = (parallel::work_per_pause(self.run), self.query.longest());
        let min_len = self.query.min_len.max(2);
        while self.work < pause {
            let Some(len) = self.walk.next(simd)? else { return Ok(Status::Done) };
            self.work += len * SPLIT_CYCLES;
            let count = self.sets.layers[len].counts[self.walk.node(len) as usize];
            if count == 0 {
                return Err(Error::IncompleteItemsets.into());
            }
            self.path[len - 1] = self.items[self.walk.item(len - 1).index()];
            if count < floor || self.path[len - 1].place.is_barred == [true; 2] {
                continue;
            }
            self.sorted_ids[len] = simd.insert_sorted(&self.sorted_ids[len - 1], self.path[len - 1].id);
            if len >= min_len {
                self.split_set(simd, len, count, sink)?;
            }
            if len < max_len {
                self.walk.descend();
            }
        }
        Ok(Status::Paused)
    }

    #[inline(always)]
    fn split_set(&mut self, simd: impl Kernels, len: usize, count: u32, sink: &mut dyn Sink<RuleRecord>) -> Flow {
        let (subsets, subset_counts) = (self.walk.subsets(len), &self.sets.layers[len - 1].counts[..]);
        let mut movable = 0;
        for (position, &subset) in subsets.iter().enumerate() {
            movable |= u32::from(self.query.is_confident(count, subset_counts[subset as usize])) << position;
        }
        let mut forced = 0;
        if !self.places.is_unconstrained() {
            let positions = |test: &dyn Fn(Place) -> bool| {
                self.path[..len].iter().rev().fold(0, |bits, item| bits << 1 | u32::from(test(item.place)))
            };
            let has_required =
                positions(&|place| place.is_required).count_ones() as usize == self.places.required.len();
            forced = positions(&|place| place.is_barred[Side::Antecedent as usize]);
            movable &= positions(&|place| has_required && !place.is_barred[Side::Consequent as usize]);
        }
        if movable == 0 || forced & !movable != 0 {
            return Ok(());
        }
        let (set, start, sorted_ids) =
            (WholeSet { len, count, movable, forced }, self.batch.start, &self.sorted_ids[len]);
        grow(&mut self.batch.ids, start + LONGEST_SET);
        self.batch.ids[start..start + LONGEST_SET].copy_from_slice(sorted_ids);
        let first_rule = self.batch.records.len();
        if len - 1 <= self.query.max_antecedent_len && forced.count_ones() <= 1 {
            for position in set_bits(if forced == 0 { movable } else { forced }.into()) {
                let (item, antecedent_count) = (self.path[position], subset_counts[subsets[position] as usize]);
                self.batch.records.push(set.rule(start, bit_of(simd, sorted_ids, item), antecedent_count, item.count));
            }
            self.apply_thresholds(first_rule);
        }

        if self.query.max_consequent_len > 1 && len > 2 && !movable.is_power_of_two() {
            simd.outlined(
                #[inline(always)]
                || self.split_further(simd, set, sink),
            )?;
        }

        if self.batch.records.last().is_some_and(|rule| rule.start as usize == self.batch.start) {
            self.batch.start += len;
        }
        if self.batch.records.len() >= RULES_PER_BATCH { self.flush(0, sink) } else { Ok(()) }
    }

    /// Finds the current set's rules with two or more items in the consequent.
    #[inline(always)]
    fn split_further(&mut self, simd: impl Kernels, set: WholeSet, sink: &mut dyn Sink<RuleRecord>) -> Flow {
        let mut outlook = Outlook { gains: [0; _], most: self.query.antecedent_count_bound(set.count) };
        for (gain, &subset) in outlook.gains.iter_mut().zip(self.walk.subsets(set.len)) {
            *gain = self.sets.layers[set.len - 1].counts[subset as usize].saturating_sub(set.count);
        }
        let (whole, most_moved) = (u32::MAX >> (32 - set.len), self.query.max_consequent_len.min(set.len - 1));
        // Depth first: `split` is being extended, and `shorter` holds those that it came from.
        let mut split = Split { moved: 0, consequent: 0, candidates: set.movable };
        let (mut shorter, mut depth) = ([split; LONGEST_SET], 0);
        loop {
            while split.candidates == 0 {
                if depth == 0 {
                    return Ok(());
                }
                depth -= 1;
                split = shorter[depth];
            }
            let position = split.candidates.trailing_zeros() as usize;
            split.candidates &= split.candidates - 1;
            let moved = split.moved | 1 << position;
            // Positions join in ascending order, so a forced one that is passed over never does.
            let missing = set.forced & !moved;
            if missing & ((1 << position) - 1) != 0 {
                continue;
            }
            let consequent = split.consequent | bit_of(simd, &self.sorted_ids[set.len], self.path[position]);
            let mut antecedent_count = set.count + outlook.gains[position];
            if depth > 0 {
                self.work += SPLIT_CYCLES;
                if self.work.is_multiple_of(4 * parallel::PAUSE_CYCLES) {
                    self.run.check()?;
                }
                antecedent_count = self.memo.count(simd, self.sets, &self.walk, whole ^ moved)?;
                if !self.query.is_confident(set.count, antecedent_count) {
                    continue;
                }
                if set.len - depth - 1 <= self.query.max_antecedent_len && missing == 0 {
                    let consequent_count = self.memo.count(simd, self.sets, &self.walk, moved)?;
                    self.batch.records.push(set.rule(self.batch.start, consequent, antecedent_count, consequent_count));
                    self.apply_thresholds(self.batch.records.len() - 1);
                }
                if self.batch.records.len() >= RULES_PER_BATCH {
                    self.flush(set.len, sink)?;
                }
            }
            let candidates = outlook.narrow(simd, split.candidates, antecedent_count);
            if candidates != 0 && depth + 1 < most_moved {
                shorter[depth] = split;
                depth += 1;
                split = Split { moved, consequent, candidates };
            }
        }
    }

    /// Drops the rules from `first` on that fail a threshold other than confidence.
    #[inline(always)]
    fn apply_thresholds(&mut self, first: usize) {
        if self.query.has_thresholds() {
            let basket_count = self.sets.layers[0].counts[0];
            self.batch
                .records
                .extract_if(first.., |rule| !self.query.admits(&rule.metrics(basket_count)))
                .for_each(drop);
        }
    }

    /// Passes the batch on. The `open_ids` ids of a set that is still being split stay.
    #[inline(never)]
    fn flush(&mut self, open_ids: usize, sink: &mut dyn Sink<RuleRecord>) -> Flow {
        let Batch { ids, start, records } = &mut self.batch;
        if !records.is_empty() {
            sink.accept(&ids[..*start + open_ids], records)?;
        }
        ids.copy_within(*start..*start + open_ids, 0);
        *start = 0;
        records.clear();
        Ok(())
    }
}

/// The bit that stands for `item` in the rules of a set.
#[inline(always)]
fn bit_of(simd: impl Kernels, sorted_ids: &[u32; LONGEST_SET], item: KeyedItem) -> u32 {
    simd.lanes_below(sorted_ids, item.id) as u32 + 1
}
