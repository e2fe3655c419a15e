//! The rules about columns and their headers.

use super::{MANY_ROWS, refuse};
use crate::Result;
use crate::error::file::{not_a_name, suspicious};
use crate::io::read::FileLayout;
use crate::io::read::evidence::{POSITIONS, TopRow};
use crate::io::read::label::{Spelling, excerpt, is_column_word, stem};
use crate::io::read::loader::{Counted, Loader};

/// A header that was merely assumed, whose cells recur in their own columns.
pub(super) fn assumed_header(read: &Loader<'_>) -> Result<()> {
    read.evidence.assumed_headers.iter().try_for_each(|(spot, labels)| {
        let recurring: Vec<&String> = labels.iter().filter(|label| read.builder.id(label).is_some()).collect();
        let example = recurring.first().filter(|_| recurring.len() * 3 >= labels.len());
        example.map_or(Ok(()), |label| Err(read.locate(not_a_name(&excerpt(label), spot.line), *spot)))
    })
}

/// A top row that is a title, or a header: it has the usual names of columns, or it is the widest
/// row and its cells do not recur in their own columns, which is unlikely to be chance.
pub(super) fn header(read: &Loader<'_>) -> Result<()> {
    let (top_rows, report) = (&read.evidence.top_rows, &read.report);
    for (index, TopRow { spot, items, extent }) in top_rows.iter().enumerate() {
        let cells: Vec<Counted<'_>> = items.iter().map(|&item| read.label(item)).collect();
        let shown = excerpt(&cells.iter().take(60).map(|seen| seen.label).collect::<Vec<_>>().join(","));
        let is_set_off = top_rows.get(index + 1).is_some_and(|next| next.spot.line > spot.line + 1)
            && (1..report.rows / 3).contains(&report.blank_rows);
        let is_title = shown.starts_with("# ") || is_set_off && cells.len() == 1 && shown.contains(' ');
        let is_widest = *extent >= read.evidence.widest;
        let unlikely = if cells.iter().all(|seen| is_lone(read, seen)) { 0.02 } else { 0.001 };
        let stands_out = || is_widest && read.baskets() > 4 && chance_as_basket(read, &cells) < unlikely;
        let (what, remedy) = if is_title && is_lone(read, &cells[0]) {
            ("a title", "use option `skip_rows`")
        } else if read.options.header.is_none() && (names_columns(read, &cells, is_widest) || stands_out()) {
            ("a header", "if a row is one basket, set option `header`; if not, use the long, one-hot or table layout")
        } else if is_lone(read, &cells[0]) || read.files.len() > 1 {
            continue;
        } else {
            break;
        };
        return Err(read.locate(suspicious(format!("{shown:?} looks like {what}"), remedy, spot.line), *spot));
    }
    Ok(())
}

/// Whether a label is only in top rows, once for each file at most.
fn is_lone(read: &Loader<'_>, seen: &Counted<'_>) -> bool {
    read.evidence.positions[seen.item] == 0 && seen.count <= read.files.len() as u64
}

/// Whether cells are such as `id` or `V1,V2,V3`. They are real labels if most other items are like them.
fn names_columns(read: &Loader<'_>, cells: &[Counted<'_>], is_widest: bool) -> bool {
    let other_uses = |test: &dyn Fn(&str) -> bool| {
        read.uses(|seen| test(seen.label)).saturating_sub(cells.iter().filter(|seen| test(seen.label)).count() as u64)
    };
    let are_rare = |test: &dyn Fn(&str) -> bool| other_uses(test) * 2 < other_uses(&|_| true);
    let is_in_series = |label: &str| stem(label) == stem(cells[0].label);
    let is_series = cells.len() > 1 && cells.iter().all(|seen| is_in_series(seen.label) && seen.count <= 2);
    is_widest && is_series && are_rare(&is_in_series)
        || cells.iter().any(|seen| is_lone(read, seen) && is_column_word(seen.label)) && are_rare(&is_column_word)
}

/// About how likely a basket is to be as unlike the others, going by how often they bring new values.
fn chance_as_basket(read: &Loader<'_>, cells: &[Counted<'_>]) -> f64 {
    /// A cell that does recur outweighs one or two that do not.
    const RECURS: f64 = 20.0;
    let uses_below = |most| read.uses(|seen| read.evidence.positions[seen.item] != 0 && seen.count <= most) as f64;
    let new_anywhere = || (uses_below(1) + 0.5) / (uses_below(u64::MAX) + 1.0);
    let chance = |(position, seen): (usize, &Counted<'_>)| {
        if !is_lone(read, seen) && (cells.len() == 1 || read.evidence.positions[seen.item] >> position & 1 == 1) {
            return RECURS;
        }
        let (values, rows) = read.column(position);
        let spelling = Spelling::of_nearly_all(values.iter().map(|seen| Spelling::of(seen.label)));
        let heads_numbers = spelling.is_some_and(|kind| kind < Spelling::Code && kind < Spelling::of(seen.label));
        let new_here = if heads_numbers { 1.0 } else { values.len() as f64 + 1.0 } / (rows as f64 + 1.0);
        if is_lone(read, seen) { new_here.min(new_anywhere()) } else { new_here }
    };
    cells.iter().take(POSITIONS).enumerate().map(chance).product()
}

/// Rows that all fill the same columns, which have names of their own or share their few values.
pub(super) fn records(read: &Loader<'_>) -> Result<()> {
    let (evidence, rows) = (&read.evidence, read.column(0).1);
    let is_even = |by_length: &[u64]| by_length.iter().skip(3).any(|&equal| equal * 10 >= rows * 9);
    let are_records = rows >= 4 && is_even(&evidence.rows_by_extent) && read.report.repeats * 3 >= read.uses(|_| true)
        || rows >= MANY_ROWS && is_even(&evidence.rows_by_len) && evidence.has_named_columns;
    let remedy = "read it in the table, one-hot or long layout; if a text stands for no item, use option `absent`";
    let finding = "starts rows that all fill the same columns, as records do and baskets do not";
    refuse(read, read.labels().next().filter(|_| are_records), finding, remedy)
}

/// A column that nearly all rows fill, whose values are spelled unlike the other items, or are all
/// different and in no other column.
pub(super) fn id_column(read: &Loader<'_>) -> Result<()> {
    let (rows, spellings) = (read.column(0).1, Vec::from_iter(read.labels().map(|seen| Spelling::of(seen.label))));
    let columns = (0..POSITIONS).map(|position| (position, read.column(position)));
    for (position, (values, filled)) in columns.take_while(|(_, (_, filled))| rows >= 3 && filled * 10 >= rows * 9) {
        let is_own = |seen: &Counted<'_>| read.evidence.positions[seen.item] == 1 << position;
        let (distinct, others) = (values.len() as u64, read.uses(|seen| !is_own(&seen)));
        let spelling = Spelling::of_nearly_all(values.iter().map(|seen| spellings[seen.item]))
            .filter(|&kind| kind < Spelling::Word);
        let is_alien = spelling.is_some_and(|kind| {
            (kind < Spelling::Code || distinct >= 5.max(rows / 50))
                && read.uses(|seen| spellings[seen.item] > kind) * 2 > others
        });
        let is_apart = values.iter().filter(|seen| is_own(seen)).count() * 20 >= values.len() * 19;
        let all_differ = distinct * 20 >= filled * 19 && others >= 2 * (read.builder.item_count() as u64 - distinct);
        // Among a few rows, the values of any column may differ by chance; ids come first.
        let is_telling = rows >= MANY_ROWS || position == 0 && (spelling.is_some() || rows >= 10);
        if others * 10 >= rows * 9 && (is_alien || all_differ && is_apart && is_telling) {
            let top = read.evidence.top_rows.first().and_then(|row| row.items.get(position));
            return refuse_ids(read, top.map_or(values[0], |&item| read.label(item)));
        }
    }
    Ok(())
}

/// Baskets that begin with ascending numbers, which may be items elsewhere.
pub(super) fn serials(read: &Loader<'_>) -> Result<()> {
    let are_numbered = !read.evidence.has_no_serials
        && (10..=read.report.rows).contains(&read.baskets())
        && read.labels().any(|seen| seen.count >= 5);
    if are_numbered { refuse_ids(read, read.label(0)) } else { Ok(()) }
}

fn refuse_ids(read: &Loader<'_>, example: Counted<'_>) -> Result<()> {
    let remedy = match read.options.layout {
        FileLayout::Fimi => "read it in the basket layout, with option `blank_separator` and option `id_column`",
        _ if example.label.contains([',', ';', '|']) => "check option `separator`, and then use option `id_column`",
        _ => "if a row is one basket, use option `id_column` or option `skip_column`; if not, the long or table layout",
    };
    refuse(read, Some(example), "is in a column that looks like ids, dates or amounts, not items", remedy)
}
