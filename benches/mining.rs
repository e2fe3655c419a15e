//! Criterion benchmarks of building, mining and rules, on generated sparse and dense data.

mod common;

use arules::{
    Apriori, Auto, Eclat, FpGrowth, FpMax, FrequentItemsetMiner, Metric, RuleQuery, Support, Target, TransactionDb,
};
use common::{dense, one_thread, query, sparse};
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};

fn databases() -> [(&'static str, TransactionDb<u32>, f64); 2] {
    [("sparse", sparse(100_000, 1000, 10.0).db(), 0.0005), ("dense", dense(10_000, 30).db(), 0.15)]
}

fn building(criterion: &mut Criterion) {
    let baskets = sparse(100_000, 10_000, 10.0);
    let names: Vec<String> = (0..10_000).map(|item| format!("product {item}")).collect();
    let named = || baskets.iter().map(|basket| basket.iter().map(|&item| names[item as usize].as_str()));
    let mut group = criterion.benchmark_group("build");
    group.throughput(Throughput::Elements(baskets.entries() as u64));
    group.bench_function("integers", |bencher| bencher.iter(|| baskets.db()));
    group.bench_function("&str", |bencher| bencher.iter(|| TransactionDb::from_iter(named())));
    group.bench_function("String, borrowed", |bencher| {
        bencher.iter(|| {
            let mut builder = TransactionDb::<String>::builder();
            named().try_for_each(|basket| builder.add_borrowed(basket, 1)).map(|()| builder.build())
        });
    });
    group.bench_function("String, owned", |bencher| {
        let owned = || named().map(|basket| basket.map(String::from).collect()).collect::<Vec<Vec<_>>>();
        bencher.iter_batched(owned, TransactionDb::from_iter, BatchSize::LargeInput);
    });
    group.bench_function("pairs", |bencher| {
        let pairs = || baskets.iter().enumerate().flat_map(|(id, basket)| basket.iter().map(move |&item| (id, item)));
        bencher.iter(|| TransactionDb::from_pairs(pairs()));
    });
}

fn itemsets(criterion: &mut Criterion) {
    let miners: [&dyn FrequentItemsetMiner; 5] =
        [&Auto::new(), &Eclat::new(), &FpGrowth::new(), &FpMax::new(), &Apriori::new()];
    for (name, db, support) in databases() {
        for target in [Target::All, Target::Closed, Target::Maximal] {
            let mut group = criterion.benchmark_group(format!("{name}/{target}"));
            for miner in miners.iter().filter(|miner| [Target::All, target].contains(&miner.default_target())) {
                group.bench_function(miner.name(), |bencher| {
                    bencher.iter(|| miner.mine(&db, query(support).target(target)).unwrap())
                });
            }
        }
    }
}

fn rules(criterion: &mut Criterion) {
    for (name, db, support) in databases() {
        let wanted = RuleQuery::new().min_confidence(0.8).control(one_thread());
        let mut group = criterion.benchmark_group(format!("{name}/rules"));
        group.bench_function("from the database", |bencher| {
            bencher.iter(|| db.mine_rules(Support::Fraction(support), &wanted).unwrap())
        });
        for target in [Target::All, Target::Closed, Target::Maximal] {
            let itemsets = db.mine(query(support).target(target)).unwrap();
            group.bench_function(format!("from {target} sets"), |bencher| {
                bencher.iter_batched(
                    || itemsets.clone(),
                    |itemsets| itemsets.rules_with_db(&db, &wanted).unwrap(),
                    BatchSize::LargeInput,
                );
            });
        }
        let mut rules = db.mine_rules(Support::Fraction(support), &wanted).unwrap();
        group.bench_function("top 10", |bencher| bencher.iter(|| rules.top(10, Metric::Lift).len()));
        let mut metrics = [Metric::Lift, Metric::Confidence].into_iter().cycle();
        group.bench_function("sort", |bencher| bencher.iter(|| rules.sort_by_metric(metrics.next().unwrap())));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = building, itemsets, rules
}
criterion_main!(benches);
