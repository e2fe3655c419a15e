//! The table layout: one basket a row, with an item `column=value` for each cell.

use super::guards;
use super::sheet::Sheet;
use crate::Result;
use crate::error::file::suspicious;
use crate::io::read::attributes::{Attributes, Declared};
use crate::io::read::loader::Loader;
use crate::io::read::text::Text;

pub(in crate::io::read) fn read(text: Text<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let options = loader.options;
    let Some(mut sheet) = Sheet::open(text, loader)? else { return Ok(()) };
    sheet.columns.adopt_index();
    let (used, unnamed) = sheet.columns.item_columns();
    guards::check_header(&sheet, used.iter().copied(), options)?;

    let Sheet { mut records, columns, .. } = sheet;
    let names: Vec<String> = (0..columns.width).map(|index| columns.name(index)).collect();
    let mut attributes = Attributes::new(options, &names, &used, |_| Declared::Nothing, columns.line)?;
    // The line of the latest row if that starts with "Total", and how many rows do.
    let (mut total_line, mut totals) = (None, 0);
    while let Some(record) = records.next()? {
        columns.check_row(&record, columns.width, &unnamed)?;
        if !columns.admit(&record, loader) {
            continue;
        }
        total_line = record.cell(0).eq_ignore_ascii_case("total").then_some(record.line);
        totals += u64::from(total_line.is_some());
        for (column, &index) in used.iter().enumerate() {
            attributes.push(column, record.cell(index), record.line)?;
        }
        attributes.end_row(1)?;
    }
    match total_line {
        Some(line) if totals == 1 && !options.as_is => {
            Err(suspicious("the last row looks like totals", "remove it", line))
        }
        _ => attributes.finish(loader),
    }
}
