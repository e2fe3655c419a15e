//! Labels and their dense ids.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::AsLabel;

/// Numbers labels from 0 in the order of their first appearance.
#[derive(Clone, Debug)]
pub(crate) struct Catalog<T> {
    labels: Vec<T>,
    ids: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// A hash of all labels in order.
    fingerprint: u64,
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        // One seed for the whole process makes fingerprints comparable.
        static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
        Self { labels: Vec::new(), ids: HashTable::new(), hasher: HASHER.clone(), fingerprint: 0 }
    }
}

impl<T> Catalog<T> {
    pub(crate) fn labels(&self) -> &[T] {
        &self.labels
    }

    pub(crate) fn into_labels(self) -> Vec<T> {
        self.labels
    }

    /// The same for catalogs that number the same labels alike, such as a saved model's and its database's.
    pub(crate) fn identity(&self) -> (usize, u64) {
        (self.labels.len(), self.fingerprint)
    }

    #[inline]
    pub(crate) fn id<Q>(&self, label: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        self.search(label, |known| known.borrow() == label)
    }

    /// The id of the item that a caller names.
    #[inline]
    pub(crate) fn find(&self, name: &impl AsLabel<T>) -> Option<u32> {
        self.search(name, |known| name.is_label(known))
    }

    #[inline(always)]
    fn search(&self, key: impl Hash, is_match: impl Fn(&T) -> bool) -> Option<u32> {
        self.ids.find(self.hasher.hash_one(key), |&id| is_match(&self.labels[id as usize])).copied()
    }

    /// The ids of those labels that are known, in the given order.
    pub(crate) fn known_ids(&self, labels: impl IntoIterator<Item: AsLabel<T>>) -> impl Iterator<Item = u32> {
        labels.into_iter().filter_map(|label| self.find(&label))
    }

    /// The ids of a set of labels, ascending and without repeats; `None` if one is unknown.
    pub(crate) fn id_set(&self, labels: impl IntoIterator<Item: AsLabel<T>>) -> Option<SmallVec<[u32; 16]>> {
        let mut ids: SmallVec<_> = labels.into_iter().map(|label| self.find(&label)).collect::<Option<_>>()?;
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }
}

impl<T: Hash + Eq> Catalog<T> {
    /// Adds a label that is not yet known. The caller keeps the number of labels within `u32`.
    pub(crate) fn insert(&mut self, label: T) -> u32 {
        let Self { labels, ids, hasher, fingerprint } = self;
        let (id, hash) = (labels.len() as u32, hasher.hash_one(&label));
        *fingerprint = hasher.hash_one((*fingerprint, hash));
        ids.insert_unique(hash, id, |&id| hasher.hash_one(&labels[id as usize]));
        labels.push(label);
        id
    }
}
