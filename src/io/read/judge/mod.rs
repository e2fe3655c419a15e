//! The judgement of what a read came to. A rule can only refuse: none changes how a cell is read.

mod columns;
mod labels;

use super::FileLayout;
use super::label::excerpt;
use super::loader::{Counted, Loader};
use crate::Result;
use crate::error::file::suspicious;
use columns::{assumed_header, header, id_column, records, serials};
use labels::{list_values, not_fimi, nothing_to_mine, unsplit_lists};

/// So many baskets of one item, or so many rows of one length, are no accident.
const MANY_ROWS: u64 = 20;

/// Applies the layout's rules, the most telling first.
pub(super) fn judge(read: &Loader<'_>) -> Result<()> {
    let rules: &[fn(&Loader<'_>) -> Result<()>] = match read.options.layout {
        FileLayout::Fimi => &[not_fimi, unsplit_lists, nothing_to_mine, serials],
        FileLayout::Baskets if !read.options.item_columns.is_empty() => &[unsplit_lists, nothing_to_mine, header],
        FileLayout::Baskets => &[unsplit_lists, nothing_to_mine, header, records, id_column, serials],
        FileLayout::Long => &[unsplit_lists, assumed_header, nothing_to_mine],
        FileLayout::Table => &[nothing_to_mine, assumed_header, list_values],
        FileLayout::OneHot | FileLayout::Arff => &[nothing_to_mine],
    };
    rules.iter().try_for_each(|rule| rule(read))
}

/// Fails if there is an `example`, at the line where that was first seen.
fn refuse(read: &Loader<'_>, example: Option<Counted<'_>>, finding: &str, remedy: &'static str) -> Result<()> {
    let Some(Counted { item, label, .. }) = example else { return Ok(()) };
    let spot = read.evidence.first_seen.get(item).copied().unwrap_or_default();
    Err(read.locate(
        suspicious(format!("{:?} {finding}", excerpt(label)), remedy, (spot.line > 0).then_some(spot.line)),
        spot,
    ))
}
