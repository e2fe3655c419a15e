//! Labels as each format spells them, formatted once and copied many times.

use std::fmt::{Display, Write};

use super::Format;
use super::lines::PADDING;
use crate::db::ItemMarks;
use crate::io::FileErrorKind;
use crate::io::read::label::excerpt;
use crate::{Error, Result};

/// Labels as text, each followed by the one byte that joins it to the next.
pub(super) struct LabelTexts {
    text: Vec<u8>,
    /// By id: the start and length in `text`. Empty for a label that is not wanted.
    spans: Vec<(usize, usize)>,
}

impl LabelTexts {
    /// For results. No spelling holds a line end, so a line is always one result.
    pub(super) fn for_results<T: Display>(labels: &[T], wanted: &ItemMarks, format: Format) -> Result<Self> {
        Self::new(labels, wanted, |label, text| {
            match format {
                Format::Fimi if is_plain_word(label) => text.push_str(label),
                Format::Fimi | Format::JsonLines => push_json_string(label, text),
                Format::Csv => push_list_item(label, text),
            }
            text.push(match format {
                Format::Fimi => ' ',
                Format::Csv => '|',
                Format::JsonLines => ',',
            });
            Ok(())
        })
    }

    /// `spell` appends each `wanted` label and its joiner, or says why it cannot.
    pub(super) fn new<T: Display>(
        labels: &[T],
        wanted: &ItemMarks,
        mut spell: impl FnMut(&str, &mut String) -> Result<(), &'static str>,
    ) -> Result<Self> {
        let (mut text, mut plain) = (String::new(), String::new());
        let mut spans = vec![(0, 0); labels.len()];
        for id in wanted.ones() {
            let start = text.len();
            plain.clear();
            let formatted = write!(plain, "{}", labels[id]).map_err(|_| "its `Display` failed");
            formatted.and_then(|()| spell(&plain, &mut text)).map_err(|reason| unwritable(&plain, reason))?;
            spans[id] = (start, text.len() - start);
        }
        let mut text = text.into_bytes();
        text.resize(text.len() + PADDING, 0);
        Ok(Self { text, spans })
    }

    /// A label's text with padding after it, and its length.
    #[inline(always)]
    pub(super) fn get(&self, id: u32) -> (&[u8], usize) {
        let (start, len) = self.spans[id as usize];
        (&self.text[start..], len)
    }

    /// Appends one or more labels, joined.
    #[inline]
    pub(super) fn push_joined(&self, ids: impl Iterator<Item = u32>, line: &mut Vec<u8>) {
        for id in ids {
            let (text, len) = self.get(id);
            line.extend_from_slice(&text[..len]);
        }
        line.pop();
    }
}

pub(super) fn unwritable(label: &str, reason: &'static str) -> Error {
    FileErrorKind::UnwritableLabel { label: excerpt(label), reason }.at(None)
}

fn is_plain_word(label: &str) -> bool {
    !label.is_empty()
        && !["=>", "=>!"].contains(&label)
        && !label.starts_with('"')
        && !label.contains(|letter: char| letter <= ' ' || letter.is_whitespace())
}

fn push_json_string(label: &str, text: &mut String) {
    text.push('"');
    for letter in label.chars() {
        match letter {
            '"' | '\\' => text.extend(['\\', letter]),
            // Some readers also end a line at the last three.
            '\0'..' ' | '\u{85}' | '\u{2028}' | '\u{2029}' => text.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => text.push(letter),
        }
    }
    text.push('"');
}

/// Spells a label for a quoted CSV cell in which `|` joins labels.
fn push_list_item(label: &str, text: &mut String) {
    for letter in label.chars() {
        match letter {
            '"' => text.push_str("\"\""),
            '|' | '\\' => text.extend(['\\', letter]),
            '\0' | '\t' | '\n' | '\r' => text.extend(letter.escape_debug()),
            _ => text.push(letter),
        }
    }
}
