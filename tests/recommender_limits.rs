//! The memory, threads and time that the recommender's calls really use, against their limits.

#[path = "common/peak.rs"]
mod peak;
#[path = "common/recipes.rs"]
mod recipes;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use arules::recommend::{Scoring, Trial};
use arules::{CancelToken, Control, Error, Metric, Recommender, Result, RuleQuery, Support, TransactionDb};
use peak::{alone, assert_peak_within, peak_of};
use recipes::recipes;

/// `spare` is for the copy of the database and each thread's buffers. The call must need several times that.
#[track_caller]
fn assert_within_budget<T>(spare: u64, call: impl FnMut(Control) -> Result<T>) {
    // Two threads may try the allocator for the same free 4 MiB at once, and neither touches them.
    assert_peak_within([spare, 2 * spare + (4 << 20)], 4 * spare, call);
}

/// Many rules from few entries: for each 40 items, four baskets with two thirds of them.
fn families(items: u32) -> TransactionDb<u32> {
    let mut random = fastrand::Rng::with_seed(4);
    let basket = |row| (0..40).filter(|_| random.u8(..3) > 0).map(|item| row / 4 * 40 + item).collect::<Vec<_>>();
    (0..items / 10).map(basket).collect()
}

#[test]
fn fitting_stays_within_the_budget() {
    let (_turn, db) = (alone(), families(8000));
    assert_within_budget(1 << 19, |control| Recommender::builder().control(control).fit(&db));
    let db = families(800);
    for scoring in [Metric::Lift.into(), Scoring::SummedConfidence] {
        assert_within_budget(5 << 19, |control| Recommender::builder().scoring(scoring).control(control).fit(&db));
    }
}

#[test]
fn evaluating_stays_within_the_budget() {
    let (_turn, db) = (alone(), families(8000));
    let trial = |control| Trial::new(5).max_queries(600).control(control);
    assert_within_budget(1 << 19, |control| Recommender::builder().evaluate(&db, &db, trial(control)));
    assert_within_budget(1 << 19, |control| Recommender::builder().control(control).cross_validate(&db, 4, 1));
    assert_within_budget(1 << 19, |control| trial(control).evaluate(&db, &db, |_, _| [1]));

    let catalogue: TransactionDb<u32> = (0..4).map(|row| row * 25_000..(row + 1) * 25_000).collect();
    let recommender = Recommender::fit(&catalogue).unwrap();
    assert_within_budget(1 << 19, |control| recommender.evaluate(&catalogue, trial(control)));
}

#[test]
fn indexing_given_rules_takes_little_more_than_the_index() {
    let (_turn, query) = (alone(), RuleQuery::new().max_len(3).max_consequent_len(1));
    let rules = families(800).mine_rules(Support::Count(1), query).unwrap();
    let len = rules.len() as u64;
    // Each rule gets 8 bytes in the grouped order, and 16 in its antecedent's list.
    assert!(len > 400_000 && peak_of(|| Recommender::from_rules(rules, Metric::Lift)).1 <= 26 * len);
}

/// The same 505 items twice have 64 million rules of three items.
fn fit_two_long_baskets(control: Control) -> Result<Recommender<u32>> {
    let builder = Recommender::builder().support(Support::Count(2)).scoring(Metric::WilsonLowerBound);
    builder.control(control).fit(&[0..505, 0..505].into_iter().collect())
}

#[test]
fn too_many_rules_end_at_the_budget() {
    let _turn = alone();
    let (outcome, peak) = peak_of(|| fit_two_long_baskets(Control::new()).map(drop));
    assert!(matches!(outcome, Ok(()) | Err(Error::MemoryBudget { .. })) && peak < (2 << 30) + (32 << 20), "{peak}");
}

/// Runs itself again in a process of its own for each cap.
#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_memory_gives_a_model_or_an_error() {
    if std::env::var_os("ARULES_CAPPED").is_some() {
        let (many_pairs, many_triples) = (families(60_000), families(4000));
        let by_lift = Recommender::builder().support(Support::Count(2)).scoring(Metric::Lift);
        let fits = [
            fit_two_long_baskets(Control::new()).err(),
            Recommender::fit(&many_pairs).err(),
            by_lift.fit(&many_triples).err(),
        ];
        return assert!(fits.iter().flatten().all(|error| matches!(error, Error::MemoryBudget { .. })));
    }
    let _turn = alone();
    for megabytes in [100, 150, 200, 260, 330] {
        let mut capped = std::process::Command::new("sh");
        let script = format!("ulimit -v {megabytes}000 && exec \"$0\" a_cap_on_memory");
        let output =
            capped.args(["-c", &script]).arg(std::env::current_exe().unwrap()).env("ARULES_CAPPED", "").output();
        let output = output.unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{megabytes} MB: {output:?}");
    }
}

#[test]
fn a_huge_basket_adds_few_rules_and_little_memory() {
    let (_turn, db) = (alone(), TransactionDb::from_iter([0..100_000, 0..100_000]));
    let (recommender, peak) = peak_of(|| Recommender::fit(&db).unwrap());
    assert!(recommender.rules().len() <= 16 * 100_000 && peak <= 3000 * 100_000, "{peak}");
    assert!(
        recommender.rules().iter().all(|rule| rule.count() == 2) && !recommender.bought_together(99_999, 1).is_empty()
    );
}

#[test]
fn calls_use_their_threads_and_no_more() {
    let (_turn, db) = (alone(), TransactionDb::from_iter(recipes(20_000)));
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let log = Arc::clone(&seen);
    let note = move || log.lock().unwrap().insert(std::thread::current().id());
    let noting = note.clone();
    let builder = Recommender::builder().rules(RuleQuery::new().filter(move |rule| {
        if rule.count() == 5 {
            noting();
        }
        true
    }));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let threads_of = |call: &(dyn Fn() + Sync)| {
        seen.lock().unwrap().clear();
        call();
        seen.lock().unwrap().len()
    };
    let uses_others = |threads| cfg!(feature = "rayon") && threads > 1;
    for threads in [1, 2] {
        let control = Control::new().threads(threads);
        let fit = || drop(builder.clone().control(&control).fit(&db).unwrap());
        let outside = || drop(Trial::new(1).control(&control).evaluate(&db, &db, |_, _| [u32::from(note())]).unwrap());
        assert_eq!([threads_of(&fit) > 1, threads_of(&outside) > 1], [uses_others(threads); 2]);

        // The crate's own threads go by its name, and a pool's do not.
        #[cfg(target_os = "linux")]
        {
            let busy = Arc::new(Mutex::new(0));
            let most = Arc::clone(&busy);
            let control = control.on_progress(move |_| {
                let tasks = std::fs::read_dir("/proc/self/task").unwrap();
                let names = tasks.filter_map(|task| std::fs::read(task.ok()?.path().join("comm")).ok());
                let most = &mut *most.lock().unwrap();
                *most = names.filter(|name| name == b"arules\n").count().max(*most);
            });
            let trial = Trial::new(1).max_queries(2000);
            pool.install(|| Recommender::builder().control(control).cross_validate(&db, 2, trial).unwrap());
            // A thread that has ended may be listed for a moment longer.
            assert!((usize::from(uses_others(threads))..=2 * (threads - 1)).contains(&busy.lock().unwrap()));
        }
    }
}

#[test]
fn every_call_stops_when_it_is_cancelled_and_reports_rising_progress() {
    let (_turn, db) = (alone(), TransactionDb::from_iter(recipes(5000)));
    let recommender = Recommender::fit(&db).unwrap();
    let calls: [&dyn Fn(Control) -> Result<()>; 5] = [
        &|control| Recommender::builder().control(control).fit(&db).map(drop),
        &|control| Recommender::builder().control(control).cross_validate(&db, 2, 1).map(drop),
        &|control| Recommender::builder().evaluate(&db, &db, Trial::new(1).control(control)).map(drop),
        &|control| recommender.evaluate(&db, Trial::new(1).control(control)).map(drop),
        &|control| Trial::new(1).control(control).evaluate(&db, &db, |_, _| [1]).map(drop),
    ];
    for call in calls {
        for stop_at in [0.1, 0.6, 2.0] {
            let (token, fractions) = (CancelToken::new(), Arc::new(Mutex::new(Vec::new())));
            let (remote, log) = (token.clone(), Arc::clone(&fractions));
            let outcome = call(Control::new().threads(1).cancel_token(&token).on_progress(move |progress| {
                log.lock().unwrap().push(progress.fraction());
                if progress.fraction() >= stop_at {
                    remote.cancel();
                }
            }));
            let fractions = fractions.lock().unwrap();
            assert_eq!(matches!(outcome, Err(Error::Cancelled)), stop_at < 1.0);
            assert!(fractions.is_sorted() && (fractions.last() == Some(&1.0)) == outcome.is_ok());
        }
        assert!(matches!(call(Control::new().deadline(std::time::Instant::now())), Err(Error::DeadlineExceeded)));
    }
    let limited = |rules| Recommender::builder().control(Control::new().max_results(rules)).fit(&db);
    let rules = recommender.rules().len() as u64;
    assert!(limited(rules).is_ok() && matches!(limited(rules - 1), Err(Error::ResultLimit { .. })));
}
