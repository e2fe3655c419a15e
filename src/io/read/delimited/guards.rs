//! Signs, in a file's first rows, that it is not what the options say.
//!
//! Each sign is an error that names the option which settles it. None changes how a cell is read.

use hashbrown::{HashMap, HashSet};

use super::records::SampleRow;
use super::sheet::Sheet;
use crate::Result;
use crate::error::file::suspicious;
use crate::io::read::attributes::parse_number;
use crate::io::read::label::{excerpt, is_integer};
use crate::io::read::{Layout, Reader};

/// Names that columns often have and items hardly ever, without case, digits and punctuation.
const HEADER_WORDS: [&str; 16] = [
    "id",
    "tid",
    "transaction",
    "transactions",
    "transactionid",
    "basket",
    "basketid",
    "orderid",
    "invoiceno",
    "item",
    "items",
    "itemlist",
    "product",
    "products",
    "productid",
    "itemid",
];

fn labels(row: &SampleRow) -> impl Iterator<Item = &str> + Clone {
    row.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
}

/// Whether the first of `rows` is a title or a comment above the header.
pub(super) fn is_title(rows: &[SampleRow], layout: Layout) -> bool {
    let [row, below @ ..] = rows else { return false };
    if row.cells.first().is_some_and(|cell| cell.starts_with("# ")) && below.iter().any(|row| !row.cells.is_empty()) {
        // `# of rooms` may head a column, but then its row is as wide as the table.
        return row.cells.len() == 1 || below.iter().any(|other| other.cells.len() > row.cells.len());
    }
    let Some(next) = below.iter().position(|row| !row.cells.is_empty()).filter(|_| row.cells.len() == 1) else {
        return false;
    };
    match layout {
        // A single cell may well be the header of ragged baskets, so something else must follow.
        Layout::Baskets => {
            let later = (next..below.len().min(next + 4))
                .take_while(|&index| index == next || below[index - 1].cells.len() <= 1);
            !is_header_word(&row.cells[0]) && later.into_iter().any(|index| looks_like_header(&below[index..]))
        }
        _ => below.iter().any(|row| row.cells.len() > 1),
    }
}

fn is_header_word(cell: &str) -> bool {
    HEADER_WORDS.contains(&cell.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "").as_str())
}

/// Whether the first of `rows`, which are baskets, looks like a header: it has a column's typical
/// name that recurs nowhere, or it is the widest row, nothing of it recurs, and that is unusual
/// in this file or it heads a column of numbers.
fn looks_like_header(rows: &[SampleRow]) -> bool {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    rows.iter().flat_map(labels).for_each(|label| *uses.entry(label).or_default() += 1);
    let is_unique = |row: &SampleRow| labels(row).count() > 1 && labels(row).all(|label| uses[label] == 1);
    let [first, rest @ ..] = rows else { return false };
    let is_lone_word = |label: &str| uses[label] == 1 && is_header_word(label);
    // `item1`, `item2` and so on may be real labels, and are if the other rows have such labels too.
    let names_columns = labels(first).any(is_lone_word) && !rest.iter().flat_map(labels).any(is_header_word);
    let filled_rows = rest.iter().filter(|row| labels(row).count() > 1).count();
    let is_widest = rest.iter().all(|row| row.cells.len() <= first.cells.len());
    let is_rare = rest.iter().filter(|row| is_unique(row)).count() * 20 < filled_rows;
    let heads_numbers = |(index, name): (usize, &String)| {
        !is_integer(name)
            && rest.iter().all(|row| row.cells.is_empty() || row.cells.get(index).is_some_and(|cell| is_integer(cell)))
    };
    let stands_out = is_widest && is_unique(first) && (is_rare || first.cells.iter().enumerate().any(heads_numbers));
    !rest.is_empty() && names_columns || filled_rows >= 4 && stands_out
}

/// For a file that is read without a header: fails if its first row does not seem to be data.
pub(super) fn check_first_row(sample: &[SampleRow], options: &Reader) -> Result<()> {
    let rows = &sample[sample.iter().position(|row| !row.cells.is_empty()).unwrap_or(0)..];
    let Some(first) = rows.first().filter(|_| !options.as_is) else { return Ok(()) };
    let shown = excerpt(&first.cells.join(","));
    let is_set_off = matches!(rows, [title, gap, one, two, ..] if title.cells.len() == 1 && gap.cells.is_empty() && !one.cells.is_empty() && !two.cells.is_empty());
    let recurs = rows[1..].iter().flat_map(labels).any(|label| label == first.cells[0]);
    let is_wordy = first.cells[0].contains(' ') && !first.cells[0].contains([',', ';', '|']);
    if !recurs && (first.cells[0].starts_with("# ") || is_set_off && is_wordy) {
        return Err(suspicious(format!("{shown:?} looks like a title"), "use option `skip_rows`", first.line));
    }
    let below_title = options.layout == Layout::Baskets && is_title(rows, Layout::Baskets);
    if options.header.is_none() && (looks_like_header(rows) || below_title) {
        let remedy =
            "if a row is not one basket, read it in the long, one-hot or table layout; if it is, set option `header`";
        return Err(suspicious(format!("{shown:?} looks like a header"), remedy, first.line));
    }
    Ok(())
}

/// For a header that was merely assumed: fails if it seems to be data, because one of its cells in
/// `columns` is a number above numbers or recurs below.
pub(super) fn check_header(
    sheet: &Sheet<'_>,
    columns: impl IntoIterator<Item = usize>,
    options: &Reader,
) -> Result<()> {
    if options.as_is || options.header.is_some() || options.named_columns().next().is_some() {
        return Ok(());
    }
    let is_number = |cell: &String| parse_number(cell, options.decimal_comma).is_some();
    for index in columns {
        let Some(name) = sheet.columns.names.get(index).filter(|name| !name.is_empty()) else { continue };
        let mut below =
            sheet.sample.iter().filter(|row| row.cells != sheet.columns.names).filter_map(|row| row.cells.get(index));
        if below.any(|cell| cell == name || is_number(name) && is_number(cell)) {
            let finding = format!("{:?} looks like a value, not the name of a column", excerpt(name));
            return Err(suspicious(finding, "set option `header` to say whether there is one", sheet.columns.line));
        }
    }
    Ok(())
}

/// For baskets: fails if the first column seems to hold ids or sizes. Its values are in no other
/// column, and are either the only numbers or all different and numbered.
pub(super) fn check_first_column(sheet: &Sheet<'_>, options: &Reader) -> Result<()> {
    let rows = &sheet.sample;
    if options.as_is || rows.len() < 4 || !sheet.columns.holds_items(0) {
        return Ok(());
    }
    let firsts: HashSet<&str> = rows.iter().map(|row| row.cells[0].as_str()).collect();
    let others: Vec<&str> =
        rows.iter().flat_map(|row| &row.cells[1..]).map(String::as_str).filter(|cell| !cell.is_empty()).collect();
    let most = |test: &dyn Fn(&str) -> bool| others.iter().filter(|cell| test(cell)).count() * 2 > others.len();
    let only_numbers = firsts.iter().all(|cell| is_integer(cell)) && most(&|cell| !is_integer(cell));
    let is_serial =
        firsts.len() == rows.len() && firsts.iter().all(|cell| cell.ends_with(|letter: char| letter.is_ascii_digit()));
    let others_repeat =
        others.iter().collect::<HashSet<_>>().len() * 2 <= others.len() || most(&|cell| cell.contains(','));
    let has_neighbours = rows.iter().filter(|row| row.cells.len() > 1).count() * 10 >= rows.len() * 9;
    if has_neighbours
        && (only_numbers || is_serial && others_repeat)
        && !others.iter().any(|cell| firsts.contains(cell))
    {
        let remedy = "use option `id_column` or option `skip_column`, or the long layout if a row is one item";
        return Err(suspicious("the first column looks like ids or counts, not items", remedy, rows[0].line));
    }
    Ok(())
}

/// For baskets: fails if the file seems to be in another format, or a table. Baskets differ in
/// length, so many rows that all fill the same columns are records, unless those are just numbered.
pub(super) fn check_baskets(sheet: &Sheet<'_>, options: &Reader) -> Result<()> {
    let (rows, columns) = (&sheet.sample, &sheet.columns);
    if options.as_is {
        return Ok(());
    }
    let is_directive = |cell: &String| {
        ["@relation", "@converted_from_", "@item="].iter().any(|start| cell.to_lowercase().starts_with(start))
    };
    if let Some(row) = rows.iter().find(|row| is_directive(&row.cells[0])) {
        let finding = format!("{:?} looks like ARFF or SPMF", excerpt(&row.cells[0]));
        return Err(suspicious(finding, "read it in the arff or fimi layout", row.line));
    }
    let used: Vec<usize> = (0..columns.width).filter(|&index| columns.holds_items(index)).collect();
    let is_full = |row: &&SampleRow| {
        used.iter().all(|&index| row.cells.get(index).is_some_and(|cell| !options.means_absent(cell)))
    };
    if rows.len() < 20 || used.len() < 3 || rows.iter().filter(is_full).count() * 10 < rows.len() * 9 {
        return Ok(());
    }
    let stems: HashSet<String> = used.iter().map(|&index| columns.name(index).replace(char::is_numeric, "")).collect();
    let is_integers = |&index: &usize| rows.iter().all(|row| row.cells.get(index).is_none_or(|cell| is_integer(cell)));
    if stems.len() > 2 || (1..used.len()).contains(&used.iter().filter(|index| is_integers(index)).count()) {
        let remedy = "read it in the table, one-hot or long layout";
        return Err(suspicious(
            "every row fills the same columns, as records do and baskets do not",
            remedy,
            columns.line,
        ));
    }
    Ok(())
}

/// Fails if the row below the header seems to hold units: it has no items, and text where every
/// later row has a number.
pub(super) fn check_units(sheet: &Sheet<'_>, options: &Reader) -> Result<()> {
    let [first, rest @ ..] = &sheet.sample[..] else { return Ok(()) };
    let is_unit = |(index, cell): (usize, &String)| {
        let above_numbers = || rest.iter().all(|row| row.cells.get(index).is_some_and(|cell| is_integer(cell)));
        cell.is_empty() || !sheet.columns.holds_items(index) && !is_integer(cell) && above_numbers()
    };
    if !options.as_is && rest.len() >= 3 && first.cells.iter().enumerate().all(is_unit) {
        return Err(suspicious("this row looks like a second header", "remove it", first.line));
    }
    Ok(())
}
