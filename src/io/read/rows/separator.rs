//! Finding the separator.

use std::cmp::Reverse;

use crate::Result;
use crate::io::FileErrorKind;
use crate::io::read::finder::closing_quote;
use crate::io::read::label::without_brackets;
use crate::io::read::text::{Text, split_lines};
use crate::io::read::{FileLayout, Reader};

/// What is between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::io::read) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

/// The separators that are found without being named.
pub(in crate::io::read) const CANDIDATES: [u8; 4] = *b",;\t|";

/// A candidate is clearly the separator if it is in this many times more rows than any other.
const CLEAR_LEAD: usize = 4;

/// How often each candidate is in one row.
type CandidateCounts = [usize; CANDIDATES.len()];

/// Consumes a first line such as `sep=;`, which is Excel's way of naming the separator.
pub(super) fn take_declared(text: &mut Text<'_>) -> Result<Option<Separator>> {
    text.fill(1)?;
    let first = split_lines(text.window()).next().unwrap_or_default().trim_end_matches(['\r', '\n']);
    let [b's', b'e', b'p', b'=', named @ 1..=127] = *first.trim_matches('"').as_bytes() else { return Ok(None) };
    text.next_line()?;
    Ok(Some(Separator::Byte(named)))
}

/// The separator of the rows that come next, if they have one.
pub(super) fn find(text: &mut Text<'_>, options: &Reader) -> Result<Option<Separator>> {
    let (line, reserved) = (text.line, options.list_separator.map(|separator| separator as u8));
    let is_rectangular = options.layout != FileLayout::Baskets || options.has_header();
    Ok(choose(&tally_rows(text.head()?), is_rectangular, reserved).map_err(|kind| kind.at(line))?.map(Separator::Byte))
}

pub(super) fn is_in(row: &str) -> bool {
    row.bytes().any(|byte| CANDIDATES.contains(&byte))
        && tally_rows(row).iter().any(|tally| *tally != CandidateCounts::default())
}

/// Counts the candidates outside quotes in each row of `head` that is not blank, a comment or a list.
fn tally_rows(head: &str) -> Vec<CandidateCounts> {
    let (bytes, mut rows) = (head.as_bytes(), Vec::new());
    let (mut tally, mut row_start, mut at_cell_start, mut position) = (CandidateCounts::default(), 0, true, 0);
    while let Some(&byte) = bytes.get(position) {
        if let Some(candidate) = CANDIDATES.iter().position(|&candidate| candidate == byte) {
            tally[candidate] += 1;
            at_cell_start = true;
        } else if matches!(byte, b'\n' | b'\r') {
            let row = head[row_start..position].trim();
            if !row.is_empty() && !row.starts_with("# ") && without_brackets(row).is_none() {
                rows.push(tally);
            }
            (tally, row_start, at_cell_start) = (CandidateCounts::default(), position + 1, true);
        } else if byte != b' ' {
            if byte == b'"' && at_cell_start {
                let Some((closing, _)) = closing_quote(head, position) else {
                    // The head ends within this cell, so its row is the last.
                    rows.push(tally);
                    break;
                };
                position = closing;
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
pub(in crate::io::read) fn choose(
    rows: &[CandidateCounts],
    is_rectangular: bool,
    reserved: Option<u8>,
) -> Result<Option<u8>, FileErrorKind> {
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
