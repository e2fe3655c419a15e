//! Finding the header among the first rows.

use hashbrown::HashSet;

use super::Schema;
use crate::Result;
use crate::error::file::{not_a_name, suspicious};
use crate::io::read::label::{all_canonical, excerpt, is_column_word, is_integer};
use crate::io::read::rows::CellRow;
use crate::io::read::values::number::parse_number;
use crate::io::read::{FileLayout, Reader, most};

/// The header is the first row with all the named columns, or else the first that is no title.
pub(super) fn find(rows: &[CellRow<'_>], options: &Reader) -> usize {
    let has_all = |row: &CellRow<'_>| {
        let names = all_canonical(row.cells());
        options.named_columns().all(|column| column.find(&names, names.len()).is_ok())
    };
    let is_header = |&index: &usize| rows[index].extent() > 0 && (options.as_is || !is_title(&rows[index..], options));
    let by_name = options.named_columns().next().and_then(|_| rows.iter().position(has_all));
    by_name.or_else(|| (0..rows.len()).find(is_header)).unwrap_or(0)
}

/// Whether the first of `rows` is a title or a comment.
fn is_title(rows: &[CellRow<'_>], options: &Reader) -> bool {
    let (row, mut below) = (rows[0], rows[1..].iter().filter(|row| row.extent() > 0));
    let is_lone = row.filled().count() == 1;
    if row.cell(0).starts_with("# ") {
        // `# of rooms` may head a column, but then its row is as wide as the table.
        return below.any(|other| is_lone || other.extent() > row.extent());
    }
    // A first column without a name may leave a header with one cell.
    let is_above_wider =
        is_lone && (row.extent() != 2 || below.clone().next().is_some_and(|next| next.cell(0).is_empty()));
    let Some(wide) = below.find(|row| row.filled().count() > 1 || row.extent() == 2).filter(|_| is_above_wider) else {
        return false;
    };
    // One cell may well be the header of ragged baskets, so there a likelier header must follow.
    let later: HashSet<&str> = below.clone().flat_map(|row| row.filled()).collect();
    let stands_out = below.clone().count() >= 4 && below.all(|row| row.extent() <= wide.extent());
    options.layout != FileLayout::Baskets
        || !row.filled().any(is_column_word)
            && (stands_out || wide.filled().any(is_column_word))
            && !wide.filled().any(|cell| later.contains(cell))
}

/// The names in the first of `rows`, as programs write them: NumPy starts them with `# `, and R has
/// none for its row labels.
pub(super) fn names(rows: &[CellRow<'_>], options: &Reader) -> Vec<String> {
    let mut names = all_canonical(rows[0].cells());
    if options.as_is || options.layout == FileLayout::Baskets {
        return names;
    }
    if options.layout == FileLayout::OneHot && names[0].starts_with("# ") {
        names[0].drain(..2);
    }
    let below = rows[1..].iter().filter(|row| row.extent() > 0);
    let labels: HashSet<&str> = below.clone().map(|row| row.cell(0)).collect();
    let has_label = |(row, number): (&CellRow<'_>, u64)| {
        row.extent() == rows[0].len() + 1
            && (row.is_quoted(0) && rows[0].is_quoted(0) || row.cell(0).parse() == Ok(number))
    };
    if !is_column_word(&names[0])
        && labels.len() > 1
        && labels.len() == below.clone().count()
        && most(below.zip(1..), has_label)
    {
        names.insert(0, String::new());
    }
    names
}

/// Fails if a header that was merely assumed has a number above numbers, or a row of units below it.
pub(super) fn check(schema: &Schema<'_>, rows: &[CellRow<'_>], options: &Reader) -> Result<()> {
    let is_number = |cell: &str| parse_number(cell, options.decimal_comma).is_some();
    let is_value = |&&index: &&usize| {
        let below = rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty());
        is_number(&schema.names[index]) && most(below, is_number)
    };
    // The items of the one-hot layout may well be numbered.
    if options.assumes_header()
        && options.layout != FileLayout::OneHot
        && let Some(&index) = schema.ids.iter().chain(&schema.items).find(is_value)
    {
        return Err(not_a_name(&excerpt(&schema.names[index]), schema.line));
    }
    let [first, rest @ ..] = rows else { return Ok(()) };
    let is_unit = |(index, cell): (usize, &str)| {
        cell.is_empty()
            || schema.items.binary_search(&index).is_err()
                && !is_integer(cell)
                && rest.iter().all(|row| is_integer(row.cell(index)))
    };
    if !options.as_is && options.layout != FileLayout::Long && rest.len() >= 3 && first.cells().enumerate().all(is_unit)
    {
        return Err(suspicious("this row looks like a second header", "remove it", first.line()));
    }
    Ok(())
}
