//! A whole basket in one cell: `tea,jam`, `{tea,jam}` or `['tea', 'jam']`.

use super::separator::{self, CANDIDATES};
use super::sheet::Sheet;
use crate::Result;
use crate::error::file::suspicious;
use crate::io::read::Reader;
use crate::io::read::finder::Finder;
use crate::io::read::label::{MAX_LABEL, is_integer, trim};

/// What separates the items within a cell, if the options or the first rows show that cells are lists.
pub(super) fn find_separator(sheet: &Sheet<'_>, options: &Reader) -> Result<Option<char>> {
    if options.list_separator.is_some() || options.as_is {
        return Ok(options.list_separator);
    }
    let mut cells = Vec::new();
    for row in &sheet.sample {
        let mut filled =
            row.cells.iter().enumerate().filter(|&(index, cell)| sheet.columns.holds_items(index) && !cell.is_empty());
        cells.extend(filled.next().map(|(_, cell)| cell.as_str()));
        if filled.next().is_some() {
            return Ok(None);
        }
    }

    // Every row has one cell, and baskets of one item are hardly what was meant.
    let line = sheet.columns.line;
    let tally = |cell: &&str| CANDIDATES.map(|candidate| cell.bytes().filter(|&byte| byte == candidate).count());
    let most = |test: &dyn Fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len();
    let is_bracketed = most(&|cell| without_brackets(cell).is_some());
    let doubt =
        || suspicious("each row is one cell, which may be a list of items", "use option `list_separator`", line);
    match separator::choose(&cells.iter().map(tally).collect::<Vec<_>>(), false, None)
        .map_err(|_| doubt())?
        .map(char::from)
    {
        Some(separator) if is_bracketed || most(&|cell| cell.contains(separator)) => Ok(Some(separator)),
        None if is_bracketed => Ok(Some(',')),
        None if !most(&|cell| cell.contains(' ') && cell.split_whitespace().all(is_integer)) => Ok(None),
        _ => Err(doubt()),
    }
}

#[inline]
fn without_brackets(cell: &str) -> Option<&str> {
    [('[', ']'), ('{', '}')].into_iter().find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
}

/// Visits the items of a list. Within brackets they may be in quotes of either kind, as Python
/// prints them.
#[inline]
pub(super) fn for_each_item(cell: &str, separator: char, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let inner = without_brackets(cell);
    let (list, mut start) = (inner.unwrap_or(cell), 0);
    for end in Finder::new(list, 0, [separator as u8]).chain([list.len()]) {
        let mut item = trim(&list[start..end]);
        if let Some(quote) = item.chars().next().filter(|quote| inner.is_some() && ['\'', '"'].contains(quote)) {
            match item[1..].strip_suffix(quote) {
                Some(unquoted) => item = unquoted,
                // This separator is within the quotes.
                None if end < list.len() && item.len() <= MAX_LABEL => continue,
                None => {}
            }
        }
        visit(item)?;
        start = end + 1;
    }
    Ok(())
}
