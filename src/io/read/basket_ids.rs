//! The ids of baskets, as text in one buffer.

use super::label::canonical;

/// Ends each part of an id. [`canonical`] text never holds it.
const PART_END: char = '\0';

/// A list of ids, each of one or more parts.
#[derive(Clone, Debug, Default)]
pub(super) struct BasketIds {
    text: String,
    ends: Vec<usize>,
}

impl BasketIds {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// An id as one text, for comparing.
    #[inline]
    pub(super) fn key(&self, position: usize) -> &str {
        &self.text[position.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[position]]
    }

    pub(super) fn parts(&self, position: usize) -> Option<Vec<&str>> {
        (position < self.len()).then(|| self.key(position).split_terminator(PART_END).collect())
    }

    #[inline]
    pub(super) fn push<'a>(&mut self, parts: impl Iterator<Item = &'a str>) {
        for part in parts {
            self.text.push_str(&canonical(part));
            self.text.push(PART_END);
        }
        self.ends.push(self.text.len());
    }

    /// Whether the last id is spelled exactly like this.
    #[inline]
    pub(super) fn ends_with<'a>(&self, mut parts: impl Iterator<Item = &'a str>) -> bool {
        let Some(last) = self.len().checked_sub(1) else { return false };
        parts.try_fold(self.key(last), |rest, part| rest.strip_prefix(part)?.strip_prefix(PART_END)).is_some()
    }

    #[inline]
    pub(super) fn push_key(&mut self, key: &str) {
        self.text.push_str(key);
        self.ends.push(self.text.len());
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
