//! Keeping the score of one model while threads ask it.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::Scores;
use crate::db::Origin;
use crate::recommend::allowance::RunAllowance;
use crate::run::Flow;

/// Sums and minima of integers, which do not depend on the order of the queries. Items go by their ids, which
/// all folds share.
pub(super) struct Scoreboard {
    /// By position in the list, the queries whose hidden item was there.
    hits: Vec<AtomicU64>,
    /// By id, its earliest position in any list.
    earliest: Vec<AtomicU32>,
}

impl Scoreboard {
    /// For lists of up to `k` among so many `items`.
    pub(super) fn new(k: usize, items: usize, tables: &RunAllowance<'_>) -> Flow<Self> {
        Ok(Self {
            hits: tables.collect((0..k).map(|_| AtomicU64::new(0)))?,
            earliest: tables.collect((0..items).map(|_| AtomicU32::new(u32::MAX)))?,
        })
    }

    /// An empty board of the same size.
    pub(super) fn like(&self, tables: &RunAllowance<'_>) -> Flow<Self> {
        Self::new(self.hits.len(), self.earliest.len(), tables)
    }

    /// Notes a list that stands for so many queries: each item's id, if it is known, and whether it is the hidden one.
    pub(super) fn record(&self, list: impl Iterator<Item = (Option<u32>, bool)>, mut times: u64) {
        for ((hits, position), (id, is_hidden)) in self.hits.iter().zip(0..).zip(list) {
            // A load leaves the cache line shared among the threads.
            if let Some(earliest) = id.map(|id| &self.earliest[id as usize]).filter(|at| position < at.load(Relaxed)) {
                earliest.fetch_min(position, Relaxed);
            }
            if is_hidden {
                // An outside model may list an item twice.
                hits.fetch_add(std::mem::take(&mut times), Relaxed);
            }
        }
    }

    pub(super) fn scores<T>(&self, queries: u64, training: &Origin<T>, tables: &RunAllowance<'_>) -> Flow<Scores> {
        let mut by_position = tables.collect(self.hits.iter().map(|hits| (hits.load(Relaxed), 0)))?;
        for (earliest, _) in self.earliest.iter().zip(&*training.item_counts).filter(|&(_, &count)| count > 0) {
            if let Some((_, new_items)) = by_position.get_mut(earliest.load(Relaxed) as usize) {
                *new_items += 1;
            }
        }
        Ok(Scores::new(queries, by_position, training.occurring_items()))
    }
}
