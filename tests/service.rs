//! Life inside a service: callbacks that use rayon, busy pools, and top-k queries among huge ties.

mod common;

use std::ops::ControlFlow::Continue;
use std::sync::{Arc, Barrier, LazyLock, Mutex};
use std::time::{Duration, Instant};

use arules::Target::{All, Maximal};
use arules::*;
use common::{data_path, db, miners, must_end, pool, random_baskets};
use rayon::prelude::*;

static DENSE: LazyLock<TransactionDb<u32>> = LazyLock::new(|| random_baskets(400, 24, 0.5));
const SUPPORT: Support = Support::Count(10);

fn use_the_pool() {
    assert_eq!((0..1000_u32).into_par_iter().with_max_len(8).sum::<u32>(), 499_500);
}

/// Streams sets and rules with `callback` wherever a caller can put code.
fn stream_all(control: Control, callback: impl Fn() + Send + Sync + 'static) {
    let callback = Arc::new(callback);
    let (on_progress, in_filter) = (Arc::clone(&callback), Arc::clone(&callback));
    let query = Query::new(SUPPORT).control(control.on_progress(move |_| on_progress()));
    let batch = |_: ItemsetBatch<'_, u32>| {
        callback();
        Continue(())
    };
    assert_eq!(
        Auto::new().stream(&DENSE, &query, batch).unwrap().delivered(),
        Auto::new().count(&DENSE, SUPPORT).unwrap()
    );

    let confident = RuleQuery::new().min_confidence(0.9);
    let filter = move |metrics: &RuleMetrics| {
        if metrics.count() == 13 {
            in_filter();
        }
        true
    };
    let streamed = DENSE.stream_rules(SUPPORT, confident.clone().filter(filter), |_| Continue(())).unwrap();
    assert_eq!(streamed.delivered(), DENSE.mine_rules(SUPPORT, confident).unwrap().len() as u64);
}

#[test]
fn plain_threads_stream_with_callbacks_that_use_rayon() {
    must_end(|| {
        let recommender = Recommender::fit(&db("ab*2")).unwrap();
        let recommend = move || assert_eq!(recommender.recommend_batch([['a']; 200], 1, |_| true).len(), 200);
        std::thread::scope(|scope| {
            scope.spawn(|| stream_all(Control::new(), use_the_pool));
            scope.spawn(|| stream_all(Control::new(), recommend));
        });
        stream_all(Control::new().threads(64), use_the_pool);
    });
}

#[test]
fn every_thread_of_a_pool_streams_with_callbacks_that_need_that_pool() {
    must_end(|| {
        for threads in [1, 2, 3] {
            let own = Arc::new(pool(threads));
            own.broadcast(|_| {
                let own = Arc::clone(&own);
                stream_all(Control::new().threads(3), move || own.install(use_the_pool));
            });
        }
    });
}

#[cfg(feature = "io")]
#[test]
fn a_destination_may_need_the_pool_too() {
    struct Pooled<'a>(&'a rayon::ThreadPool, usize);
    impl std::io::Write for Pooled<'_> {
        fn write(&mut self, text: &[u8]) -> std::io::Result<usize> {
            self.1 += self.0.install(|| text.par_iter().filter(|&&byte| byte == b'\n').count());
            Ok(text.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    must_end(|| {
        let own = pool(2);
        own.broadcast(|_| {
            let mut lines = Pooled(&own, 0);
            io::Writer::fimi().stream_itemsets(&mut lines, &Auto::new(), &DENSE, Support::Count(5)).unwrap();
            assert_eq!(lines.1 as u64, Auto::new().count(&DENSE, Support::Count(5)).unwrap());
        });
    });
}

/// A short job, and an endless one with a deadline.
fn short_and_endless() {
    assert!(DENSE.mine(SUPPORT).unwrap().len() > 10_000);
    let control = Control::new().deadline(Instant::now() + Duration::from_millis(200));
    let endless = Auto::new().count(&random_baskets(2000, 100, 0.8), Query::new(Support::Count(20)).control(control));
    assert!(matches!(endless, Err(Error::DeadlineExceeded)));
}

#[test]
fn no_call_waits_for_a_busy_pool() {
    // The pool's threads stay busy until the calls have returned.
    must_end(|| {
        let turn = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
        let theirs = Arc::clone(&turn);
        rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = theirs.wait()));
        turn.wait();
        short_and_endless();
        turn.wait();

        let done = Barrier::new(4);
        pool(4).broadcast(|thread| {
            if thread.index() == 0 {
                short_and_endless();
            }
            done.wait();
        });
    });
}

/// The top `k` rules must be the most frequent of all rules at their own least count.
#[track_caller]
fn assert_top_rules<T: Eq + std::hash::Hash>(db: &TransactionDb<T>, k: usize, query: RuleQuery) {
    let query = query.control(Control::new().memory_budget(100 << 20));
    let top = db.mine_rules(Support::TopK(k as u64), &query).unwrap();
    let mut all = db.mine_rules(Support::Count(top.get(k - 1).unwrap().count()), &query).unwrap();
    all.sort_by(|left, right| right.count().cmp(&left.count()).then(right.confidence().total_cmp(&left.confidence())));
    let rank = |rule: Rule<'_, T>| (rule.count(), rule.metrics().antecedent_count());
    assert!(top.iter().map(rank).eq(all.iter().take(k).map(rank)));
}

#[test]
fn the_top_k_does_not_depend_on_the_row_of_a_long_basket() {
    let mut random = fastrand::Rng::with_seed(3);
    let small: Vec<Vec<u32>> = (0..10_000)
        .map(|_| {
            let first = 6 * random.u32(..1000);
            (first..first + 6).filter(|_| random.f64() < 0.8).collect()
        })
        .collect();
    must_end(move || {
        for (row, items) in [(0, 0..300), (1, 0..300), (32, 9000..9300), (9999, 9000..9300), (10_000, 5850..6150)] {
            let mut baskets = small.clone();
            baskets.insert(row, items.collect());
            let db: TransactionDb<u32> = baskets.into_iter().collect();
            assert_top_rules(&db, 100, RuleQuery::new().min_lift(400.0));
            let query = Query::new(Support::TopK(100)).min_len(5);
            let top = Apriori::new().mine(&db, &query).unwrap();
            assert!(top.len() == 100 && top == db.mine(query).unwrap());
        }
    });
}

#[test]
fn the_top_k_may_all_come_from_a_long_basket() {
    let db: TransactionDb<u32> = (0..10_000).map(|row| row % 50..row % 50 + 3).chain(std::iter::once(0..300)).collect();
    must_end(move || {
        for miner in miners(All) {
            let top = miner.mine(&db, Query::new(Support::TopK(100)).min_len(5)).unwrap();
            assert!(top.iter().map(|set| *set.items().next_back().unwrap()).eq(4..104), "{miner:?}");
        }
    });
}

#[test]
fn ties_with_a_minimum_length_go_by_the_tie_order() {
    for db in [TransactionDb::from_iter([0..40, 0..40]), TransactionDb::from_iter([0..40, 0..40, 40..41])] {
        for miner in miners(All) {
            let top = miner.mine(&db, Query::new(Support::TopK(10)).min_len(10)).unwrap();
            let sets: Vec<Vec<u32>> = top.iter().map(|set| set.items().copied().collect()).collect();
            assert_eq!(sets, (9..19).map(|last| (0..9).chain([last]).collect::<Vec<_>>()).collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_top_k_needs_no_more_budget_than_mining_at_its_count() {
    for k in [1000, 60_000] {
        let top = DENSE.mine(Support::TopK(k)).unwrap();
        let plain = DENSE.mine(Support::Count(top.min_count())).unwrap();
        let bytes = plain.iter().map(|set| 8 + 4 * set.len() as u64).sum();
        let within = |support, bytes| DENSE.mine(Query::new(support).control(Control::new().memory_budget(bytes)));
        assert!(within(Support::Count(top.min_count()), bytes - 1).is_err());
        assert_eq!(within(Support::Count(top.min_count()), bytes).unwrap(), plain);
        assert_eq!(within(Support::TopK(k), bytes).unwrap(), top);
        assert!(matches!(within(Support::TopK(k), 8 * k), Err(Error::MemoryBudget { .. })));
    }
}

#[test]
fn the_top_k_reports_progress() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&reports);
    let control = Control::new().on_progress(move |progress| log.lock().unwrap().push(progress));
    let support = Support::TopK(20_000);
    let calls: [&dyn Fn() -> usize; 2] =
        [&|| DENSE.mine(Query::new(support).control(&control)).unwrap().len(), &|| {
            DENSE.mine_rules(support, RuleQuery::new().control(&control)).unwrap().len()
        }];
    for call in calls {
        assert_eq!(call(), 20_000);
        let reports = std::mem::take(&mut *reports.lock().unwrap());
        assert!(reports.is_sorted_by_key(Progress::fraction));
        assert!(reports.iter().any(|progress| (0.2..1.0).contains(&progress.fraction())));
        assert_eq!(reports.last().map(|progress| (progress.fraction(), progress.results())), Some((1.0, 20_000)));
    }
}

#[test]
fn a_database_with_other_counts_is_a_mismatch() {
    let own = db("ab*2 a c");
    let maximal = own.mine(Query::new(Support::Count(2)).target(Maximal)).unwrap();
    let mut rules = maximal.rules_with_db(&db("c a ba*2"), RuleQuery::new()).unwrap();
    for other in ["ab*2 a*2", "ab*2 a d", "ab*2 a cd", "ab*2 b c", "ab*2 a c -", "ab ac b a"].map(db) {
        let outcomes = [
            maximal.rules_with_db(&other, RuleQuery::new()).map(drop),
            maximal.with_subsets(&other, Control::new()).map(drop),
            rules.drop_redundant(&other, Control::new()),
            rules.drop_redundant(&other.mine(Support::Count(1)).unwrap(), Control::new()),
        ];
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::DatabaseMismatch))));
    }
}

#[test]
fn whether_rules_fit_does_not_depend_on_an_earlier_lookup() {
    let (fresh, query) = (DENSE.mine(SUPPORT).unwrap(), RuleQuery::new().min_confidence(0.9));
    let indexed = fresh.clone();
    assert!(indexed.count([0]).is_some());
    let fits = |itemsets: &Itemsets<u32>, bytes_per_set: u64| {
        itemsets.rules(query.clone().control(Control::new().memory_budget(bytes_per_set * fresh.len() as u64))).is_ok()
    };
    let outcomes = [4, 12, 20, 27, 28, 40].map(|bytes| [fits(&fresh.clone(), bytes), fits(&indexed, bytes)]);
    assert_eq!(outcomes, [false, false, false, false, true, true].map(|fits| [fits; 2]));
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn the_top_rules_of_a_high_lift() {
    let text = std::fs::read_to_string(data_path("data/fimi/online_retail.dat")).unwrap();
    let db: TransactionDb<&str> = text.lines().map(str::split_whitespace).collect();
    for lift in [150.0, 200.0] {
        assert_top_rules(&db, 20, RuleQuery::new().min_lift(lift));
    }
}
