//! Seeded basket generators and a stopwatch, shared by the benchmarks.
#![allow(dead_code, reason = "each benchmark uses some of these")]

use std::hint::black_box;
use std::time::Instant;

use arules::{Control, Query, Support, TransactionDb};
use fastrand::Rng;

/// Baskets in one buffer, so that the generator's cost stays out of the timings.
#[derive(Default)]
pub struct Baskets {
    items: Vec<u32>,
    ends: Vec<usize>,
}

impl Baskets {
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.items[std::mem::replace(start, end)..end]))
    }

    pub fn entries(&self) -> usize {
        self.items.len()
    }

    pub fn db(&self) -> TransactionDb<u32> {
        self.iter().map(|basket| basket.iter().copied()).collect()
    }
}

fn exponential(random: &mut Rng) -> f64 {
    -(1.0 - random.f64()).ln()
}

fn poisson(random: &mut Rng, mean: f64) -> usize {
    let arrivals = std::iter::repeat_with(|| exponential(random))
        .scan(0.0, |time, gap| Some(*time + gap).inspect(|&next| *time = next));
    arrivals.take_while(|&time| time < mean).count()
}

/// Sparse shop baskets in the manner of IBM's Quest generator: each is a union of patterns of about
/// four items, some more popular than others, and each pattern loses items by chance.
pub fn sparse(baskets: usize, items: u32, mean_len: f64) -> Baskets {
    let random = &mut Rng::with_seed(1994);
    let mut patterns: Vec<(Vec<u32>, f64)> = Vec::new();
    let mut popularity = Vec::new();
    for _ in 0..(items as usize).clamp(8, 10_000) * 2 {
        let previous = patterns.last().map(|(pattern, _)| pattern.clone()).unwrap_or_default();
        let item = |position: usize| {
            previous.get(position).copied().filter(|_| random.f64() < 0.3).unwrap_or(random.u32(..items))
        };
        let len = 1 + poisson(&mut Rng::with_seed(patterns.len() as u64), 3.0);
        patterns.push(((0..len).map(item).collect(), 0.5 + random.f64() / 2.0));
        popularity.push(popularity.last().unwrap_or(&0.0) + exponential(random));
    }

    let mut all = Baskets::default();
    for _ in 0..baskets {
        // The last pattern overshoots by about an item and a half.
        let end = all.items.len() + poisson(random, mean_len - 1.5).max(1);
        while all.items.len() < end {
            let draw = random.f64() * popularity[popularity.len() - 1];
            let (pattern, kept) = &patterns[popularity.partition_point(|&sum| sum < draw)];
            all.items.extend(pattern.iter().filter(|_| random.f64() < *kept));
        }
        all.ends.push(all.items.len());
    }
    all
}

/// A dense table of categories: each row has one of three values for each attribute, mostly that of
/// its class.
pub fn dense(baskets: usize, attributes: u32) -> Baskets {
    let random = &mut Rng::with_seed(2000);
    let value = |random: &mut Rng| if random.f64() < 0.7 { 0 } else { random.u32(1..3) };
    let classes: Vec<Vec<u32>> = (0..12).map(|_| (0..attributes).map(|_| value(random)).collect()).collect();
    let mut all = Baskets::default();
    for _ in 0..baskets {
        for (attribute, &usual) in (0..).zip(&classes[random.usize(..classes.len())]) {
            all.items.push(3 * attribute + if random.f64() < 0.85 { usual } else { value(random) });
        }
        all.ends.push(all.items.len());
    }
    all
}

pub fn one_thread() -> Control {
    Control::new().threads(1).memory_budget(u64::MAX)
}

pub fn query(fraction: f64) -> Query {
    Query::new(Support::Fraction(fraction)).control(one_thread())
}

/// The time of one run in seconds. Dropping the result is not timed.
pub fn time<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

/// The median of each time over `runs` rounds. Taking the times in turn spreads noise evenly.
pub fn medians<const N: usize>(runs: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let mut rounds: Vec<[f64; N]> = (0..runs).map(|_| round()).collect();
    std::array::from_fn(|index| {
        rounds.sort_by(|left, right| left[index].total_cmp(&right[index]));
        rounds[runs / 2][index]
    })
}

/// Runs the named parts that the command line's filter, if any, is part of.
pub fn run_parts(parts: &[(&str, fn())]) {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, part) in parts.iter().filter(|(name, _)| name.contains(&filter)) {
        println!("\n## {name}");
        part();
    }
}

/// Generated shop baskets, and the FIMI file that `RETAIL` names, if any.
#[cfg(feature = "io")]
pub fn shops() -> Vec<(&'static str, TransactionDb<String>)> {
    let retail = std::env::var_os("RETAIL")
        .map(|path| ("retail", arules::io::Reader::fimi().read_path(path).unwrap().into_db()));
    retail.into_iter().chain([("sparse", sparse(100_000, 1000, 10.0).db().map_items(u32::to_string))]).collect()
}
