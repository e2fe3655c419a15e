//! Printing results as an aligned table.

use std::fmt;

/// How many rows `Display` shows unless a precision says otherwise.
const DEFAULT_ROWS: usize = 20;

/// Writes a header and the first rows, then how many were left out. The first `text_columns` are
/// aligned left and the rest, being numbers, right.
pub(crate) fn write_table<'a>(
    f: &mut fmt::Formatter<'_>,
    header: impl IntoIterator<Item = &'a str>,
    text_columns: usize,
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> fmt::Result {
    let total = rows.len();
    let mut lines: Vec<Vec<String>> = vec![header.into_iter().map(String::from).collect()];
    lines.extend(rows.take(f.precision().unwrap_or(DEFAULT_ROWS)));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    for (index, line) in lines.iter().enumerate() {
        for (column, cell) in line.iter().enumerate() {
            let gap = if column > 0 {
                "  "
            } else if index > 0 {
                "\n"
            } else {
                ""
            };
            // A run-time `{:width$}` panics past 65,535 characters.
            let padding = " ".repeat(widths[column] - cell.chars().count());
            if column < text_columns { write!(f, "{gap}{cell}{padding}") } else { write!(f, "{gap}{padding}{cell}") }?;
        }
    }
    match total - (lines.len() - 1) {
        0 => Ok(()),
        hidden => write!(f, "\n... and {hidden} more"),
    }
}

/// A share with at least three decimals, and more where it takes them to show two digits.
pub(crate) fn format_share(share: f64) -> String {
    let decimals = if share != 0.0 { (1.0 - share.abs().log10().floor()).max(3.0) as usize } else { 3 };
    format!("{share:.decimals$}")
}
