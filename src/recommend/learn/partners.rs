//! The few items with which each item may form rules.

use super::corpus::Corpus;
use super::rule_buffer::Proposal;
use super::together::Together;
use super::{Admission, BestItems, MOST_RULES, conjunctions};
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::popularity::Popularity;
use crate::run::Flow;

/// The most rules with an item on the left that get a vote, and the most that may get a weight for its sake.
const MOST_FOLLOWERS: usize = 50;
/// The most rules with an item on the right that may get a weight for its sake.
const MOST_LEADERS: usize = 12;
/// A confidence is taken as if its antecedent were in this many more baskets.
const DOUBT: f32 = 20.0;
/// A vote leans towards popularity by this many baskets' worth, which saves it where items are nearly
/// independent.
const LEANING: f32 = 40.0;
/// But by no more than this share of all baskets, or the little data of a new shop would show nothing else.
const MOST_LEANING_SHARE: f32 = 0.005;
/// Followers are chosen by their count over this power of their popularity, or best-sellers would take all places.
const FOLLOWER_DISCOUNT: f32 = 0.3;
/// The items whose counts with all earlier ones may be kept, in 32 MB.
const MOST_KEPT_ROWS: usize = 1 << 12;

/// Another item, and the count of the pair.
pub(super) type Partner = (Popularity, u32);

/// What is kept of an item's pairs.
pub(super) struct Partners {
    /// Shrunken confidences, which suit a short cart: its few items cannot say the same thing twice.
    pub(super) votes: Vec<Proposal>,
    /// The items that this one may help to predict.
    pub(super) followers: Vec<Partner>,
    /// The items that may help to predict this one.
    pub(super) leaders: Vec<Partner>,
    /// More popular items with which this one forms an antecedent.
    pub(super) companions: Vec<Partner>,
    /// Its counts with all more popular items, where those are few and counting again would take long.
    pub(super) earlier: Option<Vec<f32>>,
}

/// What the pairs of any other item need to know of one, side by side.
#[derive(Clone, Copy)]
struct Profile {
    /// Its share of all voices.
    popularity: f32,
    follower_factor: f32,
    leader_factor: f32,
    count: f32,
}

/// The partners of each frequent item.
pub(super) fn find(corpus: &Corpus<'_>, admission: &Admission<'_>, tables: &RunAllowance<'_>) -> Flow<Vec<Partners>> {
    let mut profiles = tables.vec(corpus.item_count())?;
    profiles.extend(Popularity::first(corpus.item_count()).map(|item| {
        let count = corpus.count(item) as f32;
        Profile {
            popularity: corpus.voices_of(item) as f32 / corpus.total_voices as f32,
            follower_factor: count.powf(-FOLLOWER_DISCOUNT),
            leader_factor: 1.0 / (count + DOUBT),
            count,
        }
    }));
    corpus.map_items(tables, |item, together| {
        together.count(corpus.rows_with(item), corpus.count(item))?;
        choose(item, together, &profiles, admission, tables)
    })
}

fn choose(
    item: Popularity,
    together: &Together<'_>,
    profiles: &[Profile],
    admission: &Admission<'_>,
    tables: &RunAllowance<'_>,
) -> Flow<Partners> {
    let corpus = together.corpus;
    let (quota, baskets) = (corpus.quota(item, MOST_RULES), corpus.total_count as f32);
    let best = |most: usize| BestItems::new(most.min(quota / 5));
    let [mut votes, mut followers, mut leaders, mut companions] =
        [MOST_FOLLOWERS, MOST_FOLLOWERS, MOST_LEADERS, conjunctions::MOST_COMPANIONS].map(best);
    let mean_voice = corpus.total_voices as f32 / baskets;
    let leaning = LEANING.min(MOST_LEANING_SHARE * baskets) * mean_voice;
    let (own_count, own_share) = (corpus.count(item), corpus.count(item) as f32 / baskets);
    let (may_lead, true_count) = (admission.may_lead(item), corpus.true_count(item));

    for (other, count) in together.frequent().filter(|&(other, _)| other != item) {
        let profile = profiles[other.index()];
        if may_lead && admission.admits(true_count, other, count) {
            votes.offer(other, together.voices(other) + leaning * profile.popularity);
            followers.offer(other, count as f32 * profile.follower_factor);
        }
        if admission.may_lead(other) {
            if admission.admits(corpus.true_count(other), item, count) {
                leaders.offer(other, count as f32 * profile.leader_factor);
            }
            if other < item
                && let Some(promise) = conjunctions::promise(count, own_count, own_share * profile.count)
            {
                companions.offer(other, promise);
            }
        }
    }

    let all_voices = corpus.voices_of(item) as f32 + DOUBT * mean_voice;
    let vote = |(other, voices)| Proposal::new(other, together.get(other), 0.0, voices / all_voices);
    let partner = |(other, _)| (other, together.get(other));
    let most_companions = if may_lead && admission.allows_conjunctions { usize::MAX } else { 0 };
    let is_worth_keeping = item.index() < MOST_KEPT_ROWS && 4 * item.index() as u64 <= corpus.effort(item);
    let earlier = Popularity::first(item.index()).map(|other| together.get(other) as f32);
    Ok(Partners {
        votes: tables.collect(votes.finish().map(vote))?,
        followers: tables.collect(followers.finish().map(partner))?,
        leaders: tables.collect(leaders.finish().map(partner))?,
        companions: tables.collect(companions.sorted().take(most_companions).map(partner))?,
        earlier: is_worth_keeping.then(|| tables.collect(earlier)).transpose()?,
    })
}
