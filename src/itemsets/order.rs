//! The order of itemsets by count.

use super::{SetRecord, set_at, sort_lexicographically};
use crate::Result;
use crate::results::{Slot, Store};

/// The slots of `sets`, whose ids are below `id_bound`: most frequent first, then shortest, then by
/// their ids. `check` may stop the work.
pub(crate) fn order_by_count(
    sets: &Store<SetRecord>,
    id_bound: usize,
    check: &dyn Fn() -> Result<()>,
) -> Result<Vec<Slot>> {
    let keyed = sets.slots().map(|slot| {
        let (ids, count) = set_at(sets.locate(slot));
        (u64::from(!count) << 32 | ids.len() as u64, slot)
    });
    let mut keyed: Vec<(u64, Slot)> = keyed.collect();
    super::lexicographic::sort_by_packed_key(&mut keyed, check)?;
    for tie in keyed.chunk_by_mut(|left, right| left.0 == right.0).filter(|tie| tie.len() > 1) {
        sort_lexicographically(tie, id_bound, |slot| set_at(sets.locate(slot)).0, check)?;
    }
    Ok(keyed.into_iter().map(|(_, slot)| slot).collect())
}
