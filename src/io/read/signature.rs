//! Telling a format by how it starts, so that a message can name it.

use serde_json::Value;

use super::text::{HEAD_BYTES, Text, split_lines};
use super::{FileLayout, Reader};
use crate::Result;
use crate::error::file::suspicious;
use crate::io::FileErrorKind;

/// Enough bytes for every signature.
pub(super) const SIGNATURE_LEN: usize = 16;

const UNPACK: &str = "unpack it first";
const EXPORT: &str = "export it as CSV, or pass its rows to `Reader::read_rows`";

const BINARY_FORMATS: [(&[u8], &str, &str); 12] = [
    (b"\x1f\x8b", "compressed with gzip", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"\xfd7zXZ", "compressed with xz", UNPACK),
    (b"BZh91AY&SY", "compressed with bzip2", UNPACK),
    (b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"PAR1\x15", "a Parquet file", EXPORT),
    (b"ARROW1\0", "an Arrow file", EXPORT),
    (b"SQLite format 3\0", "an SQLite database", EXPORT),
    (b"%PDF-", "a PDF document", "export the data as CSV"),
    (b"\xff\xfe\0\0", "UTF-32", "save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32", "save it as UTF-8"),
];

/// Whether these first bytes are those of a zip archive, as .xlsx and .ods are, or of an .xls file.
pub(super) fn may_be_workbook(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0")
}

pub(super) fn refuse_binary(start: &[u8]) -> Result<()> {
    match BINARY_FORMATS.into_iter().find(|(signature, ..)| start.starts_with(signature)) {
        Some((_, format, remedy)) => Err(FileErrorKind::OtherFormat { format, remedy }.at(None)),
        None => Ok(()),
    }
}

/// Fails for text in a format that the layout does not read.
pub(super) fn refuse_other_text(text: &mut Text<'_>, options: &Reader) -> Result<()> {
    let line = text.line;
    let head = text.head()?.trim_start();
    let first = split_lines(head).map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    let starts = |marks: &[&str]| {
        marks.iter().any(|mark| {
            first.and_then(|line| line.get(..mark.len())).is_some_and(|start| start.eq_ignore_ascii_case(mark))
        })
    };
    let (format, remedy) = match options.layout {
        _ if is_json(head) => ("JSON", "parse it, and pass its rows to `Reader::read_rows`, or save it as CSV"),
        _ if starts(&["```"]) => ("Markdown, in a code fence", "remove the fences"),
        _ if starts(&["<!doctype", "<html", "<?xml", "<table"]) => {
            ("HTML or XML", "download or export the data as CSV")
        }
        _ if starts(&["version https://git-lfs"]) => ("a Git LFS pointer", "fetch the data with `git lfs pull`"),
        FileLayout::Arff => return Ok(()),
        _ if starts(&["@relation "]) => ("ARFF or SPMF", "read it in the arff layout"),
        FileLayout::Fimi => return Ok(()),
        _ if starts(&["@converted_from_", "@item="]) => ("ARFF or SPMF", "read it in the fimi layout"),
        _ => return Ok(()),
    };
    Err(suspicious(format!("the file looks like {format}"), remedy, line))
}

/// A flat array on one line does not count: it is a basket, as a list.
fn is_json(head: &str) -> bool {
    if !head.starts_with(['[', '{']) {
        return false;
    }
    let (start, is_nested) =
        (&head.as_bytes()[..head.len().min(HEAD_BYTES)], head[1..].trim_start().starts_with(['[', '{']));
    let mut values = serde_json::Deserializer::from_slice(start).into_iter::<Value>();
    match values.next() {
        Some(Ok(Value::Object(fields))) => !fields.is_empty(),
        Some(Ok(Value::Array(_))) => is_nested || start[..values.byte_offset()].contains(&b'\n'),
        Some(Err(error)) => error.is_eof() && (is_nested || start[0] == b'{' || start.contains(&b'\n')),
        _ => false,
    }
}
