//! Helpers for hot loops, which spare them a branch or a call for each element.

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// Makes `buffer` at least `len` long. Hot loops write by index into such buffers, and past their
/// logical end, so that they need no branch for each element.
#[inline(always)]
pub(crate) fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    #[cold]
    #[inline(never)]
    fn extend<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
        buffer.resize(len + len / 8 + 64, T::default());
    }
    if buffer.len() < len {
        extend(buffer, len);
    }
}

/// Copies `len` elements in whole steps of `STEP`, so up to `STEP` more. Both slices must have
/// that room. For short runs this is one load and one store instead of a call to `memcpy`.
#[inline(always)]
pub(crate) fn copy_padded<T: Copy, const STEP: usize>(source: &[T], len: usize, target: &mut [T]) {
    debug_assert!(source.len().min(target.len()) >= len.max(1).next_multiple_of(STEP), "there is room past the end");
    target[..STEP].copy_from_slice(&source[..STEP]);
    let mut done = STEP;
    while done < len {
        target[done..done + STEP].copy_from_slice(&source[done..done + STEP]);
        done += STEP;
    }
}
