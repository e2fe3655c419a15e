//! The counts of a result's sets in other data, matched by label.

use std::borrow::Cow;
use std::hash::Hash;

use crate::db::{Baskets, NO_ID, Origin};
use crate::engine::{KeyedSets, Scope, recount};
use crate::interrupt::Interrupt;
use crate::itemsets::{Itemsets, SetTrie};
use crate::query::{Control, Monitor};
use crate::{Error, Result, TransactionDb};

/// A trie of counts, and the way into it from a result's ids.
pub(super) struct Counts<'a> {
    pub(super) trie: Cow<'a, SetTrie>,
    /// By the result's id; [`NO_ID`] for an item that the data does not have.
    pub(super) keys: Vec<u32>,
}

/// What one lookup leaves for the next. A series of similar sets should share one.
#[derive(Default)]
pub(super) struct Lookup {
    keys: Vec<u32>,
    trail: Vec<(u32, u32)>,
}

impl<'a> Counts<'a> {
    /// Counts `sets`, which are in `origin`'s ids, in `db`. Items that it lacks are left out.
    pub(super) fn in_db<'s, T: Hash + Eq>(
        origin: &Origin<T>,
        sets: impl Iterator<Item = &'s [u32]>,
        db: &TransactionDb<T>,
        scope: Scope,
        control: &Control,
    ) -> Result<Self> {
        let db_ids = origin.ids_in(db.origin());
        let (mut listed, mut known) = (Baskets::with_items(db.labels().len()), Vec::new());
        let (mut sets, control) = (sets.enumerate().peekable(), &control.for_intermediate_step());
        let monitor = Monitor::start(control)?;
        while let Some((step, set)) = sets.next() {
            monitor.check_at(step)?;
            // Rules come in the order of a walk, so most sets lie within the next one.
            let lies_within = |(_, next): &(usize, &[u32])| {
                let mut ids = next.iter();
                std::ptr::eq(set, *next) || set.len() <= next.len() && set.iter().all(|id| ids.any(|other| other == id))
            };
            if matches!(scope, Scope::Subsets(_)) && sets.peek().is_some_and(lies_within) {
                continue;
            }
            known.clear();
            known.extend(set.iter().filter_map(|&id| db_ids[id as usize]));
            listed.push(&known, u64::from(!known.is_empty()))?;
        }
        let counted: KeyedSets = recount(db.whole_baskets()?, listed, scope, control)?;
        let keys = counted.keys(db.labels().len());
        Ok(Self {
            keys: db_ids.iter().map(|id| id.map_or(NO_ID, |id| keys[id as usize])).collect(),
            trie: Cow::Owned(counted.trie),
        })
    }

    /// The counts that complete `itemsets` hold.
    pub(super) fn in_itemsets<T: Hash + Eq>(
        origin: &Origin<T>,
        itemsets: &'a Itemsets<T>,
        monitor: &Monitor<'_>,
    ) -> Result<Self> {
        if !itemsets.is_complete() {
            return Err(Error::IncompleteItemsets);
        }
        let keys = origin.ids_in(&itemsets.origin).into_iter().map(|id| id.unwrap_or(NO_ID)).collect();
        Ok(Self { trie: Cow::Borrowed(itemsets.index(Some(monitor))?), keys })
    }

    pub(super) fn basket_count(&self) -> u32 {
        self.trie.layers[0].counts[0]
    }

    /// The count of a set; 0 if the trie lacks it.
    #[inline]
    pub(super) fn count(&self, ids: impl Iterator<Item = u32>, Lookup { keys, trail }: &mut Lookup) -> u32 {
        keys.clear();
        keys.extend(ids.map(|id| self.keys[id as usize]));
        keys.sort_unstable();
        self.trie.count(keys, trail).unwrap_or(0)
    }

    /// By key, the result's id.
    pub(super) fn ids(&self) -> Vec<u32> {
        let known = || self.keys.iter().zip(0..).filter(|&(&key, _)| key != NO_ID);
        let mut ids = vec![0; known().map(|(&key, _)| key as usize + 1).max().unwrap_or(0)];
        known().for_each(|(&key, id)| ids[key as usize] = id);
        ids
    }
}
