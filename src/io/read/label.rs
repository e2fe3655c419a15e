//! Cleaning text that will be compared: labels, ids and column names.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Result;
use crate::io::FileErrorKind;

/// The longest label, in bytes.
pub(crate) const MAX_LABEL: usize = 64 << 10;

/// Drops white space and NULs around a cell, and the byte-order mark that joining two files leaves.
#[inline(always)]
pub(super) fn trim(text: &str) -> &str {
    match (text.as_bytes().first(), text.as_bytes().last()) {
        (Some(first), Some(last)) if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|letter: char| letter.is_whitespace() || ['\0', '\u{feff}'].contains(&letter)),
    }
}

/// One spelling for texts that cannot be told apart by eye: trimmed, accents composed (NFC),
/// no-break spaces plain, and no NULs.
#[inline]
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    if text.bytes().all(|byte| (1..0x80).contains(&byte)) || is_nfc(text) && !text.contains(['\0', '\u{a0}']) {
        return text.into();
    }
    text.chars()
        .filter(|&letter| letter != '\0')
        .map(|letter| if letter == '\u{a0}' { ' ' } else { letter })
        .nfc()
        .collect()
}

/// The [`canonical`] form of a label that is within the limit.
#[inline]
pub(super) fn checked(text: &str, line: u64) -> Result<Cow<'_, str>> {
    if text.len() > MAX_LABEL {
        return Err(FileErrorKind::TooLong { what: "label", limit: MAX_LABEL }.at(line));
    }
    Ok(canonical(text))
}

pub(super) fn is_integer(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The start of a text, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
