//! The FIMI format: one basket a line, labels separated by blanks.

use super::label::{excerpt, is_integer};
use super::loader::Loader;
use super::spmf::{MARKS, Metadata};
use super::text::{Text, split_lines};
use crate::Result;
use crate::branchless::{grow, set_bits};
use crate::error::file::suspicious;
use crate::io::FileErrorKind;
use crate::simd::{Kernels, SimdLevel, dispatch};

/// In [`Parser::ids_by_number`], a number that has not been seen.
const UNSEEN: u32 = u32::MAX;

pub(super) fn read(mut text: Text<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let mut metadata = Metadata::default();
    let line = text.line;
    if !loader.options.as_is {
        metadata.is_spmf = inspect(text.head()?, line)?;
    }
    let mut parser = Parser { loader, line, basket: Vec::new(), ids_by_number: Vec::new(), bytes_read: 0 };
    while text.fill(1)? {
        let window = text.window();
        parser.bytes_read = parser.bytes_read.saturating_add(window.len());
        let marks = if metadata.is_spmf { &MARKS[..] } else { &MARKS[..1] };
        if marks.iter().any(|&mark| window.contains(mark)) {
            for line in split_lines(window) {
                if metadata.absorb(line, parser.line)? { parser.line += 1 } else { parser.parse(line)? }
            }
        } else {
            parser.parse(window)?;
        }
        text.consume(window.len(), parser.line - text.line);
    }
    metadata.rename(&mut loader.builder);
    Ok(())
}

/// Refuses a file that seems to be something else, and tells whether it has SPMF's comment lines:
/// marked lines in a file that is otherwise numbers.
fn inspect(head: &str, first_line: u64) -> Result<bool> {
    let lines = split_lines(head).map(str::trim).zip(first_line..).filter(|(text, _)| !text.is_empty());
    let (marked, data): (Vec<_>, Vec<_>) = lines.take(200).partition(|(text, _)| text.starts_with(MARKS));
    let is_numbers = |(text, _): &(&str, u64)| text.split_ascii_whitespace().all(is_integer);
    let most = |test: fn(&str) -> bool| data.iter().filter(|(text, _)| test(text)).count() * 2 > data.len();
    let Some(&(first, line)) = data.first() else { return Ok(false) };
    // Binned values such as `age=[18,40)` hold commas too.
    if most(|text| text.contains([',', ';', '|']) && !text.contains('=')) {
        Err(suspicious("most lines hold separators, as in CSV", "read it in the basket layout", line))
    } else if most(|text| {
        text.ends_with("-1 -2") || text.matches(':').count() == 2 && text.split([' ', ':']).all(is_integer)
    }) {
        Err(suspicious("the lines look like SPMF's sequences or utilities", "convert them to baskets", line))
    } else if first.starts_with("```")
        || data.len() > 3 && !first.contains(|letter: char| letter.is_numeric()) && data[1..].iter().all(is_numbers)
    {
        Err(suspicious(format!("{:?} looks like a title", excerpt(first)), "use option `skip_rows`", line))
    } else {
        Ok(!marked.is_empty() && data.iter().all(is_numbers))
    }
}

struct Parser<'a, 'o> {
    loader: &'a mut Loader<'o>,
    line: u64,
    basket: Vec<u32>,
    /// Most labels are small numbers, whose ids are found here without hashing.
    ids_by_number: Vec<u32>,
    bytes_read: usize,
}

impl Parser<'_, '_> {
    fn parse(&mut self, lines: &str) -> Result<()> {
        dispatch!(SimdLevel::new(), simd => self.parse_with(simd, lines))
    }

    /// Finds label starts and line ends 64 bytes at a time, as bit masks.
    #[inline(always)]
    fn parse_with(&mut self, simd: impl Kernels, lines: &str) -> Result<()> {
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
                    }
                    self.line += 1;
                    (len, is_blank) = (0, true);
                    continue;
                }
                let start = offset + position;
                let known = small_number(&bytes[start..]).and_then(|number| self.ids_by_number.get(number));
                self.basket[len] = match known {
                    Some(&id) if id != UNSEEN => id,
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
        Ok(())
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
