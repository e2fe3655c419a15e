//! The one-hot layout: one basket a row, one item a column.

use super::guards;
use super::sheet::Sheet;
use crate::Result;
use crate::error::file::suspicious;
use crate::io::FileErrorKind;
use crate::io::read::label::{self, canonical, excerpt};
use crate::io::read::loader::Loader;
use crate::io::read::text::Text;
use crate::io::read::{Reader, column};

pub(in crate::io::read) fn read(text: Text<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let options = loader.options;
    let Some(mut sheet) = Sheet::open(text, loader)? else { return Ok(()) };
    sheet.columns.adopt_index();
    guards::check_units(&sheet, options)?;
    let Sheet { mut records, columns, .. } = sheet;
    let (used, unnamed) = columns.item_columns();
    let names: Vec<String> = used.iter().map(|&index| columns.name(index)).collect();
    column::check_distinct(names.iter()).map_err(|kind| kind.at(columns.line))?;
    if options.header.is_none()
        && !options.as_is
        && names.iter().all(|name| truth(name, options).is_some())
        && names.len() > 2
    {
        let remedy = "set option `header` to say whether there is one";
        return Err(suspicious("the first row looks like values, not names of items", remedy, columns.line));
    }
    // The names are distinct, so the items get the ids 0, 1, … in column order.
    for name in &names {
        loader.builder.intern_borrowed(&*label::checked(name, columns.line)?)?;
    }

    let mut basket = vec![0; used.len() + 1];
    while let Some(record) = records.next()? {
        columns.check_row(&record, columns.width, &unnamed)?;
        if !columns.admit(&record, loader) {
            continue;
        }
        let mut len = 0;
        for (&index, item) in used.iter().zip(0..) {
            let cell = record.cell(index);
            let Some(is_present) = truth(cell, options) else {
                let expected = "one of 1/0, true/false, t/f, yes/no, y/n, x or empty; for a column that is no item, \
                                use option `id_column` or option `skip_column`";
                return Err(FileErrorKind::InvalidValue {
                    column: columns.name(index),
                    value: excerpt(cell),
                    expected,
                }
                .at(record.line));
            };
            basket[len] = item;
            len += usize::from(is_present);
        }
        loader.add_basket(&basket[..len], 1)?;
    }
    Ok(())
}

#[inline(always)]
fn truth(cell: &str, options: &Reader) -> Option<bool> {
    // Setting this bit makes a letter lower case, and no other character a letter.
    let lower = |letters: [u8; 4]| (u32::from_ne_bytes(letters) | 0x2020_2020).to_ne_bytes();
    match *cell.as_bytes() {
        [] => Some(false),
        [digit @ (b'0' | b'1')] => Some(digit == b'1'),
        [a, b, c, d, b'e' | b'E'] if lower([a, b, c, d]) == *b"fals" => Some(false),
        [a, b, c, d] if lower([a, b, c, d]) == *b"true" => Some(true),
        _ => spelled_truth(cell, options),
    }
}

fn spelled_truth(cell: &str, options: &Reader) -> Option<bool> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    match cell.as_bytes() {
        _ if is_any(&["f", "no", "n"]) => Some(false),
        _ if is_any(&["t", "yes", "y", "x"]) => Some(true),
        // `1,000` could be a thousand.
        [digit @ (b'0' | b'1'), b'.' | b',', zeros @ ..]
            if zeros.len() != 3 && zeros.iter().all(|&zero| zero == b'0') =>
        {
            Some(*digit == b'1')
        }
        _ => options.means_absent(&canonical(cell)).then_some(false),
    }
}
