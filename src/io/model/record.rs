//! Format 1 of what is saved: labels and counts, with no floats and nothing of the layout in memory.
//!
//! `docs/saving.md` describes it. A released format never changes; a change is a new variant of
//! [`Versioned`], with a conversion from this one.

use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::branchless::set_bits;
use crate::db::{Catalog, Origin};
use crate::interrupt::Never;
use crate::itemsets::{LONGEST_SET, Provenance, SetRecord, ShardPart};
use crate::recommend::Scoring;
use crate::results::{Chunk, Store};
use crate::rules::RuleRecord;
use crate::shard::{Deal, ShardPlan};
use crate::{Itemsets, Recommender, RuleMetrics, Rules, Target};

/// Why a record is not one that this crate could have written.
pub(super) type Flaw = &'static str;

/// Ids after which a chunk is closed, far below what its `u32` offsets reach.
const IDS_PER_CHUNK: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Versioned<Labels, Body> {
    #[serde(rename = "v1")]
    V1 { labels: Labels, item_counts: Vec<u32>, basket_count: u32, body: Body },
}

/// What can be saved: an [`Origin`], and a body.
pub(super) trait Model: Sized {
    type Label;
    type Body: Serialize + for<'de> Deserialize<'de>;
    /// Tells the kinds of file apart.
    const KIND: u8;

    fn origin(&self) -> &Origin<Self::Label>;

    fn body(&self) -> Self::Body;

    fn from_parts(origin: Origin<Self::Label>, body: Self::Body) -> Result<Self, Flaw>;

    fn record<Labels>(&self, labels: Labels) -> Versioned<Labels, Self::Body> {
        let origin = self.origin();
        Versioned::V1 {
            labels,
            item_counts: origin.item_counts.to_vec(),
            basket_count: origin.basket_count,
            body: self.body(),
        }
    }

    fn from_record(record: Versioned<Vec<Self::Label>, Self::Body>) -> Result<Self, Flaw>
    where
        Self::Label: Hash + Eq,
    {
        let Versioned::V1 { labels, item_counts, basket_count, body } = record;
        ensure(
            labels.len() == item_counts.len() && labels.len() <= i32::MAX as usize,
            "there is not one count for each label",
        )?;
        ensure(item_counts.iter().all(|&count| count <= basket_count), "an item is in more baskets than there are")?;
        let mut catalog = Catalog::default();
        for label in labels {
            ensure(catalog.id(&label).is_none(), "a label is there twice")?;
            catalog.insert(label);
        }
        Self::from_parts(Origin { catalog: Arc::new(catalog), item_counts: item_counts.into(), basket_count }, body)
    }
}

fn ensure(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

/// Takes a set of `len` items off the front of `items`, and checks it against its `count`.
fn take_set<'a, T>(items: &mut &'a [u32], len: u32, count: u32, origin: &Origin<T>) -> Result<&'a [u32], Flaw> {
    let set =
        items.split_off(..len as usize).filter(|set| !set.is_empty()).ok_or("a set is empty or runs past the items")?;
    ensure(set.is_sorted_by(|left, right| left < right), "a set's items do not ascend")?;
    let fits =
        |&id: &u32| origin.item_counts.get(id as usize).is_some_and(|&item_count| (1..=item_count).contains(&count));
    ensure(set.iter().all(fits), "a set has an unknown item or an impossible count")?;
    Ok(set)
}

/// The chunk that takes the next record.
fn open_chunk<R>(chunks: &mut Vec<Chunk<R>>) -> &mut Chunk<R> {
    if chunks.last().is_none_or(|chunk| chunk.ids.len() >= IDS_PER_CHUNK) {
        chunks.push(Chunk { ids: Vec::new(), records: Vec::new() });
    }
    let last = chunks.len() - 1;
    &mut chunks[last]
}

#[derive(Serialize, Deserialize)]
pub(super) struct ItemsetsBody {
    algorithm: String,
    target: String,
    min_count: u64,
    complete: bool,
    /// For one shard's result: its number, the number of shards, the plan's count and the most items.
    part: Option<(u32, u32, u64, u32)>,
    /// Each set's length and count.
    sets: Vec<[u32; 2]>,
    items: Vec<u32>,
}

impl<T> Model for Itemsets<T> {
    type Label = T;
    type Body = ItemsetsBody;
    const KIND: u8 = b'I';

    fn origin(&self) -> &Origin<T> {
        &self.origin
    }

    fn body(&self) -> ItemsetsBody {
        ItemsetsBody {
            algorithm: self.algorithm().to_owned(),
            target: self.target().to_string(),
            min_count: self.min_count(),
            complete: self.is_complete(),
            part: self.provenance.part.map(|part| (part.shard, part.shard_count, part.planned_count, part.max_len)),
            sets: self.iter().map(|set| [set.len() as u32, set.count]).collect(),
            items: self.iter().flat_map(|set| set.ids).copied().collect(),
        }
    }

    fn from_parts(origin: Origin<T>, body: ItemsetsBody) -> Result<Self, Flaw> {
        let ItemsetsBody { min_count, complete, .. } = body;
        let algorithm = ["apriori", "eclat", "fp-growth", "fp-max"]
            .into_iter()
            .find(|name| *name == body.algorithm)
            .unwrap_or("other");
        let target = (body.target.parse::<Target>().ok())
            .filter(|&target| target == Target::All || !complete)
            .ok_or("the target is unknown or cannot be complete")?;
        ensure(
            min_count > 0 && body.sets.iter().all(|&[_, count]| u64::from(count) >= min_count),
            "a set is not frequent",
        )?;
        let (mut items, mut chunks) = (&body.items[..], Vec::new());
        for [len, count] in body.sets {
            let chunk = open_chunk(&mut chunks);
            chunk.ids.extend_from_slice(take_set(&mut items, len, count, &origin)?);
            chunk.records.push(SetRecord { end: chunk.ids.len() as u32, count });
        }
        ensure(items.is_empty(), "some items belong to no set")?;
        let part = body.part.map(|(shard, shard_count, planned_count, max_len)| ShardPart {
            shard,
            shard_count,
            planned_count,
            max_len,
        });
        Ok(Self::new(origin, Store::new(chunks), Provenance { algorithm, min_count, target, complete, part }))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct RulesBody {
    /// Each rule's antecedent length, consequent length, count, antecedent count and consequent count.
    rules: Vec<[u32; 5]>,
    items: Vec<u32>,
}

impl<T> Model for Rules<T> {
    type Label = T;
    type Body = RulesBody;
    const KIND: u8 = b'R';

    fn origin(&self) -> &Origin<T> {
        &self.origin
    }

    fn body(&self) -> RulesBody {
        let mut body = RulesBody { rules: Vec::with_capacity(self.len()), items: Vec::new() };
        for rule in self {
            let RuleRecord { antecedent, consequent, count, antecedent_count, consequent_count, .. } = *rule.record;
            body.rules.push([
                antecedent.count_ones(),
                consequent.count_ones(),
                count,
                antecedent_count,
                consequent_count,
            ]);
            body.items.extend(
                set_bits(antecedent.into()).chain(set_bits(consequent.into())).map(|position| rule.ids[position]),
            );
        }
        body
    }

    fn from_parts(origin: Origin<T>, body: RulesBody) -> Result<Self, Flaw> {
        let (mut items, mut chunks) = (&body.items[..], Vec::new());
        for [antecedent_len, consequent_len, count, antecedent_count, consequent_count] in body.rules {
            let left = take_set(&mut items, antecedent_len, antecedent_count, &origin)?;
            let right = take_set(&mut items, consequent_len, consequent_count, &origin)?;
            ensure(left.len() + right.len() <= LONGEST_SET, "a rule has more than 32 items")?;
            let metrics = RuleMetrics::from_counts(
                count.into(),
                antecedent_count.into(),
                consequent_count.into(),
                origin.basket_count.into(),
            );
            ensure(count > 0 && metrics.is_ok(), "a rule's counts are impossible")?;

            let chunk = open_chunk(&mut chunks);
            let (start, mut consequent) = (chunk.ids.len(), 0_u32);
            chunk.ids.extend_from_slice(left);
            for &id in right {
                let position =
                    chunk.ids[start..].binary_search(&id).err().ok_or("an item is on both sides of a rule")?;
                chunk.ids.insert(start + position, id);
                consequent |= 1 << position;
            }
            let antecedent = u32::MAX >> (32 - left.len() - right.len()) & !consequent;
            chunk.records.push(RuleRecord {
                start: start as u32,
                antecedent,
                consequent,
                count,
                antecedent_count,
                consequent_count,
            });
        }
        ensure(items.is_empty(), "some items belong to no rule")?;
        Ok(Self { origin, rules: Store::new(chunks) })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct RecommenderBody {
    /// A metric's name, or [`SUMMED`].
    scoring: String,
    fill_with_popular: bool,
    /// The items that never fill up a list, ascending.
    barred: Vec<u32>,
    rules: RulesBody,
}

const SUMMED: &str = "summed_confidence";

impl<T> Model for Recommender<T> {
    type Label = T;
    type Body = RecommenderBody;
    const KIND: u8 = b'M';

    fn origin(&self) -> &Origin<T> {
        &self.rules().origin
    }

    fn body(&self) -> RecommenderBody {
        let scoring = match self.scoring() {
            Scoring::Best(metric) => metric.name(),
            Scoring::SummedConfidence => SUMMED,
        };
        RecommenderBody {
            scoring: scoring.to_owned(),
            fill_with_popular: self.fills_up,
            barred: self.barred(),
            rules: self.rules().body(),
        }
    }

    fn from_parts(origin: Origin<T>, body: RecommenderBody) -> Result<Self, Flaw> {
        let scoring = match body.scoring.as_str() {
            SUMMED => Scoring::SummedConfidence,
            name => Scoring::Best(
                name.parse().map_err(|_| "the scoring is unknown; a newer version of arules may know it")?,
            ),
        };
        ensure(body.barred.iter().all(|&id| (id as usize) < origin.labels().len()), "a barred item is unknown")?;
        let Ok(recommender) = Self::new(Rules::from_parts(origin, body.rules)?, scoring, &body.barred, &Never);
        Ok(recommender.fill_with_popular(body.fill_with_popular))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct PlanBody {
    min_count: u64,
    shard_count: u32,
    /// The shard of each frequent item, by descending count and then by position.
    owners: Vec<u32>,
}

impl<T> Model for ShardPlan<T> {
    type Label = T;
    type Body = PlanBody;
    const KIND: u8 = b'P';

    fn origin(&self) -> &Origin<T> {
        &self.origin
    }

    fn body(&self) -> PlanBody {
        PlanBody {
            min_count: self.min_count(),
            shard_count: self.shard_count() as u32,
            owners: self.deal.owners.clone(),
        }
    }

    fn from_parts(origin: Origin<T>, PlanBody { min_count, shard_count, owners }: PlanBody) -> Result<Self, Flaw> {
        ensure(
            min_count > 0 && owners.iter().all(|&owner| owner < shard_count),
            "the minimum count or a shard is impossible",
        )?;
        let shard_count = shard_count as usize;
        let plan = Self::with_deal(origin, min_count, shard_count, |ranked| Deal { owners, shard_count, ..ranked });
        plan.ok()
            .filter(|plan| plan.deal.owners.len() == plan.deal.ids.len())
            .ok_or("there is not one shard for each frequent item")
    }
}
