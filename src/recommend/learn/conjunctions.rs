//! Rules with two items on the left.
//!
//! Two items that attract each other may mean more than each does alone, as pasta and eggs do. Such a rule's weight
//! is what the weights of single items leave unexplained in the baskets that hold both.

use super::corpus::RowStart;
use super::partners::Partner;
use super::regression::PairWeights;
use super::rule_buffer::{Proposal, RuleBuffer};
use super::together::Together;
use super::{Admission, BestItems, MOST_RULES};
use crate::branchless::set_bits;
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::popularity::Popularity;
use crate::run::Flow;

/// The most antecedents in which an item is the less popular of two. Each has a bit in a `u32`.
pub(super) const MOST_COMPANIONS: usize = 24;
const MOST_CONSEQUENTS: usize = 16;
/// The consequents that are compared with the weights' prediction, which is slow.
const MOST_TRIED: usize = 20;
/// An antecedent has at least this count and this lift,
const LEAST_COUNT: u32 = 5;
const LEAST_LIFT: f32 = 2.0;
/// and at most this share of its rarer item's baskets, or it would only repeat that item.
const MOST_CONFIDENCE: f32 = 0.6;
/// The entries that an item's antecedents may count, for each row of the item: a quarter of the square of the usual
/// length, as a basket's pairs grow with that, within these bounds.
const ENTRIES_PER_ROW: (f32, f32) = (40.0, 400.0);
/// The ridge penalty, in baskets.
const PENALTY: f32 = 30.0;
/// Each weight is fitted alone, so those that match one basket add up to too much, and their number grows with the
/// square of its length. A basket counts twice in the divisor at this length, or at the usual one if that is more.
const LEAST_CROWDED_LEN: f32 = 12.0;
/// A rule must lower the squared error by this much.
const LEAST_GAIN: f32 = 0.03;

/// How promising a pair is as an antecedent, if at all. It is `expected` in so many baskets by chance.
#[inline(always)]
pub(super) fn promise(count: u32, rarer_count: u32, expected: f32) -> Option<f32> {
    let (excess, is_new) = (count as f32 - LEAST_LIFT * expected, count as f32 <= MOST_CONFIDENCE * rarer_count as f32);
    (count >= LEAST_COUNT && excess > 0.0 && is_new).then(|| excess * excess / (LEAST_LIFT * expected + 1.0))
}

/// Adds the rules of `item` with each of its `companions`, the most promising first, as far as its share of time
/// and rules goes.
pub(super) fn add(
    item: Popularity,
    companions: &[Partner],
    weights: &PairWeights,
    admission: &Admission<'_>,
    together: &mut Together<'_>,
    rules: &mut RuleBuffer<'_>,
) -> Flow {
    let corpus = together.corpus;
    let usual_len = corpus.usual_len() as f32;
    let entries_per_row = (usual_len.powi(2) / 4.0).clamp(ENTRIES_PER_ROW.0, ENTRIES_PER_ROW.1);
    let mut rows_left = corpus.count(item) as f32 * entries_per_row / corpus.mean_len(item);
    let affordable = companions.iter().take_while(|&&(_, count)| {
        rows_left -= count as f32;
        rows_left >= 0.0
    });
    let companions = &companions[..affordable.count()];
    let (scratch, mut rules_left) = (RunAllowance::new(corpus.run), corpus.quota(item, MOST_RULES) / 2);
    for (&(companion, count), rows) in companions.iter().zip(rows_with_each(item, companions, together, &scratch)?) {
        if rules_left == 0 {
            break;
        }
        together.count(&rows, count)?;
        let true_count = count + corpus.cuts.missed(item, [companion].into_iter());
        let divisor =
            count as f32 + together.squared_lengths as f32 / usual_len.max(LEAST_CROWDED_LEN).powi(2) + PENALTY;
        let least_excess = (LEAST_GAIN * divisor).sqrt();
        let (mut tried, share) = (BestItems::new(MOST_TRIED), count as f32 / corpus.total_count as f32);
        for (other, joint_count) in together.frequent().filter(|&(other, _)| other != item && other != companion) {
            let beyond_chance = joint_count as f32 - share * corpus.count(other) as f32;
            if beyond_chance > least_excess && admission.admits(true_count, other, joint_count) {
                tried.offer(other, beyond_chance);
            }
        }
        let mut best = BestItems::new(MOST_CONSEQUENTS.min(rules_left));
        for (other, _) in tried.finish() {
            if let Some(excess) = weights.excess(other, together, least_excess) {
                best.offer(other, excess / divisor);
            }
        }
        let proposals: Vec<_> =
            best.sorted().map(|(other, weight)| Proposal::new(other, together.get(other), weight, 0.0)).collect();
        rules_left -= proposals.len();
        rules.add(&[item, companion], true_count, &proposals)?;
    }
    Ok(())
}

/// For each companion, the rows that hold it and `item`.
fn rows_with_each(
    item: Popularity,
    companions: &[Partner],
    together: &mut Together<'_>,
    scratch: &RunAllowance<'_>,
) -> Flow<Vec<Vec<RowStart>>> {
    let (corpus, marks) = (together.corpus, &mut together.marks);
    let rows = if companions.is_empty() { &[] } else { corpus.rows_with(item) };
    let lists = companions.iter().map(|&(_, count)| scratch.vec(rows.len().min(count as usize)));
    let mut lists: Vec<Vec<RowStart>> = lists.collect::<Flow<_>>()?;
    for (&(companion, _), bit) in companions.iter().zip(0..) {
        debug_assert_eq!(marks[companion], 0, "marks are zero between uses");
        marks[companion] = 1 << bit;
    }
    corpus.for_each_row(rows, |start, row| {
        let held = row.items().fold(0, |held, other| held | marks[other]);
        set_bits(held.into()).for_each(|bit| lists[bit].push(start));
    })?;
    companions.iter().for_each(|&(companion, _)| marks[companion] = 0);
    Ok(lists)
}
