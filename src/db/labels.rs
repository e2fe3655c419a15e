//! Turning item ids back into labels.

use std::fmt;
use std::iter::FusedIterator;
use std::slice;

/// An iterator over the labels of a basket or an itemset.
pub struct Items<'a, T> {
    ids: slice::Iter<'a, u32>,
    labels: &'a [T],
}

impl<'a, T> Items<'a, T> {
    #[inline]
    pub(crate) fn new(ids: &'a [u32], labels: &'a [T]) -> Self {
        Self { ids: ids.iter(), labels }
    }
}

impl<'a, T> Iterator for Items<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.ids.next().map(|&id| &self.labels[id as usize])
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }
}

impl<T> DoubleEndedIterator for Items<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.ids.next_back().map(|&id| &self.labels[id as usize])
    }
}

impl<T> ExactSizeIterator for Items<'_, T> {}

impl<T> FusedIterator for Items<'_, T> {}

impl<T> Clone for Items<'_, T> {
    fn clone(&self) -> Self {
        Self { ids: self.ids.clone(), labels: self.labels }
    }
}

impl<T: fmt::Debug> fmt::Debug for Items<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.clone()).finish()
    }
}

/// Prints `{tea, jam}`, padded to the formatter's width.
impl<T: fmt::Display> fmt::Display for Items<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_set(self.clone(), f)
    }
}

pub(crate) fn write_set(labels: impl Iterator<Item: fmt::Display>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    use fmt::Write;
    let mut text = String::from("{");
    for (index, label) in labels.enumerate() {
        write!(text, "{}{label}", if index == 0 { "" } else { ", " })?;
    }
    text.push('}');
    f.pad(&text)
}
