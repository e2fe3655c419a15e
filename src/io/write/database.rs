//! Writing a database so that it reads back the same, or not at all.

use std::fmt::Display;
use std::io::{BufWriter, Write};

use hashbrown::HashSet;

use super::labels::{LabelTexts, unwritable};
use super::{Destination, Format};
use crate::error::file::io_error;
use crate::io::read::label::{MAX_LABEL, canonical};
use crate::io::read::text::{HEAD_BYTES, MAX_LINE};
use crate::io::{FileErrorKind, Reader};
use crate::{Error, Result, TransactionDb};

/// A reader judges a file by no more than this many rows and [`HEAD_BYTES`], whichever is more.
const HEAD_ROWS: usize = 8;

pub(super) fn write<T: Display>(db: &TransactionDb<T>, format: Format, to: Destination<'_>) -> Result<()> {
    let reader = match format {
        Format::Fimi => Reader::fimi(),
        Format::Csv => Reader::baskets(),
        Format::JsonLines => return Err(Error::invalid("the format of a database", "JSON Lines", "FIMI or CSV")),
    };
    let baskets = db.whole_baskets()?;
    let mut seen = HashSet::new();
    let labels = LabelTexts::new(db.labels(), &db.origin().frequent_items(1), |label, text| {
        spell(label, format, text)?;
        if seen.insert(label.to_owned()) { Ok(()) } else { Err("two items have this text") }
    })?;
    for (position, (ids, _)) in baskets.rows().enumerate() {
        if ids.is_empty() {
            return Err(FileErrorKind::EmptyBasket { position }.at(None));
        } else if ids.iter().map(|&id| labels.get(id).1).sum::<usize>() >= MAX_LINE {
            return Err(FileErrorKind::TooLong { what: "line", limit: MAX_LINE }.at(None));
        }
    }
    let rows = || baskets.rows().flat_map(|(ids, multiplicity)| std::iter::repeat_n(ids, multiplicity as usize));
    let push_line = |ids: &[u32], text: &mut Vec<u8>| {
        labels.push_joined(ids.iter().copied(), text);
        text.push(b'\n');
    };

    // The start of a file could pass for a header, a comment or a list. Reading it is the one test
    // that is sure to agree with the reader.
    let (mut text, mut head) = (Vec::new(), Vec::new());
    for ids in rows() {
        if head.len() >= HEAD_ROWS && text.len() >= HEAD_BYTES {
            break;
        }
        push_line(ids, &mut text);
        head.push(ids);
    }
    let read_back = reader.read(&text[..]).map(|loaded| loaded.into_db()).unwrap_or_default();
    let mut read_back = read_back.baskets();
    for ids in head {
        let mut items = read_back.next().into_iter().flat_map(|(items, _)| items);
        let mut written = ids.iter().map(|&id| db.labels()[id as usize].to_string());
        if let Some(label) = written.find(|label| items.next() != Some(label)) {
            return Err(unwritable(
                &label,
                "at the start of a file it would pass for a header, an id, a comment or a list",
            ));
        }
    }

    to.write(|destination| {
        let mut buffered = BufWriter::with_capacity(1 << 16, destination);
        let written = rows().try_for_each(|ids| {
            text.clear();
            push_line(ids, &mut text);
            buffered.write_all(&text)
        });
        written.and_then(|()| buffered.flush()).map_err(io_error)
    })
}

fn spell(label: &str, format: Format, text: &mut String) -> Result<(), &'static str> {
    if label.is_empty() || label.len() > MAX_LABEL {
        return Err("it is empty or longer than the limit");
    } else if canonical(label) != label || label.contains('\r') {
        return Err("a reader trims labels, normalises accents, no-break spaces and line ends, and drops NULs");
    }
    if format == Format::Fimi {
        if label.contains(|letter: char| letter <= ' ' || letter.is_whitespace()) {
            return Err("it holds a blank, which separates labels; write CSV instead");
        } else if label.starts_with("@ITEM=") || label.starts_with("@CONVERTED_FROM_") {
            return Err("it would pass for SPMF metadata");
        }
        text.extend([label, " "]);
    } else if label.contains([',', ';', '\t', '|', '"', '\n']) {
        text.extend(["\"", &label.replace('"', "\"\""), "\","]);
    } else {
        text.extend([label, ","]);
    }
    Ok(())
}
