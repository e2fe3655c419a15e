//! The memory and the threads that calls really use, against their limits.
#![cfg(all(feature = "io", feature = "rayon"))]

mod common;
#[path = "common/peak.rs"]
mod peak;

use std::collections::HashSet;
use std::ops::ControlFlow::Continue;
use std::sync::{Arc, Mutex};

use arules::Target::{All, Closed, Maximal};
use arules::io::{Feed, Spiller, Writer};
use arules::*;
use common::{miners, pool, random_baskets};
use peak::{alone, assert_peak_within, peak_of};

/// Each thread's buffers, and its copy of a database of a few thousand entries.
const BYTES_PER_THREAD: u64 = 5 << 19;

#[track_caller]
fn assert_within_budget<T>(least_mib: u64, call: impl FnMut(Control) -> Result<T>) {
    assert_peak_within([BYTES_PER_THREAD, 2 * BYTES_PER_THREAD], least_mib << 20, call);
}

fn dense() -> TransactionDb<u32> {
    random_baskets(400, 24, 0.5)
}

const SUPPORT: Support = Support::Count(5);

#[test]
fn mining_stays_within_the_budget() {
    let (_turn, db) = (alone(), dense());
    let query = |support, control| Query::new(support).control(control);
    for target in [All, Closed, Maximal] {
        for miner in miners(target).into_iter().skip(1) {
            assert_within_budget(2, |control| miner.mine(&db, query(SUPPORT, control).target(target)));
        }
    }
    for miner in miners(All).into_iter().skip(1) {
        assert_within_budget(1, |control| miner.count(&db, query(SUPPORT, control)));
        assert_within_budget(1, |control| miner.stream(&db, query(SUPPORT, control), |_| Continue(())));
        assert_within_budget(7, |control| miner.mine(&db, query(Support::TopK(300_000), control)));
    }
    let top = |control| query(Support::TopK(300_000), control);
    assert_within_budget(7, |control| db.mine(top(control).target(Closed)));
    assert_within_budget(7, |control| db.mine(top(control).require(db.select([3])?)));
    assert_within_budget(1, |control| db.min_count_for(top(control)));
    assert_within_budget(7, |control| {
        Writer::csv().stream_itemsets(&mut std::io::sink(), &Auto::new(), &db, top(control))
    });
}

#[test]
fn shards_stay_within_the_budget() {
    let (_turn, db) = (alone(), dense());
    let source = |feed: &mut Feed<'_, u32>| db.baskets().try_for_each(|(items, _)| feed.add(items.copied()));
    let (query, spiller) = (|control| Query::new(SUPPORT).control(control), Spiller::new(1 << 20));
    assert_within_budget(1, |control| spiller.spill(query(control), source));
    let shards = spiller.spill(SUPPORT, source).unwrap();
    assert_within_budget(7, |control| shards.mine(query(control)));
    assert_within_budget(1, |control| shards.count(query(control)));
    assert_within_budget(1, |control| shards.stream(query(control), |_| Continue(())));
    assert_within_budget(1, |control| Writer::fimi().stream_shards(&mut std::io::sink(), &shards, query(control)));
}

#[test]
fn finding_rules_stays_within_the_budget() {
    let (_turn, db) = (alone(), dense());
    let query = |control| RuleQuery::new().min_confidence(0.7).control(control);
    assert_within_budget(7, |control| db.mine_rules(SUPPORT, query(control)));
    assert_within_budget(7, |control| db.mine_rules(Support::TopK(100_000), query(control)));
    assert_within_budget(4, |control| db.stream_rules(SUPPORT, query(control), |_| Continue(())));
    assert_within_budget(4, |control| Writer::csv().stream_rules(&mut std::io::sink(), (&db, SUPPORT), query(control)));

    let with_rare: TransactionDb<u32> = (0..40).map(|row| if row < 5 { 0..18 } else { 0..1 }).collect();
    let for_rare = |control| query(control).allow(Side::Consequent, with_rare.select([17]).unwrap());
    assert_within_budget(7, |control| with_rare.mine_rules(SUPPORT, for_rare(control)));

    let [all, closed] = [All, Closed].map(|target| db.mine(Query::new(SUPPORT).target(target)).unwrap());
    // The first calls build the index, and the later ones find it there.
    assert_within_budget(7, |control| all.rules(query(control)));
    let fresh = all.clone();
    assert_within_budget(7, |control| fresh.stream_rules(query(control), |_| Continue(())));
    assert_within_budget(7, |control| closed.rules_with_db(&db, query(control)));
    assert_within_budget(7, |control| closed.with_subsets(&db, control));
    assert_within_budget(7, |control| closed.rescore(&db, control));
}

#[test]
fn judging_rules_stays_within_the_budget() {
    let (_turn, db) = (alone(), dense());
    let all = db.mine(SUPPORT).unwrap();
    let mut rules = all.rules(RuleQuery::new().min_confidence(0.6)).unwrap();
    assert_within_budget(7, |control| rules.improvements(&db, control));
    assert_within_budget(7, |control| rules.improvements(&all, control));
    assert_within_budget(7, |control| rules.rescore(&db, control).map(drop));
    assert_within_budget(7, |control| rules.retain_rescored(&db, control, |_| true));
    let test = metrics::Significance::new(1.0, metrics::Correction::None);
    assert_within_budget(7, |control| rules.drop_unproductive(test, &db, control));
    assert_within_budget(7, |control| rules.drop_redundant(&db, control));
}

#[test]
fn the_strongest_rules_stay_within_the_budget() {
    // Each pair within a block is a rule.
    let (_turn, mut builder) = (alone(), TransactionDb::builder());
    (0..4).for_each(|block| builder.add_weighted(120 * block..120 * (block + 1), 100).unwrap());
    let db = builder.build();
    assert_within_budget(7, |control| db.strongest_rules(u64::MAX, RuleQuery::new().control(control)));
}

#[test]
fn sorting_takes_little_beside_the_result() {
    let (_turn, db) = (alone(), dense());
    let mut itemsets = db.mine(Support::Count(3)).unwrap();
    assert!(itemsets.len() > 500_000);
    assert!(peak_of(|| itemsets.sort_by_count()).1 <= 3 << 20);
    assert!(itemsets.iter().is_sorted_by_key(|set| (u64::MAX - set.count(), set.len())));
    let mut rules = db.mine_rules(SUPPORT, RuleQuery::new().min_confidence(0.6)).unwrap();
    assert!(peak_of(|| rules.sort_by_metric(Metric::Lift)).1 <= 24 * rules.len() as u64);
}

/// Runs itself again in a process of its own for each cap.
#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_memory_gives_a_result_or_an_error() {
    if std::env::var_os("ARULES_CAPPED").is_some() {
        let db = random_baskets(400, 28, 0.5);
        let sets = db.mine(Support::TopK(3_000_000)).map(|top| top.len());
        let rules = db.mine_rules(Support::TopK(3_000_000), RuleQuery::new()).map(|top| top.len());
        return [sets, rules]
            .iter()
            .for_each(|top| assert!(matches!(top, Ok(3_000_000) | Err(Error::MemoryBudget { .. }))));
    }
    let _turn = alone();
    for megabytes in [90, 100, 140, 200, 260, 320, 420] {
        let mut capped = std::process::Command::new("sh");
        let script = format!("ulimit -v {megabytes}000 && exec \"$0\" a_cap_on_memory");
        capped.args(["-c", &script]).arg(std::env::current_exe().unwrap()).env("ARULES_CAPPED", "");
        let output = capped.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{megabytes} MB: {output:?}");
    }
}

#[test]
fn a_call_uses_its_threads_and_no_more() {
    let (_turn, db) = (alone(), random_baskets(400, 27, 0.5));
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let log = Arc::clone(&seen);
    let query =
        RuleQuery::new().min_confidence(0.7).filter(move |_| log.lock().unwrap().insert(std::thread::current().id()));
    let pool_size = rayon::current_num_threads();
    for (control, most) in [(Control::new().threads(1), 1), (Control::new().threads(2), 2), (Control::new(), pool_size)]
    {
        seen.lock().unwrap().clear();
        db.mine_rules(SUPPORT, query.clone().control(control)).unwrap();
        assert!((most.min(2)..=most).contains(&seen.lock().unwrap().len()));
    }
    // Inside a pool, its size is the default.
    #[cfg(target_os = "linux")]
    for threads in [1, 3] {
        let helpers = || {
            let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
            tasks.filter(|task| std::fs::read(task.path().join("comm")).is_ok_and(|name| name == b"arules\n")).count()
        };
        // A thread that has been joined is listed for a moment longer.
        while helpers() > 0 {
            std::thread::yield_now();
        }
        let most = Arc::new(Mutex::new(0));
        let log = Arc::clone(&most);
        let control = Control::new().on_progress(move |_| {
            let most = &mut *log.lock().unwrap();
            *most = helpers().max(*most);
        });
        pool(threads).install(|| Auto::new().count(&db, Query::new(SUPPORT).control(control)).unwrap());
        assert_eq!(*most.lock().unwrap(), threads - 1);
    }
}
