//! The pieces of a FIMI line, formatted once and copied many times.

use super::labels::LabelTexts;
use super::lines::PADDING;
use crate::branchless::{copy_padded, grow};

/// The text of a stack of labels.
pub(super) struct Prefix {
    text: Vec<u8>,
    /// Where each label starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Prefix {
    pub(super) fn new() -> Self {
        Self { text: vec![0; 4 * PADDING], bounds: vec![0] }
    }

    /// Makes `id` the label at `position` and forgets the later ones.
    #[inline(always)]
    pub(super) fn place(&mut self, position: usize, id: u32, labels: &LabelTexts) {
        let (label, len) = labels.get(id);
        grow(&mut self.bounds, position + 2);
        let start = self.bounds[position];
        grow(&mut self.text, start + len + PADDING);
        copy_padded::<_, 16>(label, len, &mut self.text[start..]);
        self.bounds[position + 1] = start + len;
    }

    /// The text of the labels at `start..end` with padding after it, and its length.
    #[inline(always)]
    pub(super) fn get(&self, start: usize, end: usize) -> (&[u8], usize) {
        (&self.text[self.bounds[start]..], self.bounds[end] - self.bounds[start])
    }
}

/// Up to 15 bytes of text, with their number in the last byte.
pub(super) type Short = [u8; 16];

/// Recently formatted counts. Results crowd just above the minimum count, so few are distinct.
pub(super) struct CountTexts {
    counts: Vec<u32>,
    texts: Vec<Short>,
    around: [&'static str; 2],
}

impl CountTexts {
    /// Counts up to `max_count` will be put between the two texts of `around`.
    pub(super) fn new(max_count: u32, around: [&'static str; 2]) -> Self {
        let slots = (max_count.min(2047) as usize + 1).next_power_of_two();
        Self { counts: vec![0; slots], texts: vec![[0; 16]; slots], around }
    }

    /// The text for a count of at least 1, and its length.
    #[inline(always)]
    pub(super) fn get(&mut self, count: u32) -> (Short, usize) {
        let slot = count as usize & (self.counts.len() - 1);
        if self.counts[slot] != count {
            self.format(slot, count);
        }
        (self.texts[slot], usize::from(self.texts[slot][15] % 16))
    }

    #[inline(never)]
    fn format(&mut self, slot: usize, count: u32) {
        let mut digits = itoa::Buffer::new();
        let mut len = 0;
        for byte in [self.around[0], digits.format(count), self.around[1]].into_iter().flat_map(str::bytes) {
            self.texts[slot][len] = byte;
            len += 1;
        }
        self.texts[slot][15] = len as u8;
        self.counts[slot] = count;
    }
}
