//! The best rules so far, one for each itemset.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use crate::metrics::{descending_rank, merit_of_rank};
use crate::results::{Pile, Ranked, Store, check_collected};
use crate::rules::RuleRecord;
use crate::run::parallel::{lock, unwrap_lock};
use crate::run::{Flow, Lease, Run};

/// What a leader takes beside its ids: its places in a tree and in a table as they grow, and in the result.
const BYTES_PER_LEADER: u128 = 320;

/// What a rule needs for a place: this merit, and in a tie this count.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Bar(pub(super) f64, pub(super) u32);

#[derive(Clone)]
struct Leader {
    /// By merit, and then by how rare an absence is.
    rank: (u64, u32),
    /// Ascending.
    ids: Arc<[u32]>,
    record: RuleRecord,
}

impl Ord for Leader {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.rank, self.record.standing(&self.ids)).cmp(&(other.rank, other.record.standing(&other.ids)))
    }
}

impl PartialOrd for Leader {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Leader {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Leader {}

pub(super) struct Leaders<'a> {
    k: u64,
    is_negative: bool,
    lists: Mutex<Lists<'a>>,
    /// The changes so far, so that a search can see without the lock that the bar is as it was.
    changes: AtomicU64,
    run: &'a Run,
}

struct Lists<'a> {
    best_first: BTreeSet<Leader>,
    by_items: HashMap<Arc<[u32]>, Leader>,
    longest: usize,
    lease: Lease<'a>,
}

impl<'a> Leaders<'a> {
    pub(super) fn new(k: u64, is_negative: bool, run: &'a Run) -> Self {
        let lists =
            Lists { best_first: BTreeSet::new(), by_items: HashMap::new(), longest: 0, lease: run.ledger.open() };
        Self { k, is_negative, lists: Mutex::new(lists), changes: AtomicU64::new(0), run }
    }

    #[inline(always)]
    pub(super) fn changes(&self) -> u64 {
        self.changes.load(Relaxed)
    }

    /// It only ever rises.
    pub(super) fn bar(&self) -> Bar {
        let leaders = &lock(&self.lists).best_first;
        let last = leaders.last().filter(|_| leaders.len() as u64 == self.k);
        last.map_or(Bar(f64::NEG_INFINITY, 0), |last| {
            Bar(merit_of_rank(last.rank.0), if self.is_negative { 0 } else { last.record.count })
        })
    }

    /// Enters a qualifying rule over these ascending `ids`.
    pub(super) fn offer(&self, merit: f64, ids: &[u32], record: RuleRecord) -> Flow {
        let rank = (descending_rank(merit), if self.is_negative { record.consequent_count } else { 0 });
        let leader = Leader { rank, ids: ids.into(), record };
        let Lists { best_first, by_items, longest, lease } = &mut *lock(&self.lists);
        if by_items.get(ids).is_some_and(|rival| *rival < leader) {
            return Ok(());
        }
        *longest = ids.len().max(*longest);
        lease.resize((best_first.len() as u128 + 1) * (BYTES_PER_LEADER + 8 * *longest as u128))?;
        by_items.insert(Arc::clone(&leader.ids), leader.clone()).inspect(|rival| _ = best_first.remove(rival));
        best_first.insert(leader);
        if best_first.len() as u64 > self.k {
            best_first.pop_last().inspect(|last| _ = by_items.remove(&last.ids));
        }
        self.changes.fetch_add((best_first.len() as u64 == self.k).into(), Relaxed);
        Ok(check_collected(best_first.len() as u64)?)
    }

    pub(super) fn into_store(self) -> Flow<Store<RuleRecord>> {
        let (Lists { best_first, by_items, .. }, mut rules) = (unwrap_lock(self.lists), Pile::default());
        drop(by_items);
        best_first.into_iter().try_for_each(|leader| rules.take_over((&leader.ids, leader.record), self.run))?;
        Ok(Store::new(rules.into_chunks()))
    }
}
