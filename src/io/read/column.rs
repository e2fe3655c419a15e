//! Naming a column, and finding it.

use std::fmt;

use super::label::{canonical, excerpt};
use crate::io::FileErrorKind;

/// A column of a file. It converts from a name, and from a position counted from 1.
///
/// A name matches whatever its case, and whether its words are joined by spaces, `_` or `-`. One
/// that matches no column but is a number is taken as a position.
///
/// ```
/// use arules::io::Reader;
///
/// let file = "Order ID,price,product\n7,2.50,tea\n";
/// let db = Reader::long().id_column("order_id").item_column(3).read(file.as_bytes())?.into_db();
/// assert_eq!(db.labels(), ["tea"]);
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column(Reference);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Reference {
    Name(String),
    Position(usize),
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self(Reference::Name(canonical(name).into_owned()))
    }
}

impl From<&String> for Column {
    fn from(name: &String) -> Self {
        name.as_str().into()
    }
}

impl From<String> for Column {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<usize> for Column {
    fn from(position: usize) -> Self {
        Self(Reference::Position(position))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Reference::Name(name) => write!(f, "{name:?}"),
            Reference::Position(position) => position.fmt(f),
        }
    }
}

impl Column {
    /// Whether only a header can tell which column this is.
    pub(super) fn needs_header(&self) -> bool {
        matches!(&self.0, Reference::Name(name) if name.parse::<usize>().is_err())
    }

    /// The column's index among `width` columns, the first of which have these names.
    pub(super) fn find(&self, names: &[String], width: usize) -> Result<usize, FileErrorKind> {
        let position = match &self.0 {
            Reference::Position(position) => Some(*position),
            Reference::Name(wanted) => {
                let loose = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
                let matching = |matches: &dyn Fn(&str) -> bool| {
                    (1..=names.len()).filter(|position| matches(&names[position - 1])).collect()
                };
                let (exact, close): (Vec<_>, Vec<_>) =
                    (matching(&|name| name == wanted), matching(&|name| loose(name) == loose(wanted)));
                match if exact.is_empty() { close } else { exact }[..] {
                    [] => wanted.parse().ok(),
                    [position] => Some(position),
                    _ => return Err(FileErrorKind::DuplicateColumn { name: wanted.clone() }),
                }
            }
        };
        let columns = || names.iter().take(30).map(|name| excerpt(name)).collect();
        let index = position.filter(|position| (1..=width).contains(position)).map(|position| position - 1);
        index.ok_or_else(|| FileErrorKind::MissingColumn { column: self.to_string(), columns: columns() })
    }
}

/// Fails if two of these columns have one name.
pub(super) fn check_distinct<'a>(names: impl Iterator<Item = &'a String>) -> Result<(), FileErrorKind> {
    let mut seen = hashbrown::HashSet::new();
    names
        .into_iter()
        .find(|&name| !seen.insert(name))
        .map_or(Ok(()), |name| Err(FileErrorKind::DuplicateColumn { name: name.clone() }))
}
