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
#[inline(always)]
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    if text.bytes().all(|byte| (1..0x80).contains(&byte)) { text.into() } else { normalized(text) }
}

fn normalized(text: &str) -> Cow<'_, str> {
    if is_nfc(text) && !text.contains(['\0', '\u{a0}']) {
        return text.into();
    }
    text.chars()
        .filter(|&letter| letter != '\0')
        .map(|letter| if letter == '\u{a0}' { ' ' } else { letter })
        .nfc()
        .collect()
}

pub(super) fn all_canonical(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| canonical(text.as_ref()).into_owned()).collect()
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

/// What a label is made of, from the most like a number to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelling {
    Integer,
    /// Digits with other signs, as in decimals and dates.
    Figures,
    /// Letters and digits.
    Code,
    /// No digits, or an item such as `age=18`.
    Word,
}

impl Spelling {
    pub(super) fn of(label: &str) -> Self {
        let has = |test: fn(&u8) -> bool| label.as_bytes().iter().any(test);
        if !has(u8::is_ascii_digit) || has(|&byte| byte == b'=') {
            Self::Word
        } else if has(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()) {
            Self::Code
        } else if is_integer(label) {
            Self::Integer
        } else {
            Self::Figures
        }
    }

    /// The first spelling that nineteen in twenty of these do not go beyond.
    pub(super) fn of_nearly_all(spellings: impl Iterator<Item = Self>) -> Option<Self> {
        let mut spellings: Vec<Self> = spellings.collect();
        spellings.sort_unstable();
        spellings.get(spellings.len() * 19 / 20).copied()
    }
}

/// A name without its case, digits and punctuation.
pub(super) fn stem(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// Whether a text is a name that columns often have, and items hardly ever.
pub(super) fn is_column_word(text: &str) -> bool {
    const THINGS: [&str; 7] = ["", "t", "transaction", "basket", "item", "product", "invoice"];
    let name = stem(text);
    let is_about = |thing: &&str| {
        name.strip_prefix(thing)
            .is_some_and(|end| end == "id" || thing.len() > 1 && ["", "s", "no", "list"].contains(&end))
    };
    name == "orderid" || THINGS.iter().any(is_about)
}

/// What is within the brackets of `[…]`, `{…}`, `(…)`, or a call such as `frozenset({…})` or `c(…)`.
#[inline(always)]
pub(super) fn without_brackets(cell: &str) -> Option<&str> {
    if matches!(cell.as_bytes().last(), Some(b']' | b'}' | b')')) { unwrapped(cell) } else { None }
}

fn unwrapped(cell: &str) -> Option<&str> {
    let call = ["frozenset(", "set(", "list(", "c("].iter().find_map(|name| cell.strip_prefix(name)?.strip_suffix(')'));
    let pairs = [('[', ']'), ('{', '}'), ('(', ')')];
    let list = call.unwrap_or(cell);
    let inner = pairs.into_iter().find_map(|(open, close)| list.strip_prefix(open)?.strip_suffix(close)).or(call)?;
    // In `(diet) cola,tea (green)` the first bracket closes early.
    let closes_early = inner.matches(['[', '{', '(', ']', '}', ')']).next().is_some_and(|first| "]})".contains(first));
    (!closes_early || inner.starts_with(['\'', '"'])).then_some(inner)
}
