//! Sorting lists of ids as words are sorted in a dictionary, the first step in building a prefix tree.

/// Ranges longer than this are halved first, so that no single sort delays a cancellation.
const LONGEST_SORT: usize = 1 << 19;

/// Sorts `handles` by the lists that `list` gives for them, whose ids are all below `id_bound`.
/// The `u64` beside each handle is scratch space. `check` is called now and then, and may stop the
/// sort.
///
/// Comparing lists chases pointers. Instead, as many ids as fit are packed into the `u64`, and only
/// runs of equal keys go on to the next ids.
pub(crate) fn sort_lexicographically<'a, H: Copy, E>(
    handles: &mut [(u64, H)],
    id_bound: usize,
    list: impl Fn(H) -> &'a [u32],
    check: &dyn Fn() -> Result<(), E>,
) -> Result<(), E> {
    let id_bits = id_bits(id_bound);
    let ids_per_key = (u64::BITS / id_bits) as usize;
    let mut unsorted = vec![(handles, 0)];
    let mut unchecked = 0;
    while let Some((run, offset)) = unsorted.pop() {
        for part in run.chunks_mut(LONGEST_SORT) {
            unchecked += part.len();
            if unchecked >= LONGEST_SORT {
                unchecked = 0;
                check()?;
            }
            for (key, handle) in part {
                *key = pack(&list(*handle)[offset..], id_bound, u64::BITS);
            }
        }
        sort_by_packed_key(run, check)?;
        let ties = run.chunk_by_mut(|left, right| left.0 == right.0);
        let undecided = ties.filter(|tie| tie.len() > 1 && tie[0].0.trailing_zeros() < id_bits);
        unsorted.extend(undecided.map(|tie| (tie, offset + ids_per_key)));
    }
    Ok(())
}

#[inline(always)]
fn id_bits(id_bound: usize) -> u32 {
    id_bound.max(1).ilog2() + 1
}

/// As many of `ids` as fit in `bits`, as a number that sorts as they do. Each is stored plus one, so
/// that a list that has ended sorts first.
#[inline(always)]
pub(super) fn pack(ids: &[u32], id_bound: usize, bits: u32) -> u64 {
    let id_bits = id_bits(id_bound);
    let room = (bits / id_bits) as usize;
    let ids = &ids[..ids.len().min(room)];
    let packed = ids.iter().fold(0, |packed, &id| packed << id_bits | (u64::from(id) + 1));
    packed.unbounded_shl((room - ids.len()) as u32 * id_bits)
}

pub(super) fn sort_by_packed_key<H, E>(run: &mut [(u64, H)], check: &dyn Fn() -> Result<(), E>) -> Result<(), E> {
    if run.len() <= LONGEST_SORT {
        run.sort_unstable_by_key(|&(key, _)| key);
        return Ok(());
    }
    let (lower, _, upper) = run.select_nth_unstable_by_key(run.len() / 2, |&(key, _)| key);
    [lower, upper].into_iter().try_for_each(|half| check().and_then(|()| sort_by_packed_key(half, check)))
}

/// The number of leading ids that two lists share.
#[inline]
pub(crate) fn common_prefix(left: &[u32], right: &[u32]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
