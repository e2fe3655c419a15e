//! The long lists of a body: written without a copy, and read into chunks.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::record::{Flaw, ensure};
use crate::db::Origin;
use crate::results::Chunk;

/// Ids after which a chunk is closed, far below what its `u32` offsets reach.
const IDS_PER_CHUNK: usize = 1 << 20;

/// Serialises as a `Vec` of the `len` values that `values` gives anew on each call.
pub(super) fn streamed<I: Iterator<Item: Serialize>>(len: usize, values: impl Fn() -> I) -> impl Serialize {
    struct Streamed<F>(usize, F);

    impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut list = serializer.serialize_seq(Some(self.0))?;
            self.1().try_for_each(|value| list.serialize_element(&value))?;
            list.end()
        }
    }

    Streamed(len, values)
}

/// Takes a set of `len` items off the front of `items`.
pub(super) fn take_set<'a, T>(items: &mut &'a [u32], len: u32, origin: &Origin<T>) -> Result<&'a [u32], Flaw> {
    let set =
        items.split_off(..len as usize).filter(|set| !set.is_empty()).ok_or("a set is empty or runs past the items")?;
    ensure(set.is_sorted_by(|left, right| left < right), "a set's items do not ascend")?;
    ensure((set[set.len() - 1] as usize) < origin.labels().len(), "a set has an unknown item")?;
    Ok(set)
}

/// Checks the count of a set against those of its items.
pub(super) fn check_count<T>(mut ids: impl Iterator<Item = u32>, count: u32, origin: &Origin<T>) -> Result<(), Flaw> {
    ensure(
        ids.all(|id| (1..=origin.item_counts[id as usize]).contains(&count)),
        "a set is in no basket, or in more than one of its items is",
    )
}

/// The chunk that takes the next record.
pub(super) fn open_chunk<R>(chunks: &mut Vec<Chunk<R>>) -> &mut Chunk<R> {
    if chunks.last().is_none_or(|chunk| chunk.ids.len() >= IDS_PER_CHUNK) {
        chunks.push(Chunk { ids: Vec::new(), records: Vec::new() });
    }
    let last = chunks.len() - 1;
    &mut chunks[last]
}
