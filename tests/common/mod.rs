//! Helpers shared by the integration tests.
#![allow(dead_code, reason = "each test file uses some of these")]

pub mod fingerprint;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

use arules::{Apriori, Auto, Eclat, FpGrowth, FpMax, FrequentItemsetMiner, Itemsets, Rules, Target, TransactionDb};

/// A database from words: a letter is an item, `ab*3` repeats a basket, and `-` is an empty one.
pub fn db(baskets: &str) -> TransactionDb<char> {
    let mut builder = TransactionDb::builder();
    for word in baskets.split_whitespace() {
        let (letters, times) = word.split_once('*').unwrap_or((word, "1"));
        builder.add_weighted(letters.chars().filter(|&letter| letter != '-'), times.parse().unwrap()).unwrap();
    }
    builder.build()
}

/// Every miner that supports `target`.
pub fn miners(target: Target) -> Vec<Box<dyn FrequentItemsetMiner>> {
    let mut miners: Vec<Box<dyn FrequentItemsetMiner>> =
        vec![Box::new(Auto::new()), Box::new(Eclat::new()), Box::new(FpGrowth::new()), Box::new(Apriori::new())];
    if target == Target::Maximal {
        miners.push(Box::new(FpMax::new()));
    }
    miners
}

fn word(items: impl Iterator<Item: Display>) -> String {
    sorted(items.map(|item| item.to_string())).concat()
}

pub fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort();
    values
}

/// Each set as `ab:7`, sorted.
pub fn set_words<T: Display>(itemsets: &Itemsets<T>) -> Vec<String> {
    sorted(itemsets.iter().map(|set| format!("{}:{}", word(set.items()), set.count())))
}

/// Each rule as `a>b`, sorted.
pub fn rule_words<T: Display>(rules: &Rules<T>) -> Vec<String> {
    sorted(rules.iter().map(|rule| format!("{}>{}", word(rule.antecedent()), word(rule.consequent()))))
}

/// A path in the folder of public data sets and expected results that `ARULES_DATA` names.
pub fn data_path(relative: &str) -> PathBuf {
    let folder = std::env::var_os("ARULES_DATA").expect("ARULES_DATA must name the folder of public data");
    let path = Path::new(&folder).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// Builds an example in the profile of this test, and gives its path.
pub fn build_example(name: &str) -> PathBuf {
    let (profile, folder) = if cfg!(debug_assertions) { ("test", "debug") } else { ("release", "release") };
    let arguments = ["build", "--quiet", "--all-features", "--profile", profile, "--example", name];
    assert!(Command::new(env!("CARGO")).args(arguments).status().unwrap().success());
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("..").join(folder).join("examples").join(name)
}

/// Seeded, so that every run tries the same cases.
pub fn config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1993);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Runs `work` on a stack of 256 KiB, with a pool of two such threads.
pub fn on_small_stack(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10).build().unwrap().install(work);
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Seeded baskets that hold each of `items` independently, with this `chance`.
pub fn random_baskets(baskets: usize, items: u32, chance: f64) -> TransactionDb<u32> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..baskets).map(|_| (0..items).filter(|_| random.f64() < chance).collect::<Vec<u32>>()).collect()
}

/// Fails, where `work` would hang, after a time that no machine needs.
pub fn must_end(work: impl FnOnce() + Send + 'static) {
    let (ended, end) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        work();
        ended.send(())
    });
    end.recv_timeout(std::time::Duration::from_secs(100)).expect("the work failed or hangs");
}

/// 5,000 baskets of independent items, each with this `chance`, but for item 1, which item 0 brings with `pull`.
pub fn noise(seed: u64, items: u32, chance: f64, pull: f64) -> TransactionDb<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let basket = |_| {
        let mut basket: Vec<u32> = (0..items).filter(|_| random.f64() < chance).collect();
        basket.extend((basket.first() == Some(&0) && random.f64() < pull).then_some(1));
        basket
    };
    (0..5000).map(basket).collect()
}
