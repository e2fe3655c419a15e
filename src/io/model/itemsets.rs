//! The body of saved itemsets.

use serde::{Deserialize, Serialize};

use super::lists::{check_count, open_chunk, streamed, take_set};
use super::record::{Body, Flaw, Model, NoBody, ensure};
use crate::db::Origin;
use crate::itemsets::{Provenance, SetRecord, ShardPart};
use crate::results::Store;
use crate::{Itemsets, Target};

#[derive(Serialize, Deserialize)]
pub(super) struct ItemsetsBody<Sets = Vec<[u32; 2]>, Items = Vec<u32>> {
    algorithm: String,
    target: String,
    min_count: u64,
    complete: bool,
    /// For one shard's result: its number, the number of shards, the plan's count and the most items.
    part: Option<(u32, u32, u64, u32)>,
    /// Each set's length and count.
    sets: Sets,
    items: Items,
}

impl<T> Model for Itemsets<T> {
    type Label = T;
    type V1 = ItemsetsBody;
    type V2 = NoBody;
    const KIND: u8 = b'I';
    const NEWEST_FORMAT: u32 = 1;

    fn origin(&self) -> &Origin<T> {
        &self.origin
    }

    fn body(&self) -> Body<impl Serialize, impl Serialize> {
        Body::<_, NoBody>::V1(ItemsetsBody {
            algorithm: self.algorithm().to_owned(),
            target: self.target().to_string(),
            min_count: self.min_count(),
            complete: self.is_complete(),
            part: self.provenance.part.map(|part| (part.shard, part.shard_count, part.planned_count, part.max_len)),
            sets: streamed(self.len(), || self.iter().map(|set| [set.len() as u32, set.count])),
            items: streamed(self.iter().map(|set| set.len()).sum(), || self.iter().flat_map(|set| set.ids)),
        })
    }

    fn from_body(origin: Origin<T>, Body::V1(body): Body<ItemsetsBody, NoBody>) -> Result<Self, Flaw> {
        let ItemsetsBody { min_count, complete, .. } = body;
        let algorithm = ["apriori", "eclat", "fp-growth", "fp-max"]
            .into_iter()
            .find(|name| *name == body.algorithm)
            .unwrap_or("other");
        let target = body.target.parse().map_err(|_| "the target is unknown")?;
        let (mut items, mut chunks) = (&body.items[..], Vec::new());
        for [len, count] in body.sets {
            let chunk = open_chunk(&mut chunks);
            chunk.ids.extend_from_slice(take_set(&mut items, len, &origin)?);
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

    fn check(&self) -> Result<(), Flaw> {
        ensure(self.target() == Target::All || !self.is_complete(), "the target cannot be complete")?;
        ensure(self.min_count() > 0, "the minimum count is 0")?;
        self.iter().try_for_each(|set| {
            ensure(set.count() >= self.min_count(), "a set is not frequent")?;
            check_count(set.ids.iter().copied(), set.count, &self.origin)
        })
    }
}
