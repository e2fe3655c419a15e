//! Finding delimiters 64 bytes at a time.

use crate::simd::{Kernels, SimdLevel, dispatch};

/// The positions in a text of any of `N` bytes, ascending. Cells are too short for a library search
/// to pay for each, and a loop over their bytes mispredicts once a cell; one mask serves many cells.
pub(super) struct Finder<'a, const N: usize> {
    text: &'a [u8],
    wanted: [u8; N],
    /// The start of the block that `found` is about.
    block: usize,
    found: u64,
}

impl<'a, const N: usize> Finder<'a, N> {
    /// None of `wanted` may be NUL.
    #[inline(always)]
    pub(super) fn new(text: &'a str, start: usize, wanted: [u8; N]) -> Self {
        let mut finder = Self { text: text.as_bytes(), wanted, block: start, found: 0 };
        finder.load();
        finder
    }

    #[inline(always)]
    fn load(&mut self) {
        let rest = self.text.get(self.block..).unwrap_or_default();
        let mut padded = [0; 64];
        let block = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        // The baseline instructions need no check at run time, so this is inlined.
        self.found = dispatch!(SimdLevel::baseline(), simd => simd.bytes_among(block, self.wanted));
    }
}

impl<const N: usize> Iterator for Finder<'_, N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            self.block += 64;
            if self.block >= self.text.len() {
                return None;
            }
            self.load();
        }
        let position = self.block + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(position)
    }
}

/// The quote that closes the one at `opening`, and whether there is neither a line end nor a doubled
/// quote, which stands for a literal one, between them.
#[inline]
pub(super) fn closing_quote(text: &str, opening: usize) -> Option<(usize, bool)> {
    let (bytes, mut is_plain) = (text.as_bytes(), true);
    let mut marks = Finder::new(text, opening + 1, *b"\"\r\n");
    loop {
        let mark = marks.next()?;
        if bytes[mark] == b'"' {
            if bytes.get(mark + 1) != Some(&b'"') {
                return Some((mark, is_plain));
            }
            marks.next();
        }
        is_plain = false;
    }
}
