//! Brute force from the definitions, and the random databases on which the tests compare with it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::query::Tuning;
use crate::{Control, Itemsets, Target, TransactionDb};

/// Sets of ascending labels, and their counts.
pub(crate) type Counts = BTreeMap<Vec<u16>, u64>;

/// Baskets with their multiplicities, and a minimum count that suits them.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) baskets: Vec<(Vec<u16>, u64)>,
    pub(crate) min_count: u64,
}

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1994),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

fn case(item: impl Strategy<Value = u16>, longest: usize, rows: std::ops::Range<usize>) -> impl Strategy<Value = Case> {
    let baskets = prop::collection::vec((prop::collection::vec(item, 0..=longest), 0_u64..1 << 21), rows);
    let heaviest = prop_oneof![3 => Just(1_u64), 1 => Just(4), 1 => Just(300), 1 => Just(1 << 21)];
    (baskets, heaviest, 0_u64..40, any::<bool>()).prop_map(|(mut baskets, heaviest, tenths, universal)| {
        for (items, multiplicity) in &mut baskets {
            *multiplicity = *multiplicity % heaviest + 1;
            items.extend(universal.then_some(999));
        }
        let scale = 1 + baskets.len() as u64 / 200;
        Case { baskets, min_count: 1 + heaviest * tenths * scale / 10 }
    })
}

/// A few baskets over a few items: one word a column, with many ties and perfect extensions.
pub(crate) fn tiny_case() -> impl Strategy<Value = Case> {
    case(0_u16..8, 9, 0..24)
}

/// Tiny, or with columns of several blocks, or with well over 64 items even in projections.
pub(crate) fn any_case() -> impl Strategy<Value = Case> {
    prop_oneof![
        2 => tiny_case(),
        1 => case(0_u16..14, 10, 100..1500),
        1 => case(prop_oneof![0_u16..4, 0_u16..40, 0_u16..400], 7, 100..900),
    ]
}

/// Mostly none or one of the labels that the cases use, frequent or rare.
pub(crate) fn labels() -> impl Strategy<Value = Vec<u16>> {
    prop_oneof![3 => Just(Vec::new()), 3 => prop::collection::vec(0_u16..10, 1..=2), 1 => prop::collection::vec(4_u16..40, 1)]
}

/// Every instruction set and thread count, on each of the engine's ways of working.
pub(crate) fn controls() -> Vec<Control> {
    let mut controls = Vec::new();
    for simd in crate::simd::available_levels() {
        for (threads, columns, eager) in [(1, true, false), (1, true, true), (3, true, true), (2, false, true)] {
            let mut control = Control::new().threads(threads);
            control.tuning = Tuning { simd, columns, eager };
            controls.push(control);
        }
    }
    controls
}

/// Every non-empty subset of an ascending set.
pub(crate) fn subsets(set: &[u16]) -> impl Iterator<Item = Vec<u16>> {
    (1..1_u32 << set.len())
        .map(|bits| (0..set.len()).filter(|index| bits >> index & 1 == 1).map(|index| set[index]).collect())
}

pub(crate) fn ascending<'a>(labels: impl IntoIterator<Item = &'a u16>) -> Vec<u16> {
    labels.into_iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}

/// A result in the oracle's form. No set may be in it twice.
pub(crate) fn counts(itemsets: &Itemsets<u16>) -> Counts {
    let counts: Counts = itemsets.iter().map(|set| (ascending(set.items()), set.count())).collect();
    assert_eq!(counts.len(), itemsets.len());
    counts
}

impl Case {
    pub(crate) fn db(&self) -> TransactionDb<u16> {
        let mut builder = TransactionDb::builder();
        for (items, multiplicity) in &self.baskets {
            builder.add_weighted(items.iter().copied(), *multiplicity).unwrap();
        }
        builder.build()
    }

    pub(crate) fn without(&self, excluded: &[u16]) -> Self {
        let mut case = self.clone();
        case.baskets.iter_mut().for_each(|(items, _)| items.retain(|item| !excluded.contains(item)));
        case
    }

    /// The count of every set that occurs at all.
    pub(crate) fn occurring(&self) -> HashMap<Vec<u16>, u64> {
        let mut counts = HashMap::new();
        for (items, multiplicity) in &self.baskets {
            subsets(&ascending(items)).for_each(|subset| *counts.entry(subset).or_default() += multiplicity);
        }
        counts
    }

    pub(crate) fn frequent(&self, target: Target) -> Counts {
        let all: Counts = self.occurring().into_iter().filter(|&(_, count)| count >= self.min_count).collect();
        let mut wanted = all.clone();
        // A set with a larger superset of some kind also has one with just one more item.
        for (superset, count) in all.iter().filter(|_| target != Target::All) {
            for position in 0..superset.len() {
                let subset = [&superset[..position], &superset[position + 1..]].concat();
                if target == Target::Maximal || all.get(&subset) == Some(count) {
                    wanted.remove(&subset);
                }
            }
        }
        wanted
    }
}
