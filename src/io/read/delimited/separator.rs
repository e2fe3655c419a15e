//! Finding the separator.

use std::cmp::Reverse;

use super::records::closing_quote;
use crate::io::FileErrorKind;

/// The separators that are found without being named.
pub(super) const CANDIDATES: [u8; 4] = *b",;\t|";

/// A candidate is clearly the separator if it is in this many times more rows than any other.
const CLEAR_LEAD: usize = 4;

/// How often each candidate is in one row.
pub(super) type Tally = [usize; CANDIDATES.len()];

/// Counts the candidates outside quotes in each row of `head` that is neither blank nor a comment.
pub(super) fn tally_rows(head: &str) -> Vec<Tally> {
    let (bytes, mut rows) = (head.as_bytes(), Vec::new());
    let (mut tally, mut row_start, mut at_cell_start, mut position) = (Tally::default(), 0, true, 0);
    while let Some(&byte) = bytes.get(position) {
        if let Some(candidate) = CANDIDATES.iter().position(|&candidate| candidate == byte) {
            tally[candidate] += 1;
            at_cell_start = true;
        } else if matches!(byte, b'\n' | b'\r') {
            let row = head[row_start..position].trim();
            if !row.is_empty() && !row.starts_with("# ") {
                rows.push(tally);
            }
            (tally, row_start, at_cell_start) = (Tally::default(), position + 1, true);
        } else if byte != b' ' {
            if byte == b'"' && at_cell_start {
                position = closing_quote(head, position).map_or(position, |(closing, _)| closing);
            }
            at_cell_start = false;
        }
        position += 1;
    }
    rows
}

/// The one candidate that separates these rows' cells; `None` if they hold no candidate.
///
/// Where `is_rectangular`, all rows have the same number of cells, which tells the separator from,
/// say, decimal commas. `reserved` has another job, and is chosen only if there is nothing else.
pub(super) fn choose(rows: &[Tally], is_rectangular: bool, reserved: Option<u8>) -> Result<Option<u8>, FileErrorKind> {
    let counts = |candidate: usize| rows.iter().map(move |tally| tally[candidate]).filter(|&count| count > 0);
    let mut present: Vec<usize> = (0..CANDIDATES.len()).filter(|&candidate| counts(candidate).count() > 0).collect();
    if present.len() > 1 {
        present.retain(|&candidate| Some(CANDIDATES[candidate]) != reserved);
    }
    present.sort_by_key(|&candidate| Reverse(counts(candidate).count()));
    let (first, second) = match present[..] {
        [] => return Ok(None),
        [only] => return Ok(Some(CANDIDATES[only])),
        [first, second, ..] => (first, second),
    };
    if counts(first).count() >= CLEAR_LEAD * counts(second).count() {
        return Ok(Some(CANDIDATES[first]));
    }
    if is_rectangular {
        let regular_rows = |candidate: usize| {
            let mut counts: Vec<usize> = counts(candidate).collect();
            counts.sort_unstable();
            counts.chunk_by(usize::eq).map(<[usize]>::len).max().unwrap_or(0)
        };
        present.sort_by_key(|&candidate| Reverse(regular_rows(candidate)));
        let (best, next) = (regular_rows(present[0]), regular_rows(present[1]));
        if best > next && best * 4 >= rows.len() * 3 {
            return Ok(Some(CANDIDATES[present[0]]));
        }
    }
    Err(FileErrorKind::AmbiguousSeparator {
        candidates: present.into_iter().map(|candidate| CANDIDATES[candidate].into()).collect(),
    })
}
