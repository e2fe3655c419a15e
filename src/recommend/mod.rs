#![doc = include_str!("../../docs/recommender.md")]

mod basket;
mod builder;
mod evaluation;
mod index;
mod ranking;
mod recommendation;
mod scoring;

use std::fmt;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use crate::db::{AsLabel, by_descending_count};
use crate::interrupt::{Interrupt, Never};
use crate::{Result, Rules, TransactionDb};
use basket::Basket;
pub use builder::RecommenderBuilder;
pub use evaluation::{Evaluation, Scores};
use index::Index;
use ranking::Pick;
pub use recommendation::Recommendation;
pub use scoring::Scoring;

/// The room with which a query's buffers start. Growing one takes a lock in glibc's allocator, for
/// which threads that serve queries would queue.
const ROOM: usize = 60;

/// Recommends items for a basket from association rules, and says why.
///
/// It owns its data and never changes, so one instance can serve any number of threads.
///
/// ```
/// use arules::{Recommender, TransactionDb};
///
/// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea", "jam"], vec!["egg"], vec!["ham"]]);
/// let recommender = Recommender::fit(&db)?;
/// let list = recommender.recommend(["tea", "something new"], 2);
///
/// assert_eq!((list[0].item(), list[0].rule().unwrap().confidence()), (&"jam", 1.0));
/// assert_eq!(list[0].to_string(), "jam (0.342): in 2 of the 2 baskets with {tea}");
/// assert_eq!((list[1].item(), list[1].is_popular_fill(), list[1].score()), (&"egg", true, None));
/// assert_eq!((recommender.rules().len(), recommender.scoring()), (2, Default::default()));
/// # Ok::<(), arules::Error>(())
/// ```
pub struct Recommender<T> {
    rules: Rules<T>,
    index: Index,
    /// All ids, most frequent first, then ascending.
    by_popularity: Vec<u32>,
    /// By id, its position there.
    popularity: Vec<u32>,
    /// The positions there of the items that may fill up a list, ascending.
    fillers: Vec<u32>,
    scoring: Scoring,
    pub(crate) fills_up: bool,
}

impl Recommender<()> {
    /// Starts the settings for a recommender. Write `Recommender::builder()`, with no label type: that
    /// comes from the database that it is [fitted](RecommenderBuilder::fit) to.
    pub fn builder() -> RecommenderBuilder {
        RecommenderBuilder::new()
    }
}

impl<T> Recommender<T> {
    /// Fits a recommender with the defaults of [`RecommenderBuilder`].
    ///
    /// # Errors
    ///
    /// If `db` was collected past the [limits](crate#limits) of a database.
    pub fn fit(db: &TransactionDb<T>) -> Result<Self> {
        RecommenderBuilder::new().fit(db)
    }

    /// Indexes rules of your own choosing. A rule with several items in its consequent predicts each
    /// of them with the whole rule's score. Any item may [fill up](Self::fill_with_popular) a list; to
    /// limit what is recommended, give the constraints to a [builder](RecommenderBuilder::rules) instead.
    ///
    /// ```
    /// use arules::{Metric, Recommender, RuleQuery, Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["egg"]]);
    /// let rules = db.mine_rules(Support::Count(1), RuleQuery::new())?;
    /// let recommender = Recommender::from_rules(rules, Metric::Lift).fill_with_popular(false);
    /// assert_eq!(recommender.recommend(["tea"], 5).iter().map(|pick| pick.score()).collect::<Vec<_>>(), [Some(2.0)]);
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn from_rules(rules: Rules<T>, scoring: impl Into<Scoring>) -> Self {
        let Ok(recommender) = Self::new(rules, scoring.into(), &[], &Never);
        recommender
    }

    /// The items with the ids in `barred` never fill up a list.
    pub(crate) fn new<I: Interrupt>(
        mut rules: Rules<T>,
        scoring: Scoring,
        barred: &[u32],
        interrupt: &I,
    ) -> Result<Self, I::Error> {
        let (by_popularity, popularity) = by_descending_count(&rules.origin.item_counts, 0);
        let is_barred = rules.origin.mark(barred.iter());
        let occurring = 0..rules.origin.occurring_items() as u32;
        let fillers = occurring.filter(|&item| !is_barred[by_popularity[item as usize] as usize]).collect();
        let index = Index::new(&mut rules, scoring.metric(), &popularity, interrupt)?;
        Ok(Self { rules, index, by_popularity, popularity, fillers, scoring, fills_up: true })
    }

    /// The ids of the items that occur in training, but never fill up a list; ascending.
    #[cfg(feature = "serde")]
    pub(crate) fn barred(&self) -> Vec<u32> {
        let mut is_barred = self.rules.origin.frequent_items(1);
        self.fillers.iter().for_each(|&item| is_barred.remove(self.by_popularity[item as usize] as usize));
        crate::db::marked_ids(&is_barred)
    }

    /// Whether to fill a list up with the most popular items when the rules give too few, as it does
    /// by default.
    #[must_use]
    pub fn fill_with_popular(mut self, fills_up: bool) -> Self {
        self.fills_up = fills_up;
        self
    }

    /// The rules, grouped by antecedent.
    pub fn rules(&self) -> &Rules<T> {
        &self.rules
    }

    /// How rules score an item.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// Up to `k` items for a basket, best first. None is in the basket, and none comes twice. Ties go
    /// to the item that is more frequent in training, then to the earlier label. Unknown labels in
    /// the basket are ignored.
    pub fn recommend(&self, basket: impl IntoIterator<Item: AsLabel<T>>, k: usize) -> Vec<Recommendation<'_, T>> {
        self.recommend_where(basket, k, |_| true)
    }

    /// Like [`recommend`](Self::recommend), among the items that are `eligible`, such as those in
    /// stock. The test may be asked about an item more than once.
    ///
    /// ```
    /// let db = arules::TransactionDb::from_iter([["tea", "jam", "egg"]; 2]);
    /// let recommender = arules::Recommender::fit(&db)?;
    /// let in_stock = |&item: &&str| item != "jam";
    /// assert_eq!(recommender.recommend_where(["tea"], 1, in_stock)[0].item(), &"egg");
    ///
    /// let lists = recommender.recommend_batch([["tea"], ["egg"]], 1, in_stock);
    /// assert_eq!(lists[1][0].item(), &"tea");
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn recommend_where(
        &self,
        basket: impl IntoIterator<Item: AsLabel<T>>,
        k: usize,
        eligible: impl Fn(&T) -> bool,
    ) -> Vec<Recommendation<'_, T>> {
        self.answer(self.known_items(basket), k, &eligible)
    }

    /// [`recommend_where`](Self::recommend_where) for each of many baskets, on the current rayon pool
    /// if that feature is on. Pass `|_| true` if every item is eligible.
    pub fn recommend_batch(
        &self,
        baskets: impl IntoIterator<Item: IntoIterator<Item: AsLabel<T>>>,
        k: usize,
        eligible: impl Fn(&T) -> bool + Sync,
    ) -> Vec<Vec<Recommendation<'_, T>>>
    where
        T: Send + Sync,
    {
        // Waking other threads costs as much as a few dozen queries.
        const LEAST_SHARED: usize = 64;
        let baskets: Vec<Vec<u32>> = baskets.into_iter().map(|basket| self.known_items(basket)).collect();
        map_in_parallel(&baskets, baskets.len() < LEAST_SHARED, |items| self.answer(items.clone(), k, &eligible))
    }

    fn known_items(&self, basket: impl IntoIterator<Item: AsLabel<T>>) -> Vec<u32> {
        let known = self.rules.origin.catalog.known_ids(basket).map(|id| self.popularity[id as usize]);
        let mut items = Vec::with_capacity(known.size_hint().1.unwrap_or(ROOM).min(ROOM));
        items.extend(known);
        items
    }

    fn answer(&self, items: Vec<u32>, k: usize, eligible: &impl Fn(&T) -> bool) -> Vec<Recommendation<'_, T>> {
        let label = |item: u32| &self.rules.origin.labels()[self.by_popularity[item as usize] as usize];
        let explain = |&Pick { item, reason }: &Pick| Recommendation { item: label(item), rules: &self.rules, reason };
        self.rank(&Basket::new(items), k, |item| eligible(label(item))).iter().map(explain).collect()
    }
}

impl<T> Clone for Recommender<T> {
    fn clone(&self) -> Self {
        Self {
            rules: self.rules.clone(),
            index: self.index.clone(),
            by_popularity: self.by_popularity.clone(),
            popularity: self.popularity.clone(),
            fillers: self.fillers.clone(),
            ..*self
        }
    }
}

impl<T> fmt::Debug for Recommender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recommender")
            .field("rules", &self.rules.len())
            .field("scoring", &self.scoring)
            .field("fill_with_popular", &self.fills_up)
            .finish()
    }
}

/// Maps `items` in order, on the current rayon pool unless that is off or `stay_here`.
fn map_in_parallel<I: Sync, V: Send>(items: &[I], stay_here: bool, map: impl Fn(&I) -> V + Send + Sync) -> Vec<V> {
    match stay_here {
        #[cfg(feature = "rayon")]
        false => items.par_iter().map(map).collect(),
        _ => items.iter().map(map).collect(),
    }
}
