//! The order of results by count.

use super::lexicographic::{pack, sort_by_packed_key};
use super::{SetRecord, set_at, sort_lexicographically};
use crate::interrupt::Interrupt;
use crate::results::{Slot, Store};

/// What sorting takes for each result, at most.
pub(crate) const SORT_BYTES: u128 = 48;

/// The slots of the first `limit` of `sets`, whose ids are below `id_bound`: most frequent first, then
/// shortest, then by their ids.
pub(crate) fn order_by_count<I: Interrupt>(
    sets: &Store<SetRecord>,
    id_bound: usize,
    limit: u64,
    interrupt: &I,
) -> Result<Vec<Slot>, I::Error> {
    let keyed = sets.slots().map(|slot| {
        let (ids, count) = set_at(sets.locate(slot));
        (u64::from(!count) << 32, slot, ids)
    });
    sort_by_key_then_ids(keyed, |slot| set_at(sets.locate(slot)).0, id_bound, limit, interrupt)
}

/// The first `limit` slots by their keys, then by the length of their ids, then by those, and then as
/// they are stored. `ids_at` gives the same ids again.
pub(crate) fn sort_by_key_then_ids<'a, I: Interrupt>(
    results: impl Iterator<Item = (u64, Slot, &'a [u32])>,
    ids_at: impl Fn(Slot) -> &'a [u32],
    id_bound: usize,
    limit: u64,
    interrupt: &I,
) -> Result<Vec<Slot>, I::Error> {
    // The second key is read now, in the stored order; once sorted, the ids are scattered in memory.
    const LEN_BITS: u32 = 6;
    const LONG: usize = (1 << LEN_BITS) - 1;
    let second_key = |ids: &[u32]| match ids.len() {
        len @ ..LONG => (len as u64) << (u64::BITS - LEN_BITS) | pack(ids, id_bound, u64::BITS - LEN_BITS),
        len => (LONG as u64) << (u64::BITS - LEN_BITS) | len as u64,
    };
    let mut keyed = Vec::with_capacity(results.size_hint().1.unwrap_or(0));
    for (key, slot, ids) in results {
        interrupt.check_at(keyed.len())?;
        keyed.push((key, (second_key(ids), slot)));
    }
    sort_by_packed_key(&mut keyed, interrupt)?;

    let (mut order, mut tie) = (Vec::with_capacity(limit.min(keyed.len() as u64) as usize), Vec::new());
    for run in keyed.chunk_by(|left, right| left.0 == right.0) {
        let room = usize::try_from(limit).unwrap_or(usize::MAX) - order.len();
        if room == 0 {
            break;
        } else if (order.len() ^ (order.len() + run.len())) >> 16 != 0 {
            interrupt.check()?;
        }
        tie.clear();
        tie.extend(run.iter().map(|&(_, second)| second));
        sort_by_packed_key(&mut tie, interrupt)?;
        for tie in tie.chunk_by_mut(|left, right| left.0 == right.0).filter(|tie| tie.len() > 1) {
            sort_lexicographically(tie, id_bound, &ids_at, interrupt)?;
            tie.chunk_by_mut(|left, right| ids_at(left.1) == ids_at(right.1))
                .for_each(|same| same.sort_unstable_by_key(|&(_, slot)| slot));
        }
        order.extend(tie.iter().take(room).map(|&(_, slot)| slot));
    }
    Ok(order)
}
