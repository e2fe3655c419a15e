//! Budget, result limit, cancellation, deadline, progress and threads, for itemsets and rules alike.

mod common;

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Instant;

use arules::{
    Auto, CancelToken, Control, Error, FrequentItemsetMiner, Progress, Query, RuleQuery, StopReason, StreamSummary,
    Support, Target, TransactionDb,
};

/// Dense random baskets, with enough results for many batches and for threads to share.
static DB: LazyLock<TransactionDb<u32>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(7);
    (0..400).map(|_| (0..24).filter(|_| random.bool()).collect::<Vec<u32>>()).collect()
});

const SUPPORT: Support = Support::Count(10);

/// One kind of long work, behind one interface.
enum Work {
    Itemsets(Box<dyn FrequentItemsetMiner>),
    Rules,
}

fn all_work() -> impl Iterator<Item = (Work, Control)> {
    let kinds = || common::miners(Target::All).into_iter().map(Work::Itemsets).chain([Work::Rules]);
    [1, 2].into_iter().flat_map(move |threads| kinds().map(move |work| (work, Control::new().threads(threads))))
}

impl Work {
    fn collect(&self, control: Control) -> Result<u64, Error> {
        Ok(match self {
            Self::Itemsets(miner) => miner.mine(&DB, Query::new(SUPPORT).control(control))?.len(),
            Self::Rules => DB.mine(SUPPORT)?.rules(RuleQuery::new().min_confidence(0.5).control(control))?.len(),
        } as u64)
    }

    fn stream(&self, control: Control, mut batch: impl FnMut(usize) -> ControlFlow<()> + Send) -> StreamSummary {
        let summary = match self {
            Self::Itemsets(miner) => {
                miner.stream(&DB, Query::new(SUPPORT).control(control), |sets| batch(sets.count()))
            }
            Self::Rules => {
                let query = RuleQuery::new().min_confidence(0.5).control(control);
                DB.mine(SUPPORT).unwrap().stream_rules(query, |rules| batch(rules.count()))
            }
        };
        summary.unwrap()
    }
}

#[test]
fn the_result_limit_is_inclusive() {
    for (work, control) in all_work() {
        let total = work.collect(control.clone()).unwrap();
        assert_eq!(work.collect(control.clone().max_results(total)).unwrap(), total);
        assert!(matches!(work.collect(control.clone().max_results(total - 1)), Err(Error::ResultLimit { .. })));
        for limit in [0, 1, total / 2, total - 1, total] {
            let mut seen = 0;
            let summary = work.stream(control.clone().max_results(limit), |results| {
                seen += results as u64;
                Continue(())
            });
            let reason = if limit == total { StopReason::Finished } else { StopReason::ResultLimit };
            assert_eq!((seen, summary.delivered(), summary.stop_reason()), (limit, limit, reason));
        }
    }
}

#[test]
fn the_budget_stops_collecting_but_not_streaming() {
    for (work, control) in all_work() {
        assert!(matches!(work.collect(control.memory_budget(10_000)), Err(Error::MemoryBudget { budget: 10_000, .. })));
    }
    assert!(
        Work::Itemsets(Box::new(Auto::new())).stream(Control::new().memory_budget(0), |_| Continue(())).is_complete()
    );
}

#[test]
fn cancelling_midway_is_an_error_or_a_stop_reason() {
    for (work, control) in all_work() {
        let token = CancelToken::new();
        let remote = token.clone();
        let cancel_later = move |progress: Progress| {
            if progress.results() > 0 {
                remote.cancel();
            }
        };
        assert!(matches!(
            work.collect(control.clone().cancel_token(&token).on_progress(cancel_later)),
            Err(Error::Cancelled)
        ));

        let (token, mut batches) = (CancelToken::new(), Vec::new());
        let summary = work.stream(control.cancel_token(&token), |results| {
            batches.push(results as u64);
            token.cancel();
            Continue(())
        });
        assert_eq!((summary.stop_reason(), vec![summary.delivered()]), (StopReason::Cancelled, batches));
    }
}

#[test]
fn a_passed_deadline_is_an_error_or_a_stop_reason() {
    for (work, control) in all_work() {
        let control = control.deadline(Instant::now());
        assert!(matches!(work.collect(control.clone()), Err(Error::DeadlineExceeded)));
        assert_eq!(work.stream(control, |_| Continue(())).stop_reason(), StopReason::DeadlineExceeded);
    }
}

#[test]
fn counting_obeys_the_same_limits() {
    let token = CancelToken::new();
    token.cancel();
    let count = |control: Control| Auto::new().count(&DB, Query::new(SUPPORT).control(control));
    assert!(matches!(count(Control::new().cancel_token(&token)), Err(Error::Cancelled)));
    assert!(matches!(count(Control::new().deadline(Instant::now())), Err(Error::DeadlineExceeded)));
    assert!(matches!(count(Control::new().max_results(9)), Err(Error::ResultLimit { limit: 9, .. })));
}

#[test]
fn nothing_follows_a_break() {
    for (work, control) in all_work() {
        let mut calls = 0;
        let summary = work.stream(control, |_| {
            calls += 1;
            if calls == 3 { Break(()) } else { Continue(()) }
        });
        assert_eq!((calls, summary.stop_reason()), (3, StopReason::Callback));
    }
}

#[test]
fn a_callbacks_panic_propagates() {
    for (work, control) in all_work() {
        let mut calls = 0;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            work.stream(control, |_| {
                calls += 1;
                assert!(calls < 5, "the callback's own");
                Continue(())
            })
        }));
        assert_eq!((outcome.unwrap_err().downcast_ref(), calls), (Some(&"the callback's own"), 5));
    }
}

#[test]
fn progress_rises_to_one_and_to_the_number_of_results() {
    for (work, control) in all_work() {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&reports);
        let total = work.collect(control.on_progress(move |progress| log.lock().unwrap().push(progress))).unwrap();
        let reports = reports.lock().unwrap();
        assert!(reports.is_sorted_by_key(Progress::fraction) && reports.is_sorted_by_key(Progress::results));
        assert!(reports.iter().any(|progress| progress.fraction() > 0.0 && progress.fraction() < 1.0));
        assert_eq!(reports.last().map(|progress| (progress.fraction(), progress.results())), Some((1.0, total)));
    }
}

#[test]
fn one_thread_is_the_calling_thread() {
    for (work, control) in all_work() {
        let mut threads = HashSet::new();
        work.stream(control.threads(1), |_| {
            threads.insert(std::thread::current().id());
            Continue(())
        });
        assert_eq!(threads, HashSet::from([std::thread::current().id()]));
    }
}

#[test]
fn the_order_is_the_same_in_a_pool_of_any_size() {
    let in_pool = |threads: usize, target: Target| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| DB.mine(Query::new(Support::Count(4)).target(target)).unwrap())
    };
    for target in [Target::All, Target::Closed, Target::Maximal] {
        assert!(in_pool(1, target).iter().eq(&in_pool(8, target)));
    }
}

#[test]
fn a_callback_may_use_the_pool_itself() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let expected = Auto::new().count(&DB, SUPPORT).unwrap();
    let summary = pool.install(|| {
        Work::Itemsets(Box::new(Auto::new())).stream(Control::new(), |_| {
            assert_eq!(Auto::new().count(&DB, SUPPORT).unwrap(), expected);
            Continue(())
        })
    });
    assert_eq!(summary.delivered(), expected);
}
