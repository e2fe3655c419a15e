//! Measuring a recommender on baskets that it has not seen.

use std::fmt;
use std::hash::Hash;

use super::basket::Basket;
use super::{Recommender, RecommenderBuilder};
use crate::run::parallel::map_pieces;
use crate::run::{Flow, Run};
use crate::{Error, Result, TransactionDb};

/// Test baskets for one thread at a time. The number is fixed, so that sums do not depend on threads.
const BASKETS_PER_PART: usize = 256;

/// How well a recommender finds hidden items, beside the baseline of the most popular items.
///
/// In each test basket of two or more items, each item in turn is hidden and the rest are the query.
///
/// ```
/// let db = arules::TransactionDb::from_iter(["ab", "cd", "ef"].repeat(10).into_iter().map(str::chars));
/// let evaluation = arules::Recommender::builder().cross_validate(&db, 5, 1)?;
/// assert_eq!((evaluation.queries(), evaluation.k()), (60, 1));
/// let (model, baseline) = (evaluation.recommender(), evaluation.popularity());
/// assert_eq!([model.hit_rate(), model.mrr(), model.ndcg(), model.coverage()], [1.0; 4]);
/// assert_eq!(baseline.hits(), 20);
/// println!("{evaluation}");
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    k: usize,
    recommender: Scores,
    popularity: Scores,
}

/// One side of an [`Evaluation`]. With no queries, every rate is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    queries: u64,
    /// By position in the list, the queries whose hidden item was there.
    hits: Vec<u64>,
    /// The ids that were recommended, ascending once settled.
    shown: Vec<u32>,
    catalog_size: usize,
}

impl Evaluation {
    /// The length of each list.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of hidden items.
    pub fn queries(&self) -> u64 {
        self.recommender.queries
    }

    /// The recommender's scores.
    pub fn recommender(&self) -> &Scores {
        &self.recommender
    }

    /// The scores of recommending the items that are most frequent in training and not in the basket,
    /// less those that the recommender's [constraints](RecommenderBuilder::rules) bar.
    pub fn popularity(&self) -> &Scores {
        &self.popularity
    }

    fn new(k: usize, catalog_size: usize) -> Self {
        let scores = Scores { catalog_size, ..Scores::default() };
        Self { k, recommender: scores.clone(), popularity: scores }
    }

    fn merge(mut self, parts: impl IntoIterator<Item = Self>) -> Self {
        for part in parts {
            self.recommender.absorb(part.recommender);
            self.popularity.absorb(part.popularity);
        }
        for scores in [&mut self.recommender, &mut self.popularity] {
            scores.drop_repeats();
        }
        self
    }
}

/// Prints one figure a line, as in `hit rate@5 0.2716` and `popularity hit rate@5 0.2563`.
impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "queries {}", self.queries())?;
        for (prefix, scores) in [("", &self.recommender), ("popularity ", &self.popularity)] {
            for (name, value) in [
                ("hit rate", scores.hit_rate()),
                ("MRR", scores.mrr()),
                ("NDCG", scores.ndcg()),
                ("coverage", scores.coverage()),
            ] {
                write!(f, "\n{prefix}{name}@{} {value:.4}", self.k)?;
            }
        }
        Ok(())
    }
}

impl Scores {
    /// The number of queries whose hidden item was in the list.
    pub fn hits(&self) -> u64 {
        self.hits.iter().sum()
    }

    /// The hits as a share of the queries.
    pub fn hit_rate(&self) -> f64 {
        self.mean(|_| 1.0)
    }

    /// The mean reciprocal rank: a hit at rank r counts 1 / r.
    pub fn mrr(&self) -> f64 {
        self.mean(|rank| 1.0 / rank)
    }

    /// The normalised discounted cumulative gain: a hit at rank r counts 1 / log₂(r + 1).
    pub fn ndcg(&self) -> f64 {
        self.mean(|rank| 1.0 / (rank + 1.0).log2())
    }

    /// Of the items that occur in training, the share that was in any list.
    pub fn coverage(&self) -> f64 {
        self.shown.len() as f64 / self.catalog_size.max(1) as f64
    }

    fn mean(&self, gain: impl Fn(f64) -> f64) -> f64 {
        let total =
            self.hits.iter().zip(1_u32..).fold(0.0, |total, (&hits, rank)| total + hits as f64 * gain(rank.into()));
        total / self.queries.max(1) as f64
    }

    fn record(&mut self, list: impl Iterator<Item = u32>, hidden: Option<u32>, weight: u64) {
        self.queries += weight;
        self.bound_repeats();
        for (position, item) in list.enumerate() {
            self.shown.push(item);
            if Some(item) == hidden {
                self.add_hits(position, weight);
            }
        }
    }

    fn bound_repeats(&mut self) {
        if self.shown.len() > 4 * self.catalog_size.max(1 << 12) {
            self.drop_repeats();
        }
    }

    fn drop_repeats(&mut self) {
        self.shown.sort_unstable();
        self.shown.dedup();
    }

    fn add_hits(&mut self, position: usize, hits: u64) {
        self.hits.resize(self.hits.len().max(position + 1), 0);
        self.hits[position] += hits;
    }

    fn absorb(&mut self, other: Self) {
        self.queries += other.queries;
        other.hits.into_iter().enumerate().for_each(|(position, hits)| self.add_hits(position, hits));
        self.shown.extend(other.shown);
        self.bound_repeats();
    }
}

impl<T: Hash + Eq + Send + Sync> Recommender<T> {
    /// Tries lists of `k` items on held-out baskets, whose items are matched by label. Hiding an item
    /// that the recommender does not know is a miss.
    ///
    /// ```
    /// use arules::{Recommender, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter(["ab", "cd"].repeat(50).into_iter().map(str::chars));
    /// let (training, test) = db.split(0.2, 7)?;
    /// assert_eq!(Recommender::fit(&training)?.evaluate(&test, 1)?.recommender().hit_rate(), 1.0);
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `k` is 0.
    pub fn evaluate(&self, test: &TransactionDb<T>, k: usize) -> Result<Evaluation> {
        Run::call(&crate::Control::new(), |run| self.evaluate_with(test, k, run))
    }

    fn evaluate_with(&self, test: &TransactionDb<T>, k: usize, run: &Run) -> Flow<Evaluation> {
        if k == 0 {
            return Err(Error::invalid("k", 0, "at least 1").into());
        }
        let (baskets, own_ids) = (test.whole_baskets()?, test.origin().ids_in(&self.rules.origin));
        let own_items: Vec<Option<u32>> = own_ids.into_iter().map(|id| Some(self.popularity[id? as usize])).collect();
        let catalog_size = self.rules.origin.occurring_items();
        let empty = || Evaluation::new(k, catalog_size);
        let evaluate_part = |(): &mut (), piece: usize| {
            let first = piece * BASKETS_PER_PART;
            let mut part = empty();
            for (ids, weight) in (first..baskets.row_count().min(first + BASKETS_PER_PART))
                .map(|row| (baskets.row(row), baskets.weight(row)))
            {
                let mut rest = Basket::new(ids.iter().filter_map(|&id| own_items[id as usize]).collect());
                for &hidden in ids.iter().filter(|_| ids.len() > 1) {
                    run.check()?;
                    let (hidden, weight) = (own_items[hidden as usize], weight.into());
                    rest.hide(hidden);
                    part.recommender.record(self.rank(&rest, k, |_| true).iter().map(|pick| pick.item), hidden, weight);
                    let popular = self.fillers.iter().copied().filter(|&item| rest.position(item).is_none());
                    part.popularity.record(popular.take(k), hidden, weight);
                }
            }
            // Folds rank the items differently, but share their ids.
            let mut part = part.merge([]);
            for item in part.recommender.shown.iter_mut().chain(&mut part.popularity.shown) {
                *item = self.by_popularity[*item as usize];
            }
            Ok(part)
        };
        Ok(empty().merge(map_pieces(baskets.row_count().div_ceil(BASKETS_PER_PART), run, evaluate_part)?))
    }
}

impl RecommenderBuilder {
    /// Fits on all folds but one and [evaluates](Recommender::evaluate) on that one, for each fold in
    /// turn, and pools the queries. Basket number `i`, counted from 0, is in fold `i % folds`.
    /// [`Evaluation`] has an example.
    ///
    /// # Errors
    ///
    /// For fewer than 2 folds, more folds than baskets, a `k` of 0, and as for [`fit`](Self::fit).
    pub fn cross_validate<T: Hash + Eq + Send + Sync>(
        &self,
        db: &TransactionDb<T>,
        folds: usize,
        k: usize,
    ) -> Result<Evaluation> {
        let (baskets, fold_count) = (db.whole_baskets()?, folds as u64);
        if !(2..=db.len()).contains(&fold_count) {
            return Err(Error::invalid("folds", folds, format_args!("from 2 to the number of baskets, {}", db.len())));
        }
        // The copies of a basket with a multiplicity are consecutive baskets.
        let firsts: Vec<u64> = baskets
            .rows()
            .scan(0, |next, (_, weight)| Some(std::mem::replace(next, *next + u64::from(weight))))
            .collect();
        Run::call(&self.query().control.max_results(u64::MAX), |run| {
            let evaluate_fold = |fold: u64| {
                let among_first = |baskets: u64| (baskets + fold_count - 1 - fold) / fold_count;
                let moved = |row: usize, weight| {
                    (among_first(firsts[row] + u64::from(weight)) - among_first(firsts[row])) as u32
                };
                let (training, test) = db.partition(moved, run)?;
                run.phase(1.0 / (fold_count - fold) as f64, || {
                    self.fit_in(&training, run)?.evaluate_with(&test, k, run)
                })
            };
            let parts: Flow<Vec<_>> = (0..fold_count).map(evaluate_fold).collect();
            parts.map(|parts| Evaluation::new(k, db.origin().occurring_items()).merge(parts))
        })
    }
}
