//! The log in which a search reports families of sets.

use std::ops::RangeInclusive;

use crate::branchless::grow;
use crate::query::Lengths;
use crate::run::{Flow, Sink};

/// Steps after which a log is passed on: few enough to stay in the first-level cache.
const STEPS_PER_LOG: usize = 1024;

/// One node of a search.
///
/// The reader of a log keeps two stacks of items, required and optional. A step cuts both to their
/// `kept` heights and pushes its own items. Its family is then all the required items together with
/// any subset of the optional ones, the *perfect extensions*, which leave the count unchanged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    pub(crate) kept_required: u32,
    pub(crate) required: u32,
    pub(crate) kept_optional: u32,
    pub(crate) optional: u32,
    /// Where its own items are in the log, the required ones first.
    pub(crate) start: u32,
    /// 0 for a step that only leads to later ones.
    pub(crate) count: u32,
}

impl Step {
    /// The step below this one that adds the given numbers of items.
    #[inline(always)]
    pub(crate) fn child(&self, required: usize, optional: usize, count: u32) -> Self {
        Self {
            kept_required: self.required,
            required: self.required + required as u32,
            kept_optional: self.optional,
            optional: self.optional + optional as u32,
            start: 0,
            count,
        }
    }

    #[inline(always)]
    fn own_len(&self) -> usize {
        (self.required - self.kept_required + self.optional - self.kept_optional) as usize
    }

    /// The required and the optional items that this step pushes.
    #[inline(always)]
    pub(crate) fn own_items<'a>(&self, ids: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        ids[self.start as usize..][..self.own_len()].split_at((self.required - self.kept_required) as usize)
    }

    /// How many optional items a set of this family may have, if it has any set to report.
    #[inline(always)]
    pub(crate) fn extras(&self, lengths: Lengths) -> Option<RangeInclusive<u32>> {
        let most = lengths.max.checked_sub(self.required)?.min(self.optional);
        let least = lengths.min.saturating_sub(self.required);
        (self.count > 0 && least <= most).then_some(least..=most)
    }

    /// The number of sets in the family and of items in them all. Both are exact up to 2⁶⁴ sets,
    /// and merely huge beyond.
    #[inline]
    pub(crate) fn size(&self, lengths: Lengths) -> (u128, u128) {
        const HUGE: u128 = 1 << 64;
        let Some(extras) = self.extras(lengths) else { return (0, 0) };
        let (required, optional) = (u128::from(self.required), u128::from(self.optional));
        if extras == (0..=self.optional) && optional < 32 {
            let sets = 1_u64 << optional;
            return (sets.into(), (sets * (2 * required + optional) as u64 / 2).into());
        }
        let (mut sets, mut items) = (0, 0);
        for extra in extras.map(u128::from) {
            let choices = (0..extra.min(optional - extra))
                .try_fold(1, |choices, taken| (choices < HUGE).then(|| choices * (optional - taken) / (taken + 1)))
                .map_or(HUGE, |choices| choices.min(HUGE));
            sets += choices;
            items += choices * (required + extra);
            if sets >= HUGE {
                break;
            }
        }
        (sets, items)
    }
}

/// Steps on their way to an output. Each batch starts from empty stacks.
#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) steps: Vec<Step>,
    ids: Vec<u32>,
    id_count: usize,
}

impl Log {
    /// Room for the next step's items.
    #[inline(always)]
    pub(crate) fn draft(&mut self, len: usize) -> &mut [u32] {
        grow(&mut self.ids, self.id_count + len);
        &mut self.ids[self.id_count..]
    }

    /// Appends a step whose items are in the draft, and gives its index.
    #[inline(always)]
    pub(crate) fn commit(&mut self, step: Step) -> usize {
        debug_assert!(self.id_count + step.own_len() <= self.ids.len(), "the step's items were drafted");
        self.steps.push(Step { start: self.id_count as u32, ..step });
        self.id_count += step.own_len();
        self.steps.len() - 1
    }

    /// Appends a family that shares nothing with the steps before it.
    pub(crate) fn push_family(&mut self, required: &[u32], optional: &[u32], count: u32) {
        let draft = self.draft(required.len() + optional.len());
        draft[..required.len()].copy_from_slice(required);
        draft[required.len()..][..optional.len()].copy_from_slice(optional);
        self.commit(Step::default().child(required.len(), optional.len(), count));
    }

    /// Removes step `index` if it reports nothing and led to nothing.
    #[inline(always)]
    pub(crate) fn retract(&mut self, index: usize) {
        if let [step] = self.steps[index..]
            && step.count == 0
        {
            self.id_count = step.start as usize;
            self.steps.pop();
        }
    }

    /// The items of all steps together.
    pub(crate) fn id_count(&self) -> usize {
        self.id_count
    }

    /// Whether it is time to flush, when `kept` steps would stay.
    #[inline(always)]
    pub(crate) fn is_full(&self, kept: usize) -> bool {
        self.steps.len() >= STEPS_PER_LOG + kept
    }

    /// Passes the steps on. Those at the ascending indexes in `path` stay, as steps 0, 1, … that
    /// report nothing, so that the search can go on below them.
    pub(crate) fn flush(&mut self, sink: &mut dyn Sink<Step>, path: impl Iterator<Item = usize>) -> Flow {
        if self.steps.iter().any(|step| step.count > 0) {
            sink.accept(&self.ids[..self.id_count], &self.steps)?;
        }
        let mut kept = 0;
        self.id_count = 0;
        for index in path {
            debug_assert!(index >= kept, "the path ascends");
            let step = self.steps[index];
            self.ids.copy_within(step.start as usize..step.start as usize + step.own_len(), self.id_count);
            self.steps[kept] = Step { start: self.id_count as u32, count: 0, ..step };
            self.id_count += step.own_len();
            kept += 1;
        }
        self.steps.truncate(kept);
        Ok(())
    }

    /// A copy of the first `steps` steps.
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    pub(crate) fn head(&self, steps: usize) -> Self {
        let id_count = self.steps.get(steps).map_or(self.id_count, |step| step.start as usize);
        Self { steps: self.steps[..steps].to_vec(), ids: self.ids[..id_count].to_vec(), id_count }
    }
}

/// Enumerates the non-empty subsets of a family's optional items.
#[derive(Debug, Default)]
pub(crate) struct Subsets {
    chosen: Vec<u32>,
    size: u32,
    next: u32,
    items: u32,
    least: u32,
    most: u32,
}

impl Subsets {
    /// Starts on the subsets of `0..items` with sizes in `sizes`.
    #[inline(always)]
    pub(crate) fn start(&mut self, items: u32, sizes: RangeInclusive<u32>) {
        (self.least, self.most) = sizes.into_inner();
        (self.size, self.next, self.items) = (0, 0, items);
        grow(&mut self.chosen, self.most as usize);
    }

    /// The next subset: the first `kept` members of the previous one, and `member`. One that is not
    /// `wanted` is too small, and only on the way to larger ones.
    #[inline(always)]
    pub(crate) fn next(&mut self) -> Option<(usize, usize, bool)> {
        while self.size == self.most || self.next + self.least.saturating_sub(self.size).max(1) > self.items {
            self.size = self.size.checked_sub(1)?;
            self.next = self.chosen[self.size as usize] + 1;
        }
        let (kept, member) = (self.size as usize, self.next);
        self.chosen[kept] = member;
        self.size += 1;
        self.next += 1;
        Some((kept, member as usize, self.size >= self.least))
    }
}
