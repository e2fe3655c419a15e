//! The counts of a result's sets in other data, matched by label.

use std::borrow::Cow;
use std::hash::Hash;

use smallvec::SmallVec;

use crate::db::Origin;
use crate::engine::{ListedSets, Scope, keys_of};
use crate::interrupt::Interrupt;
use crate::itemsets::{Itemsets, SetTrie, Trail};
use crate::numbering::Key;
use crate::run::{Flow, Held, Run};
use crate::{Error, TransactionDb};

/// A trie of counts, and the way into it from a result's ids.
pub(super) struct Counts<'a> {
    pub(super) trie: Held<'a, Cow<'a, SetTrie>>,
    /// By the result's id; [`Key::NONE`] for an item that the data does not have.
    pub(super) keys: Vec<Key>,
}

impl<'a> Counts<'a> {
    /// Counts `sets`, which are in `origin`'s ids, in `db`. Items that it lacks are left out.
    pub(super) fn in_db<'s, T: Hash + Eq>(
        origin: &Origin<T>,
        sets: impl Iterator<Item = &'s [u32]>,
        db: &TransactionDb<T>,
        scope: Scope,
        run: &'a Run,
    ) -> Flow<Self> {
        let db_ids = origin.ids_in(db.origin());
        let (mut listed, mut sets) = (ListedSets::new(run), sets.enumerate().peekable());
        while let Some((step, set)) = sets.next() {
            run.check_at(step)?;
            // Rules come in the order of a walk, so most sets lie within the next one.
            let lies_within = |(_, next): &(usize, &[u32])| {
                let mut ids = next.iter();
                std::ptr::eq(set, *next) || set.len() <= next.len() && set.iter().all(|id| ids.any(|other| other == id))
            };
            if matches!(scope, Scope::Subsets(_)) && sets.peek().is_some_and(lies_within) {
                continue;
            }
            listed.push(set.iter().filter_map(|&id| db_ids[id as usize]))?;
        }
        let counted = listed.count_in(db.whole_baskets()?, scope)?;
        let keys = keys_of(&counted.ids, db.labels().len());
        Ok(Self {
            keys: db_ids.iter().map(|id| id.map_or(Key::NONE, |id| keys[id as usize])).collect(),
            trie: counted.map(|counted| Cow::Owned(counted.trie)),
        })
    }

    /// The counts that complete `itemsets` hold.
    pub(super) fn in_itemsets<T: Hash + Eq>(origin: &Origin<T>, itemsets: &'a Itemsets<T>, run: &'a Run) -> Flow<Self> {
        if !itemsets.is_complete() {
            return Err(Error::IncompleteItemsets.into());
        }
        let keys = origin.ids_in(&itemsets.origin).into_iter().map(|id| id.map_or(Key::NONE, Key)).collect();
        Ok(Self { trie: itemsets.index(run)?.map(Cow::Borrowed), keys })
    }

    pub(super) fn basket_count(&self) -> u32 {
        self.trie.layers[0].counts[0]
    }

    /// The count of a set; 0 if the trie lacks it. A series of similar sets should share one `trail`.
    #[inline]
    pub(super) fn count(&self, ids: impl Iterator<Item = u32>, trail: &mut Trail) -> u32 {
        let mut keys: SmallVec<[Key; 32]> = ids.map(|id| self.keys[id as usize]).collect();
        keys.sort_unstable();
        self.trie.count(&keys, trail).unwrap_or(0)
    }

    /// By key, the result's id.
    pub(super) fn ids(&self) -> Vec<u32> {
        let known = || self.keys.iter().zip(0..).filter(|&(&key, _)| key != Key::NONE);
        let mut ids = vec![0; known().map(|(&key, _)| key.index() + 1).max().unwrap_or(0)];
        known().for_each(|(&key, id)| ids[key.index()] = id);
        ids
    }
}
