//! The FIMI format: one basket a line, labels separated by blanks.

use super::spmf::Metadata;
use crate::Result;
use crate::branchless::{grow, set_bits};
use crate::io::FileErrorKind;
use crate::io::read::loader::Loader;
use crate::io::read::text::{Text, split_lines};
use crate::simd::{Kernels, SimdLevel, dispatch};

/// In [`Parser::ids_by_number`], a number that has not been seen.
const UNSEEN: u32 = u32::MAX;

pub(in crate::io::read) fn read(mut text: Text<'_>, metadata: &mut Metadata, loader: &mut Loader<'_>) -> Result<()> {
    metadata.begin_file(text.head()?, loader.options.as_is);
    let mut parser =
        Parser { loader, metadata, line: text.line, basket: Vec::new(), ids_by_number: Vec::new(), bytes_read: 0 };
    while text.fill(1)? {
        let window = text.window();
        parser.bytes_read = parser.bytes_read.saturating_add(window.len());
        let mut rest = window;
        while let Some(remark) = parser.parse(rest)? {
            let line = split_lines(remark).next().unwrap_or(remark);
            parser.metadata.absorb(line, parser.line)?;
            (rest, parser.line) = (&remark[line.len()..], parser.line + 1);
        }
        text.consume(window.len(), parser.line - text.line);
    }
    Ok(())
}

struct Parser<'a, 'o> {
    loader: &'a mut Loader<'o>,
    metadata: &'a mut Metadata,
    line: u64,
    basket: Vec<u32>,
    /// Most labels are small numbers, whose ids are found here without hashing.
    ids_by_number: Vec<u32>,
    bytes_read: usize,
}

impl Parser<'_, '_> {
    /// Stops at a line that holds no basket, and gives the text from there.
    fn parse<'t>(&mut self, lines: &'t str) -> Result<Option<&'t str>> {
        dispatch!(SimdLevel::new(), simd => self.parse_with(simd, lines))
    }

    /// Finds label starts and line ends 64 bytes at a time, as bit masks.
    #[inline(always)]
    fn parse_with<'t>(&mut self, simd: impl Kernels, lines: &'t str) -> Result<Option<&'t str>> {
        let bytes = lines.as_bytes();
        let (blocks, rest) = bytes.as_chunks::<64>();
        let mut last = [b' '; 64];
        last[..rest.len()].copy_from_slice(rest);
        let (mut blank_before, mut return_before) = (1, 0);
        let (mut len, mut is_blank) = (0, true);
        for (block, offset) in blocks.iter().chain([&last]).zip((0..).step_by(64)) {
            let blanks = simd.bytes_up_to(block, b' ');
            let returns = simd.bytes_among(block, *b"\r");
            let line_ends = returns | simd.bytes_among(block, *b"\n") & !(returns << 1 | return_before);
            let starts = !blanks & (blanks << 1 | blank_before);
            (blank_before, return_before) = (blanks >> 63, returns >> 63);

            grow(&mut self.basket, len + 32);
            for position in set_bits(starts | line_ends) {
                if line_ends >> position & 1 == 1 {
                    if self.loader.admit_row(is_blank && len == 0) {
                        self.loader.add_basket(&self.basket[..len], 1)?;
                        self.loader.evidence.see_first_item(&self.basket[..len], self.loader.builder.labels());
                    }
                    self.line += 1;
                    (len, is_blank) = (0, true);
                    continue;
                }
                let start = offset + position;
                let known = small_number(&bytes[start..]).and_then(|number| self.ids_by_number.get(number));
                self.basket[len] = match known {
                    Some(&id) if id != UNSEEN => id,
                    _ if len == 0 && is_blank && self.metadata.claims(&lines[start..]) => {
                        return Ok(Some(&lines[start..]));
                    }
                    _ => match self.intern(&lines[start..])? {
                        Some(id) => id,
                        None => {
                            is_blank = false;
                            continue;
                        }
                    },
                };
                len += 1;
            }
        }
        Ok(None)
    }

    /// Interns the label at the start of `rest`, unless it means "absent".
    #[inline(never)]
    fn intern(&mut self, rest: &str) -> Result<Option<u32>> {
        let label = &rest[..rest.bytes().position(|byte| byte <= b' ').unwrap_or(rest.len())];
        if let Some(id) = self.loader.builder.id(label) {
            return Ok(Some(self.remember(rest, id)));
        }
        if label.trim().contains(char::is_whitespace) {
            return Err(FileErrorKind::Syntax {
                expected: "plain spaces or tabs between labels, not no-break or wide ones",
            }
            .at(self.line));
        }
        self.loader.item(label, self.line)
    }

    fn remember(&mut self, rest: &str, id: u32) -> u32 {
        // The table may only grow in proportion to the input.
        if let Some(number) = small_number(rest.as_bytes()).filter(|&number| number < self.bytes_read) {
            if self.ids_by_number.len() <= number {
                self.ids_by_number.resize(number + 1, UNSEEN);
            }
            self.ids_by_number[number] = id;
        }
        id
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
