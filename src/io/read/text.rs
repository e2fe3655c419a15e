//! The front end of every reader: bytes in, whole lines of UTF-8 out.

use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

use crate::error::file::io_error;
use crate::io::FileErrorKind;
use crate::{Error, Result};

/// The longest line or row, in bytes.
pub(crate) const MAX_LINE: usize = 64 << 20;
/// The bytes at the start of a file from which its separator and its header are found.
pub(crate) const HEAD_BYTES: usize = 64 << 10;
/// UTF-16 and most binary files have a NUL within this many bytes.
const SIGNATURE_BYTES: usize = 8;
/// Bytes asked of the source at a time. Small inputs start smaller, so that they stay cheap.
const READ_SIZES: std::ops::RangeInclusive<usize> = 4 << 10..=64 << 10;

/// A window of whole lines that moves through a source.
pub(super) struct Text<'a> {
    source: &'a mut dyn Read,
    decoder: Decoder,
    raw: Vec<u8>,
    decoded: String,
    /// The window is `decoded[start..end]`. An unfinished line may follow.
    start: usize,
    end: usize,
    bytes_decoded: usize,
    has_ended: bool,
    /// The number of the window's first line.
    pub(super) line: u64,
}

impl<'a> Text<'a> {
    /// A byte-order mark overrides `encoding`.
    pub(super) fn new(source: &'a mut dyn Read, encoding: &'static Encoding) -> Self {
        let (decoder, raw) = (encoding.new_decoder(), vec![0; *READ_SIZES.start()]);
        Self {
            source,
            decoder,
            raw,
            decoded: String::new(),
            start: 0,
            end: 0,
            bytes_decoded: 0,
            has_ended: false,
            line: 1,
        }
    }

    /// Lines that each end in `\n`, `\r\n` or `\r`.
    #[inline(always)]
    pub(super) fn window(&self) -> &str {
        &self.decoded[self.start..self.end]
    }

    /// Drops the window's first `bytes`, which are `lines` lines.
    #[inline(always)]
    pub(super) fn consume(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.line += lines;
    }

    /// Widens the window to at least `bytes`, and tells whether the source had that many.
    pub(super) fn fill(&mut self, bytes: usize) -> Result<bool> {
        while self.end - self.start < bytes {
            if self.has_ended {
                return Ok(false);
            }
            self.decode_more()?;
        }
        Ok(true)
    }

    /// The whole lines that cover the next [`HEAD_BYTES`], however the source cut its reads.
    pub(super) fn head(&mut self) -> Result<&str> {
        self.fill(HEAD_BYTES)?;
        let window = self.window();
        let last_end = window.bytes().skip(HEAD_BYTES - 1).position(|byte| is_line_end(&byte));
        Ok(last_end.map_or(window, |offset| &window[..HEAD_BYTES + offset]))
    }

    /// Consumes the next line, and gives its number and its text with the line end.
    pub(super) fn next_line(&mut self) -> Result<Option<(u64, &str)>> {
        self.fill(1)?;
        let Some(len) = split_lines(self.window()).next().map(str::len) else { return Ok(None) };
        self.consume(len, 1);
        Ok(Some((self.line - 1, &self.decoded[self.start - len..self.start])))
    }

    fn decode_more(&mut self) -> Result<()> {
        let len = match self.source.read(&mut self.raw) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result.map_err(io_error)?,
        };
        self.decoded.drain(..self.start);
        (self.start, self.end) = (0, self.end - self.start);
        let old_len = self.decoded.len();
        self.has_ended = len == 0;
        self.decoded.reserve(self.decoder.max_utf8_buffer_length_without_replacement(len).unwrap_or(0));
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&self.raw[..len], &mut self.decoded, self.has_ended);
        // UTF-16 read as UTF-8 would give labels that look right. Later NULs are only padding.
        let unchecked = SIGNATURE_BYTES.saturating_sub(self.bytes_decoded);
        if self.decoded.as_bytes()[old_len..].iter().take(unchecked).any(|&byte| byte == 0) {
            return Err(FileErrorKind::NotText.at(1));
        }
        self.bytes_decoded = self.bytes_decoded.saturating_add(self.decoded.len() - old_len);
        if result != DecoderResult::InputEmpty {
            return Err(
                self.error_at(self.decoded.len(), FileErrorKind::Encoding { encoding: self.decoder.encoding().name() })
            );
        }
        if self.has_ended && self.decoded.len() > self.end && !self.decoded.ends_with('\r') {
            self.decoded.push('\n');
        }

        // A `\r` at the very end may be half of a `\r\n`, so it waits for the next read.
        let settled = self.decoded.len() - usize::from(!self.has_ended && self.decoded.ends_with('\r'));
        let unsearched = old_len.saturating_sub(1).max(self.end).min(settled);
        let fresh = &self.decoded.as_bytes()[unsearched..settled];
        if unsearched + fresh.iter().position(is_line_end).unwrap_or(fresh.len()) - self.end > MAX_LINE {
            return Err(self.error_at(self.end, FileErrorKind::TooLong { what: "line", limit: MAX_LINE }));
        }
        if let Some(last) = fresh.iter().rposition(is_line_end) {
            self.end = unsearched + last + 1;
        }
        if len == self.raw.len() && len < *READ_SIZES.end() {
            self.raw.resize(2 * len, 0);
        }
        Ok(())
    }

    fn error_at(&self, offset: usize, kind: FileErrorKind) -> Error {
        kind.at(self.line + count_line_ends(&self.decoded[self.start..offset]))
    }
}

#[inline(always)]
pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Each line with its line end.
pub(super) fn split_lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let end = text.as_bytes().iter().position(is_line_end)?;
        let (line, rest) = text.split_at(end + 1 + usize::from(text[end..].starts_with("\r\n")));
        text = rest;
        Some(line)
    })
}

pub(super) fn count_line_ends(text: &str) -> u64 {
    split_lines(text).count() as u64
}
