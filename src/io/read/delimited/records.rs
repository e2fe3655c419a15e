//! Splitting lines into cells.
//!
//! General CSV libraries forgive what must be an error here: a quote that never closes, or text
//! after a closing quote, both of which swallow rows. They also hide blank rows, which are counted.

use crate::Result;
use crate::io::FileErrorKind;
use crate::io::read::finder::Finder;
use crate::io::read::label::{canonical, trim};
use crate::io::read::text::{HEAD_BYTES, MAX_LINE, Text, count_line_ends};

/// The most rows from which a file's shape is judged, and the fewest, however long they are.
const SAMPLE_ROWS: std::ops::RangeInclusive<usize> = 8..=500;

/// Marks the range of a cell that is in [`Cells::unescaped`] rather than in the window.
const UNESCAPED: usize = 1 << (usize::BITS - 1);

/// A row from the start of a file, without its trailing empty cells.
pub(super) struct SampleRow {
    pub(super) line: u64,
    pub(super) cells: Vec<String>,
}

/// The rows of a delimited file.
pub(super) struct Records<'a> {
    text: Text<'a>,
    cells: Cells,
    /// The bytes and lines of the row last handed out, which is still in the window.
    handed_out: (usize, u64),
}

/// One row, its cells trimmed.
pub(super) struct Record<'a> {
    window: &'a str,
    cells: &'a Cells,
    pub(super) line: u64,
}

struct Cells {
    separator: u8,
    ranges: Vec<(usize, usize)>,
    /// The cells that held doubled quotes.
    unescaped: String,
    /// The number of cells up to the last that is not empty.
    extent: usize,
}

enum Parsed {
    /// A row that ends at this offset and spans this many lines.
    Row(usize, u64),
    /// The window ends within a quote that opens this many lines into the row.
    OpenQuote(u64),
    /// A quote that opens this many lines into the row is followed by more text.
    TextAfterQuote(u64),
}

impl<'a> Records<'a> {
    pub(super) fn new(text: Text<'a>, separator: u8) -> Self {
        Self {
            text,
            cells: Cells { separator, ranges: Vec::new(), unescaped: String::new(), extent: 0 },
            handed_out: (0, 0),
        }
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Result<Option<Record<'_>>> {
        self.release();
        let Some(row) = self.parse_at(0, self.text.line)? else { return Ok(None) };
        self.handed_out = row;
        Ok(Some(Record { window: self.text.window(), cells: &self.cells, line: self.text.line }))
    }

    /// The first rows. [`next`](Self::next) will give them again.
    pub(super) fn sample(&mut self) -> Result<Vec<SampleRow>> {
        self.release();
        let (mut rows, mut offset, mut line) = (Vec::new(), 0, self.text.line);
        while rows.len() < *SAMPLE_ROWS.start() || rows.len() < *SAMPLE_ROWS.end() && offset < HEAD_BYTES {
            let Some((end, lines)) = self.parse_at(offset, line)? else { break };
            let record = Record { window: self.text.window(), cells: &self.cells, line };
            rows.push(SampleRow { line, cells: record.cells().map(|cell| canonical(cell).into_owned()).collect() });
            (offset, line) = (end, line + lines);
        }
        Ok(rows)
    }

    #[inline(always)]
    fn release(&mut self) {
        let (bytes, lines) = std::mem::take(&mut self.handed_out);
        self.text.consume(bytes, lines);
    }

    /// Parses the row at `offset` in the window, and gives its end and its number of lines.
    #[inline(always)]
    fn parse_at(&mut self, offset: usize, line: u64) -> Result<Option<(usize, u64)>> {
        if self.text.window().len() == offset && !self.text.fill(offset + 1)? {
            return Ok(None);
        }
        loop {
            let len = self.text.window().len();
            match self.cells.parse(self.text.window(), offset) {
                Parsed::Row(end, lines) => return Ok(Some((end, lines))),
                Parsed::TextAfterQuote(lines) => return Err(FileErrorKind::TextAfterQuote.at(line + lines)),
                Parsed::OpenQuote(lines) => {
                    // Doubling keeps the parsing of a long row linear.
                    self.text.fill((2 * len).min(offset + MAX_LINE))?;
                    if self.text.window().len() == len {
                        return Err(FileErrorKind::UnclosedQuote.at(line + lines));
                    }
                }
            }
        }
    }
}

impl Cells {
    /// `window` ends in a line end, so every scan below stops within it.
    #[inline(always)]
    fn parse(&mut self, window: &str, mut start: usize) -> Parsed {
        let (bytes, separator) = (window.as_bytes(), self.separator);
        let cell_ends = |start: usize| Finder::new(window, start, [separator, b'\n', b'\r']);
        let mut ends = cell_ends(start);
        self.ranges.clear();
        self.unescaped.clear();
        let (mut lines, mut extent) = (0, 0);
        loop {
            let mut end = ends.next().unwrap_or(bytes.len() - 1);
            let mut range = (start, end);
            // Most cells are empty, or start and end with an ordinary character.
            let (first, last) = (bytes[start], bytes[end.saturating_sub(1)]);
            if (end > start) & !(first.is_ascii_graphic() & (first != b'"') & last.is_ascii_graphic()) {
                range = if first == b'"' { range } else { trimmed(window, start, end) };
                if bytes[range.0] == b'"' {
                    let opening = range.0;
                    let Some((closing, is_plain)) = closing_quote(window, opening) else {
                        return Parsed::OpenQuote(lines);
                    };
                    ends = cell_ends(closing + 1);
                    end = ends.next().unwrap_or(bytes.len() - 1);
                    if end > closing + 1 && !trim(&window[closing + 1..end]).is_empty() {
                        return Parsed::TextAfterQuote(lines);
                    }
                    range = trimmed(window, opening + 1, closing);
                    if !is_plain {
                        lines += count_line_ends(&window[opening..closing]);
                        range = self.unescape(&window[range.0..range.1]);
                    }
                }
            }
            self.ranges.push(range);
            extent = if range.1 > range.0 { self.ranges.len() } else { extent };
            start = end + 1;
            if bytes[end] != separator {
                self.extent = extent;
                let is_pair = bytes[end] == b'\r' && bytes.get(start) == Some(&b'\n');
                return Parsed::Row(start + usize::from(is_pair), lines + 1);
            }
        }
    }

    /// Also makes a line break in a cell the same whichever system saved the file.
    fn unescape(&mut self, text: &str) -> (usize, usize) {
        let start = self.unescaped.len();
        self.unescaped.push_str(&text.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n"));
        (UNESCAPED | start, UNESCAPED | self.unescaped.len())
    }
}

#[inline]
fn trimmed(window: &str, start: usize, end: usize) -> (usize, usize) {
    let cell = trim(&window[start..end]);
    let start = cell.as_ptr().addr() - window.as_ptr().addr();
    (start, start + cell.len())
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

impl<'a> Record<'a> {
    /// The number of cells, empty ones included.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.cells.ranges.len()
    }

    /// The number of cells up to the last that is not empty; 0 for a blank row.
    #[inline(always)]
    pub(super) fn extent(&self) -> usize {
        self.cells.extent
    }

    /// A cell, which is empty if the row is too short.
    #[inline(always)]
    pub(super) fn cell(&self, index: usize) -> &'a str {
        match self.cells.ranges.get(index) {
            Some(&(start, end)) if start < UNESCAPED => &self.window[start..end],
            Some(&(start, end)) => &self.cells.unescaped[start - UNESCAPED..end - UNESCAPED],
            None => "",
        }
    }

    /// The cells up to the last that is not empty.
    #[inline(always)]
    pub(super) fn cells(&self) -> impl Iterator<Item = &'a str> {
        (0..self.extent()).map(|index| self.cell(index))
    }
}
