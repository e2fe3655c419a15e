//! The basket layout: one basket a row.

use super::sheet::Sheet;
use super::{guards, lists};
use crate::Result;
use crate::io::read::loader::Loader;
use crate::io::read::text::Text;

pub(in crate::io::read) fn read(text: Text<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let Some(mut sheet) = Sheet::open(text, loader)? else { return Ok(()) };
    sheet.columns.adopt_index();
    guards::check_first_column(&sheet, loader.options)?;
    guards::check_baskets(&sheet, loader.options)?;
    guards::check_units(&sheet, loader.options)?;
    let list_separator = lists::find_separator(&sheet, loader.options)?;

    let Sheet { mut records, columns, .. } = sheet;
    let holds_items: Vec<bool> = (0..columns.width).map(|index| columns.holds_items(index)).collect();
    let mut basket = Vec::new();
    while let Some(record) = records.next()? {
        if !columns.admit(&record, loader) {
            continue;
        }
        basket.clear();
        for (index, cell) in record.cells().enumerate() {
            if cell.is_empty() || holds_items.get(index) == Some(&false) {
                continue;
            }
            let mut add = |label: &str| loader.item(label, record.line).map(|item| basket.extend(item));
            match list_separator {
                None => add(cell),
                Some(separator) => lists::for_each_item(cell, separator, add),
            }?;
        }
        loader.add_basket(&basket, 1)?;
    }
    Ok(())
}
