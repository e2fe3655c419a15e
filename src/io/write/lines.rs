//! Lines of text on their way from a working thread to the destination.

use std::io::Write;
use std::ops::ControlFlow;

use crate::branchless::grow;
use crate::error::file::io_error;
use crate::results::Gate;
use crate::run::Flow;

/// Bytes after which lines are written: enough to make the call cheap, and still within the
/// second-level cache.
const BYTES_PER_WRITE: usize = 1 << 17;

/// Spare bytes after any text that is copied in whole vectors.
pub(super) const PADDING: usize = 64;

/// The destination, shared by the working threads.
pub(super) trait LineGate: Sync {
    /// Writes `text`, which is `lines` lines, or as many as the result limit allows.
    fn write_lines(&self, text: &[u8], lines: usize) -> Flow;
}

impl<W: Write + Send> LineGate for Gate<'_, W> {
    fn write_lines(&self, text: &[u8], lines: usize) -> Flow {
        self.deliver(lines, |destination, allowed| {
            let allowed_lines = || text.split_inclusive(|&byte| byte == b'\n').take(allowed).map(<[u8]>::len).sum();
            let len = if allowed == lines { text.len() } else { allowed_lines() };
            destination.write_all(&text[..len]).map(ControlFlow::Continue).map_err(io_error)
        })
    }
}

/// A buffer of whole lines, one for each result.
pub(super) struct Lines<'a> {
    gate: &'a dyn LineGate,
    bytes: Vec<u8>,
    len: usize,
    lines: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(gate: &'a dyn LineGate) -> Self {
        Self { gate, bytes: Vec::new(), len: 0, lines: 0 }
    }

    /// Room for `bytes` more bytes, and padding.
    #[inline(always)]
    pub(super) fn draft(&mut self, bytes: usize) -> &mut [u8] {
        grow(&mut self.bytes, self.len + bytes + PADDING);
        &mut self.bytes[self.len..]
    }

    /// Keeps the first `bytes` of the draft, which are `lines` lines.
    #[inline(always)]
    pub(super) fn commit(&mut self, bytes: usize, lines: usize) -> Flow {
        self.len += bytes;
        self.lines += lines;
        if self.len >= BYTES_PER_WRITE { self.flush() } else { Ok(()) }
    }

    #[inline(never)]
    pub(super) fn flush(&mut self) -> Flow {
        let (text, lines) = (&self.bytes[..std::mem::take(&mut self.len)], std::mem::take(&mut self.lines));
        if lines == 0 { Ok(()) } else { self.gate.write_lines(text, lines) }
    }
}
