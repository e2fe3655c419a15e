//! A whole basket in one cell: `tea,jam`, `{tea,jam}` or `['tea', 'jam']`.

use super::separator::{self, CANDIDATES};
use super::sheet::Sheet;
use crate::Result;
use crate::io::error::suspicious;
use crate::io::read::Reader;
use crate::io::read::label::{is_integer, trim};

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

fn without_brackets(cell: &str) -> Option<&str> {
    [('[', ']'), ('{', '}')].into_iter().find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
}

/// The items of a list. Within brackets they may be in quotes of either kind, as Python prints them.
pub(super) fn items(cell: &str, separator: char) -> impl Iterator<Item = &str> {
    let inner = without_brackets(cell);
    let mut rest = inner.or(Some(cell));
    std::iter::from_fn(move || {
        let text = rest?.trim_start();
        let quoted = |quote: char| {
            let body = text.strip_prefix(quote).filter(|_| inner.is_some())?;
            let ends_item = |after: &str| {
                after.starts_with(separator) || after.trim_start().starts_with(separator) || after.trim().is_empty()
            };
            let end = body.match_indices(quote).map(|(end, _)| end).find(|&end| ends_item(&body[end + 1..]));
            Some(end.map_or((body, ""), |end| (&body[..end], &body[end + 1..])))
        };
        let (item, after) = quoted('\'')
            .or_else(|| quoted('"'))
            .unwrap_or_else(|| text.split_at(text.find(separator).unwrap_or(text.len())));
        rest = after.split_once(separator).map(|(_, rest)| rest);
        Some(trim(item))
    })
}
