//! A whole basket in one cell: `tea,jam`, `{tea,jam}` or `['tea', 'jam']`.
//!
//! JSON has its library. All other lists have one grammar, and what does not fit it is refused.

use crate::io::read::finder::Finder;
use crate::io::read::grid::Grid;
use crate::io::read::label::{trim, without_brackets};
use crate::io::read::most;
use crate::io::read::rows::separator::{self, CANDIDATES};

const QUOTES: [char; 2] = ['\'', '"'];

/// What separates the items within a cell, if most of the first rows are one cell that is a list.
/// No single row decides that, and a wrong guess leaves labels that the judgement refuses.
pub(super) fn guess_separator(grid: &Grid<'_>) -> Option<char> {
    let rows = grid.sample().filter(|row| row.extent() > 0).map(|row| {
        let within = grid.schema.items.iter().take_while(|&&index| index < row.extent());
        let mut filled = within.map(|&index| row.cell(index)).filter(|cell| !cell.is_empty());
        (filled.next(), filled.next().is_none())
    });
    let rows: Vec<Option<&str>> =
        rows.filter_map(|(first, is_only)| first.map(|cell| is_only.then_some(cell))).collect();
    let tally = |cell: &&str| CANDIDATES.map(|candidate| cell.bytes().filter(|&byte| byte == candidate).count());
    let tallies: Vec<_> = rows.iter().flatten().map(tally).collect();
    let separator = separator::choose(&tallies, false, None).ok().flatten().map(char::from);
    if most(&rows, |cell| cell.and_then(without_brackets).is_some()) {
        let has_quotes = most(&rows, |cell| cell.is_some_and(|cell| cell.contains(QUOTES)));
        return separator.filter(|_| !has_quotes).or(Some(','));
    }
    separator.filter(|&separator| most(&rows, |cell| cell.is_some_and(|cell| cell.contains(separator))))
}

/// The items of a list, or what was expected of it. Those of a list in brackets are kept in `parsed`.
#[inline(always)]
pub(super) fn items<'a>(
    cell: &'a str,
    separator: char,
    parsed: &'a mut Vec<String>,
) -> Result<impl Iterator<Item = &'a str>, &'static str> {
    let (mut parsed, mut start) = match without_brackets(cell) {
        Some(inner) => {
            let expected =
                "a list that can be read with certainty; write it as a JSON array of strings, or as `tea,jam`";
            *parsed = json_items(cell).or_else(|| bracketed_items(inner, separator)).ok_or(expected)?;
            (parsed.iter(), usize::MAX)
        }
        None => ([].iter(), 0),
    };
    let mut ends = Finder::new(cell, 0, [separator as u8]);
    Ok(std::iter::from_fn(
        #[inline(always)]
        move || {
            if start > cell.len() {
                return parsed.next().map(String::as_str);
            }
            let end = ends.next().unwrap_or(cell.len());
            Some(trim(&cell[std::mem::replace(&mut start, end + 1)..end]))
        },
    ))
}

fn json_items(cell: &str) -> Option<Vec<String>> {
    let is_json = cell.starts_with('[') && cell.contains('"');
    let items: Vec<Option<String>> = is_json.then(|| serde_json::from_str(cell).ok())??;
    Some(items.into_iter().flatten().collect())
}

/// Items are bare, or in quotes of either kind. Between quoted ones, a blank will do as a separator.
fn bracketed_items(list: &str, separator: char) -> Option<Vec<String>> {
    let (mut items, mut rest) = (Vec::new(), trim(list));
    while !rest.is_empty() {
        if rest.starts_with(QUOTES) {
            let (item, after) = unquote(rest)?;
            items.push(item);
            rest = after.trim_start();
            let is_parted = rest.len() < after.len() && (rest.starts_with(QUOTES) || separator.is_whitespace());
            if !is_parted && !rest.is_empty() {
                rest = rest.strip_prefix(separator)?;
            }
        } else {
            let (item, after) = rest.split_once(separator).unwrap_or((rest, ""));
            let item = item.trim_end();
            // A nested list, a call such as `str_('tea')`, a prefix as in `u'tea'`, or a list cut short.
            let is_more = item.starts_with(['[', '{']) || item.matches('\'').count() > 1 && item.ends_with(['\'', ')']);
            if is_more || item.contains("(\"") || item.split(' ').any(|word| word == "...") {
                return None;
            }
            let is_missing = ["NULL", "null", "None", "nan"].contains(&item) || item == "NA" && list.contains(QUOTES);
            items.extend((!is_missing).then(|| item.to_owned()));
            rest = after;
        }
        rest = rest.trim_start();
    }
    Some(items)
}

/// The item in quotes at the start of `text`, and what follows it. Of the escapes, only those that
/// every language reads alike are accepted.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (quote, mut rest) = (text.chars().next()?, &text[1..]);
    let mut item = String::new();
    loop {
        let mark = rest.find([quote, '\\'])?;
        item += &rest[..mark];
        if rest[mark..].starts_with(quote) {
            return Some((item, &rest[mark + 1..]));
        }
        item += rest.get(mark + 1..mark + 2).filter(|escaped| ["'", "\"", "\\"].contains(escaped))?;
        rest = &rest[mark + 2..];
    }
}
