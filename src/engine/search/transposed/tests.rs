//! Few baskets of many items, against the intersections of all sets of baskets.

use std::collections::{BTreeMap, BTreeSet};

use super::Matrix;
use crate::oracle::{counts, ways};
use crate::run::Run;
use crate::{Control, FpGrowth, FrequentItemsetMiner, Query, Support, Target, TransactionDb};

type Basket = (BTreeSet<u16>, u64);

fn closed_sets(baskets: &[Basket]) -> BTreeMap<BTreeSet<u16>, u64> {
    let mut sets = BTreeSet::new();
    for (basket, _) in baskets {
        let common: Vec<_> = sets.iter().map(|set| set & basket).collect();
        sets.extend(common.into_iter().chain([basket.clone()]));
    }
    let count = |set: &BTreeSet<u16>| baskets.iter().filter(|(basket, _)| set.is_subset(basket)).map(|row| row.1).sum();
    sets.into_iter().filter(|set| !set.is_empty()).map(|set| (set.clone(), count(&set))).collect()
}

#[test]
fn closed_and_maximal_sets_match_brute_force() {
    let mut transposed = 0;
    for seed in 0..60 {
        let random = &mut fastrand::Rng::with_seed(seed);
        // Every sixth case has more than one block of baskets.
        let (rows, density) = if seed % 6 == 0 { (70, 0.02) } else { (random.usize(1..9), 0.15 + 0.7 * random.f64()) };
        let (items, everywhere, most_copies) = (rows as u16 * random.u16(30..90), random.u16(..3), random.u64(1..4));
        let mut basket = |_| {
            let basket = (0..items).filter(|&item| item < everywhere || random.f64() < density).collect();
            (basket, random.u64(1..=most_copies))
        };
        let baskets: Vec<Basket> = (0..rows).map(&mut basket).collect();
        let mut builder = TransactionDb::builder();
        baskets.iter().for_each(|(basket, copies)| builder.add_weighted(basket.iter().copied(), *copies).unwrap());
        let (db, min_count) = (builder.build(), random.u64(1..=2 + rows.min(4) as u64 / 2));
        let matrix = Run::call(&Control::new(), |run| Matrix::if_quicker(db.whole_baskets()?, min_count, run));
        transposed += usize::from(matrix.unwrap().is_some());

        let mut closed = closed_sets(&baskets);
        closed.retain(|_, count| *count >= min_count);
        let lengths = if seed % 4 == 1 { 3..=20 } else { 1..=9999 };
        for target in [Target::Closed, Target::Maximal] {
            let is_wanted = |set: &BTreeSet<u16>| {
                lengths.contains(&set.len())
                    && (target == Target::Closed || !closed.keys().any(|other| other != set && set.is_subset(other)))
            };
            let wanted = closed.iter().filter(|(set, _)| is_wanted(set));
            let expected = wanted.map(|(set, &count)| (set.iter().copied().collect(), count)).collect();
            let query = Query::new(Support::Count(min_count)).target(target);
            let query = query.min_len(*lengths.start()).max_len(*lengths.end());
            assert_eq!(counts(&FpGrowth::new().mine(&db, &query).unwrap()), expected, "seed {seed}");
            for control in ways() {
                assert_eq!(counts(&db.mine(query.clone().control(control)).unwrap()), expected, "seed {seed}");
            }
            let mut highest: Vec<u64> = expected.into_values().collect();
            highest.sort_unstable_by(|left, right| right.cmp(left));
            if target == Target::Closed && highest.len() >= 30 {
                let top = Query::new(Support::TopK(30)).target(target).min_len(*lengths.start());
                let top = db.mine(top.max_len(*lengths.end())).unwrap();
                assert!(top.iter().map(|set| set.count()).eq(highest[..30].iter().copied()), "seed {seed}");
            }
        }
    }
    assert!(transposed >= 20, "only {transposed} cases took the way through the baskets");
}
