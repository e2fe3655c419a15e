//! The ids of baskets, as text in one buffer.

/// Ends each part of an id. No part holds it.
const PART_END: char = '\0';

/// An id for each row, of one or more parts. An empty key, and a row beyond the end, have no id.
#[derive(Clone, Debug, Default)]
pub(crate) struct BasketIds {
    text: String,
    ends: Vec<usize>,
}

impl BasketIds {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// An id as one text, for comparing.
    #[inline]
    pub(crate) fn key(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[row]]
    }

    pub(super) fn parts(&self, row: usize) -> Option<Vec<&str>> {
        (row < self.len() && !self.key(row).is_empty()).then(|| self.key(row).split_terminator(PART_END).collect())
    }

    #[inline]
    pub(crate) fn push_key(&mut self, key: &str) {
        self.text.push_str(key);
        self.ends.push(self.text.len());
    }

    /// Adds the id that `row` has in `other`, if any, as that of `new_row`, which is beyond the end.
    pub(super) fn copy(&mut self, new_row: usize, other: &Self, row: usize) {
        if row < other.len() {
            self.ends.resize(new_row, self.text.len());
            self.push_key(other.key(row));
        }
    }
}

#[cfg(feature = "io")]
impl BasketIds {
    #[inline]
    pub(crate) fn push(&mut self, parts: impl Iterator<Item: AsRef<str>>) {
        for part in parts {
            self.text.push_str(part.as_ref());
            self.text.push(PART_END);
        }
        self.ends.push(self.text.len());
    }

    /// Whether the last id is spelled exactly like this.
    #[inline]
    pub(crate) fn ends_with<'a>(&self, mut parts: impl Iterator<Item = &'a str>) -> bool {
        let Some(last) = self.len().checked_sub(1) else { return false };
        parts.try_fold(self.key(last), |rest, part| rest.strip_prefix(part)?.strip_prefix(PART_END)).is_some()
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
