//! The library's costs as ratios within one run; `docs/performance.md` has the current figures.
//!
//! ```text
//! cargo bench --bench ratios [-- PART]
//! ```

mod common;

use std::hint::black_box;
use std::ops::ControlFlow;

use arules::{Auto, Control, Eclat, FpGrowth, FrequentItemsetMiner, Query, RuleQuery, Support, Target, TransactionDb};
use common::{dense, medians, one_thread, query, run_parts, sparse, time};

fn main() {
    run_parts(&[
        ("collecting", collecting),
        ("consequents", consequents),
        ("small jobs", small_jobs),
        ("choice of miner", choice_of_miner),
        ("scale", scale),
    ]);
}

fn databases() -> [(&'static str, TransactionDb<u32>, f64); 2] {
    [("sparse", sparse(100_000, 1000, 10.0).db(), 0.00005), ("dense", dense(10_000, 30).db(), 0.1)]
}

/// Collecting against streaming plus filling a fresh buffer of the result's size.
fn collecting() {
    for (name, db, support) in databases() {
        for target in [Target::All, Target::Closed] {
            let query = query(support).target(target);
            let itemsets = db.mine(&query).unwrap();
            let bytes: usize = itemsets.iter().map(|set| 4 * set.len() + 8).sum();
            let stream = || {
                Auto::new().stream(&db, &query, |batch| {
                    black_box(batch);
                    ControlFlow::Continue(())
                })
            };
            let [collect, stream, fill] =
                medians(5, || [time(|| db.mine(&query)), time(stream), time(|| vec![1_u8; bytes])]);
            let ratio = collect / (stream + fill);
            println!(
                "{name} {target}, {} sets: {collect:.3} s / ({stream:.3} s + {fill:.3} s) = {ratio:.2}",
                itemsets.len()
            );
        }
    }
}

/// The cost of a rule with a longer consequent against that of a one-item rule: in a first call,
/// which builds the index, and in a later one.
fn consequents() {
    for (name, db, support) in databases() {
        let itemsets = db.mine(query(1.5 * support)).unwrap();
        for confidence in [0.75, 0.9] {
            let query = RuleQuery::new().min_confidence(confidence).control(one_thread());
            let queries = [query.clone().max_consequent_len(1), query];
            let [short, all] = queries.each_ref().map(|query| itemsets.rules(query).unwrap().len() as f64);
            let [first, later, later_all] = medians(5, || {
                let unindexed = itemsets.clone();
                [0, 0, 1].map(|query| time(|| unindexed.rules(&queries[query])))
            });
            let [longer, first, later] =
                [(later_all - later) / (all - short), first / short, later / short].map(|time| 1e9 * time);
            println!(
                "{name} at {confidence}, {all} rules: {longer:.0} ns; {:.2} of {first:.0} ns at first, {:.2} of {later:.0} ns later",
                longer / first,
                longer / later
            );
        }
    }
}

/// Building and mining, per basket, at about one result for each basket.
fn small_jobs() {
    let per_basket = |baskets: usize, items: u32| {
        let data = sparse(baskets, items, 10.0);
        let results = |count| Auto::new().count(&data.db(), Support::Count(count)).unwrap();
        let count = (5..).step_by(1 + baskets / 20_000).find(|&count| results(count) <= baskets as u64).unwrap();
        let queries = [one_thread(), Control::new()].map(|control| Query::new(Support::Count(count)).control(control));
        let times =
            medians(11 + 2_000_000 / baskets, || queries.each_ref().map(|query| time(|| data.db().mine(query))));
        (times.map(|time| 1e9 * time / baskets as f64), results(count))
    };
    let sizes = [(100_000, 1000), (100, 100), (1000, 300), (10_000, 1000), (30_000, 1000)];
    let costs = sizes.map(|(baskets, items)| per_basket(baskets, items));
    for ((baskets, _), ([alone, threaded], results)) in sizes.into_iter().zip(costs) {
        let (size_ratio, thread_ratio) = (alone / costs[0].0[0], threaded / alone);
        println!(
            "{baskets} baskets, {results} sets: {alone:.0} ns each, {size_ratio:.2} of the largest; threads on {thread_ratio:.2}"
        );
    }
}

/// The automatic choice against the better of the two miners that it chooses from.
fn choice_of_miner() {
    let distinct = |baskets: usize| {
        let (pool, mut random) = (sparse(baskets, 5000, 10.0), fastrand::Rng::with_seed(3));
        let pool: Vec<&[u32]> = pool.iter().collect();
        (0..300_000).map(|_| pool[random.usize(..baskets)].iter().copied()).collect()
    };
    let repeating = [
        ("1% distinct", distinct(3000), 0.001),
        ("10% distinct", distinct(30_000), 0.001),
        ("30% distinct", distinct(100_000), 0.001),
    ];
    for (name, db, support) in databases().into_iter().chain(repeating) {
        for target in [Target::All, Target::Closed] {
            let query = query(support).target(target);
            let miners: [&dyn FrequentItemsetMiner; 3] = [&Auto::new(), &Eclat::new(), &FpGrowth::new()];
            // A first run leaves the allocator as this miner needs it, not as the previous one did.
            let warm_time = |miner: &&dyn FrequentItemsetMiner| [(); 2].map(|()| time(|| miner.count(&db, &query)))[1];
            let [auto, eclat, fp_growth] = medians(7, || miners.each_ref().map(warm_time));
            let chosen = db.mine(&query).unwrap().algorithm();
            println!(
                "{name} {target}: eclat {eclat:.3} s, fp-growth {fp_growth:.3} s, auto ({chosen}) {:.2} of the better",
                auto / eclat.min(fp_growth)
            );
        }
    }
}

/// Loading and mining ten times the baskets.
fn scale() {
    let [small, large] = [1_000_000, 10_000_000].map(|baskets| {
        let data = sparse(baskets, 100_000, 10.0);
        let db = data.db();
        let [load, mine] = medians(3, || [time(|| data.db()), time(|| db.mine(query(0.0001)))]);
        println!(
            "{baskets} baskets, {} entries, {} sets: {load:.2} s + {mine:.2} s",
            data.entries(),
            db.mine(query(0.0001)).unwrap().len()
        );
        load + mine
    });
    println!("ratio {:.1}", large / small);
}
