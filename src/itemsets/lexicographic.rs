//! Sorting lists of ids as words are sorted in a dictionary, the first step in building a prefix tree.

use crate::interrupt::{Interrupt, STEPS_PER_CHECK};
use crate::results::Packer;

/// Ranges longer than this are split first, so that no single sort delays a cancellation.
const LONGEST_SORT: usize = 1 << 19;

/// Sorts `handles` by the lists that `list` gives for them, whose ids are all below `id_bound`.
/// The `u64` beside each handle is scratch space.
///
/// Comparing lists chases pointers. Instead, as many ids as fit are packed into the `u64`, and only
/// runs of equal keys go on to the next ids.
pub(crate) fn sort_lexicographically<'a, H: Copy, I: Interrupt>(
    handles: &mut [(u64, H)],
    id_bound: usize,
    list: impl Fn(H) -> &'a [u32],
    interrupt: &I,
) -> Result<(), I::Error> {
    let packer = Packer::new(id_bound, u64::BITS);
    let mut unsorted = vec![(handles, 0)];
    let mut unchecked = 0;
    while let Some((run, offset)) = unsorted.pop() {
        for part in run.chunks_mut(STEPS_PER_CHECK) {
            unchecked += part.len();
            if unchecked >= STEPS_PER_CHECK {
                unchecked = 0;
                interrupt.check()?;
            }
            for (key, handle) in part {
                *key = packer.pack(&list(*handle)[offset..]);
            }
        }
        sort_by_packed_key(run, interrupt)?;
        let ties = run.chunk_by_mut(|left, right| left.0 == right.0);
        let undecided = ties.filter(|tie| tie.len() > 1 && tie[0].0.trailing_zeros() < packer.id_bits);
        unsorted.extend(undecided.map(|tie| (tie, offset + packer.room)));
    }
    Ok(())
}

/// Sorts by the `u64`, in parts short enough to be interrupted.
pub(crate) fn sort_by_packed_key<H, I: Interrupt>(mut run: &mut [(u64, H)], interrupt: &I) -> Result<(), I::Error> {
    while run.len() > LONGEST_SORT {
        let mut sample: Vec<u64> = run.iter().step_by(run.len() / 101).map(|&(key, _)| key).collect();
        sample.sort_unstable();
        let pivot = sample[sample.len() / 2];
        let (lower, rest) = partition(run, |key| key < pivot, interrupt)?;
        // With no key below the pivot, those equal to it are in their place.
        let (lower, rest) =
            if lower.is_empty() { (lower, partition(rest, |key| key == pivot, interrupt)?.1) } else { (lower, rest) };
        let (shorter, longer) = if lower.len() < rest.len() { (lower, rest) } else { (rest, lower) };
        sort_by_packed_key(shorter, interrupt)?;
        run = longer;
    }
    run.sort_unstable_by_key(|&(key, _)| key);
    if run.len() < STEPS_PER_CHECK { Ok(()) } else { interrupt.check() }
}

type Handles<'a, H> = &'a mut [(u64, H)];

/// Moves the keys that are `in_front` there, and gives both parts.
fn partition<'a, H, I: Interrupt>(
    run: Handles<'a, H>,
    in_front: impl Fn(u64) -> bool,
    interrupt: &I,
) -> Result<(Handles<'a, H>, Handles<'a, H>), I::Error> {
    let mut front = 0;
    for index in 0..run.len() {
        interrupt.check_at(index)?;
        let moves = in_front(run[index].0);
        run.swap(front, index);
        front += usize::from(moves);
    }
    Ok(run.split_at_mut(front))
}

/// The number of leading ids that two lists share.
#[inline]
pub(crate) fn common_prefix(left: &[u32], right: &[u32]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interrupt::Never;

    #[test]
    fn a_run_that_is_split_is_sorted_whatever_its_ties() {
        let mut random = fastrand::Rng::with_seed(5);
        for bound in [1, 3, u64::MAX] {
            let mut run: Vec<(u64, usize)> = (0..3 * LONGEST_SORT).map(|index| (random.u64(..bound), index)).collect();
            let original = run.clone();
            let Ok(()) = sort_by_packed_key(&mut run, &Never);
            assert!(run.is_sorted_by_key(|&(key, _)| key));
            run.sort_unstable_by_key(|&(_, index)| index);
            assert!(run == original);
        }
    }
}
