//! The FIMI format: one basket a line, labels separated by blanks.

use super::Loader;
use super::text::Text;
use crate::Result;
use crate::simd::{Kernels, SimdLevel, dispatch, grow, set_bits};

/// In [`Parser::ids_by_number`], a number that has not been seen.
const UNSEEN: u32 = u32::MAX;

pub(super) fn read(mut text: Text<'_>, loader: &mut Loader) -> Result<()> {
    let mut parser = Parser { loader, line: 1, basket: Vec::new(), ids_by_number: Vec::new(), bytes_read: 0 };
    while let Some(chunk) = text.next_chunk(parser.line)? {
        parser.bytes_read += chunk.len();
        dispatch!(SimdLevel::new(), simd => parser.parse(simd, chunk))?;
    }
    Ok(())
}

struct Parser<'a> {
    loader: &'a mut Loader,
    line: u64,
    basket: Vec<u32>,
    /// Most labels are small numbers, whose ids are found here without hashing.
    ids_by_number: Vec<u32>,
    bytes_read: usize,
}

impl Parser<'_> {
    /// Finds label starts and line ends 64 bytes at a time, as bit masks.
    #[inline(always)]
    fn parse(&mut self, simd: impl Kernels, chunk: &str) -> Result<()> {
        let bytes = chunk.as_bytes();
        let (blocks, rest) = bytes.as_chunks::<64>();
        let mut last = [b' '; 64];
        last[..rest.len()].copy_from_slice(rest);
        let (mut blank_before, mut return_before) = (1, 0);
        let mut len = 0;
        for (block, offset) in blocks.iter().chain([&last]).zip((0..).step_by(64)) {
            let blanks = simd.bytes_within(block, 0, b' ');
            let returns = simd.bytes_within(block, b'\r', b'\r');
            let line_ends = returns | simd.bytes_within(block, b'\n', b'\n') & !(returns << 1 | return_before);
            let starts = !blanks & (blanks << 1 | blank_before);
            (blank_before, return_before) = (blanks >> 63, returns >> 63);

            grow(&mut self.basket, len + 32);
            for position in set_bits(starts | line_ends) {
                if line_ends >> position & 1 == 1 {
                    self.loader.add_row(&self.basket[..len])?;
                    self.line += 1;
                    len = 0;
                    continue;
                }
                let start = offset + position;
                let known = small_number(&bytes[start..]).and_then(|number| self.ids_by_number.get(number));
                self.basket[len] = match known {
                    Some(&id) if id != UNSEEN => id,
                    _ => self.intern(&chunk[start..])?,
                };
                len += 1;
            }
        }
        Ok(())
    }

    /// Interns the label at the start of `rest`.
    #[inline(never)]
    fn intern(&mut self, rest: &str) -> Result<u32> {
        let len = rest.bytes().position(|byte| byte <= b' ').unwrap_or(rest.len());
        let id = self.loader.intern(&rest[..len], self.line)?;
        // The table may only grow in proportion to the input.
        if let Some(number) = small_number(rest.as_bytes()).filter(|&number| number < self.bytes_read) {
            if self.ids_by_number.len() <= number {
                self.ids_by_number.resize(number + 1, UNSEEN);
            }
            self.ids_by_number[number] = id;
        }
        Ok(id)
    }
}

/// The value of the label at the start of `bytes`, if it is a number of up to seven digits in its
/// usual spelling. `007` is another label than `7`. All digits are converted at once.
#[inline(always)]
fn small_number(bytes: &[u8]) -> Option<usize> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(*bytes.first_chunk()?);
    let digits = word ^ (EACH_BYTE * u64::from(b'0'));
    let non_digits = (digits.wrapping_add(EACH_BYTE * (0x80 - 10)) | digits) & (EACH_BYTE * 0x80);
    let bits = non_digits.trailing_zeros() & !7;
    let is_padded = (digits as u8 == 0) & (bits > 8);
    if (non_digits == 0) | (word.wrapping_shr(bits) as u8 > b' ') | is_padded {
        return None;
    }
    let digits = digits.wrapping_shl(64 - bits);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some((quads.wrapping_mul(10_000 << 32 | 1) >> 32) as usize)
}
