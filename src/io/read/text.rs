//! The front end of every reader: bytes in, whole lines of UTF-8 out.

use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

use crate::Result;
use crate::io::FileErrorKind;
use crate::io::error::io_error;

/// The longest line, in bytes.
pub(crate) const MAX_LINE: usize = 64 << 20;
/// The longest label, in bytes.
pub(crate) const MAX_LABEL: usize = 64 << 10;
/// Bytes asked of the source at a time. Small inputs start smaller, so that they stay cheap.
const READ_SIZES: std::ops::RangeInclusive<usize> = 4 << 10..=64 << 10;

/// Decodes a source and cuts it into chunks at line ends.
pub(super) struct Text<'a> {
    source: &'a mut dyn Read,
    decoder: Decoder,
    raw: Vec<u8>,
    decoded: String,
    /// The length of the chunk last handed out, which is still at the front of `decoded`.
    handed_out: usize,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Reading,
    Ended,
    /// The text after `decoded` is malformed.
    Malformed,
}

impl<'a> Text<'a> {
    /// A byte-order mark overrides `encoding`.
    pub(super) fn new(source: &'a mut dyn Read, encoding: &'static Encoding) -> Self {
        let raw = vec![0; *READ_SIZES.start()];
        Self {
            source,
            decoder: encoding.new_decoder(),
            raw,
            decoded: String::new(),
            handed_out: 0,
            state: State::Reading,
        }
    }

    /// The next lines, each with its `\n`, `\r\n` or `\r`. `line` is the number of the first, for
    /// errors; the lines before a fault are handed out before it is reported.
    pub(super) fn next_chunk(&mut self, line: u64) -> Result<Option<&str>> {
        self.decoded.drain(..std::mem::take(&mut self.handed_out));
        let mut searched = 0;
        loop {
            // A `\r` at the very end may be half of a `\r\n`.
            let bytes = self.decoded.as_bytes();
            let settled = bytes.len() - usize::from(self.state == State::Reading && bytes.ends_with(b"\r"));
            let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
            let first_line =
                searched + bytes[searched..settled].iter().position(is_line_end).unwrap_or(settled - searched);
            if first_line > MAX_LINE {
                return Err(FileErrorKind::TooLong { what: "line", limit: MAX_LINE }.at(line));
            }
            if let Some(last) = bytes[first_line..settled].iter().rposition(is_line_end) {
                self.handed_out = first_line + last + 1;
                return Ok(Some(&self.decoded[..self.handed_out]));
            }
            searched = settled;
            match self.state {
                State::Reading => self.decode_more()?,
                State::Ended if bytes.is_empty() => return Ok(None),
                State::Ended => self.decoded.push('\n'),
                State::Malformed => {
                    return Err(FileErrorKind::Encoding { encoding: self.decoder.encoding().name() }.at(line));
                }
            }
        }
    }

    fn decode_more(&mut self) -> Result<()> {
        let len = match self.source.read(&mut self.raw) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result.map_err(io_error)?,
        };
        let start = self.decoded.len();
        self.decoded.reserve(self.decoder.max_utf8_buffer_length_without_replacement(len).unwrap_or(0));
        self.state =
            match self.decoder.decode_to_string_without_replacement(&self.raw[..len], &mut self.decoded, len == 0).0 {
                DecoderResult::InputEmpty if len == 0 => State::Ended,
                DecoderResult::InputEmpty => State::Reading,
                DecoderResult::Malformed(..) | DecoderResult::OutputFull => State::Malformed,
            };
        // No text has NULs, but UTF-16 read as UTF-8 does, and would give labels that look right.
        if let Some(nul) = self.decoded[start..].find('\0') {
            self.decoded.truncate(start + nul);
            self.state = State::Malformed;
        }
        if len == self.raw.len() && len < *READ_SIZES.end() {
            self.raw.resize(2 * len, 0);
        }
        Ok(())
    }
}
