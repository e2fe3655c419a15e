//! Labels and their dense ids.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

/// Numbers labels from 0 in the order of their first appearance.
#[derive(Clone, Debug)]
pub(crate) struct Catalog<T> {
    labels: Vec<T>,
    ids: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        Self { labels: Vec::new(), ids: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<T> Catalog<T> {
    pub(crate) fn labels(&self) -> &[T] {
        &self.labels
    }

    #[inline]
    pub(crate) fn id<Q>(&self, label: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let hash = self.hasher.hash_one(label);
        self.ids.find(hash, |&id| self.labels[id as usize].borrow() == label).copied()
    }

    /// The ids of a set of labels, ascending and without repeats; `None` if one is unknown.
    pub(crate) fn id_set<'q, Q>(&self, labels: impl IntoIterator<Item = &'q Q>) -> Option<Vec<u32>>
    where
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized + 'q,
    {
        let mut ids: Vec<u32> = labels.into_iter().map(|label| self.id(label)).collect::<Option<_>>()?;
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }
}

impl<T: Hash + Eq> Catalog<T> {
    /// Adds a label that is not yet known. The caller keeps the number of labels within `u32`.
    pub(crate) fn insert(&mut self, label: T) -> u32 {
        let Self { labels, ids, hasher } = self;
        let id = labels.len() as u32;
        ids.insert_unique(hasher.hash_one(&label), id, |&id| hasher.hash_one(&labels[id as usize]));
        labels.push(label);
        id
    }
}
