//! Brute force, and the random databases on which the tests compare with it.

mod brute_force;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Control;
use crate::query::Tuning;
pub(crate) use brute_force::*;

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

/// Baskets in which some items depend on the presence or absence of up to three others, so that long rules
/// are significant. A few items are rare enough to be counted from lists.
pub(crate) fn patterned_case() -> impl Strategy<Value = Case> {
    (
        any::<u64>(),
        prop_oneof![20_usize..200, 200_usize..1500],
        prop_oneof![Just(1_u64), Just(3), Just(40), Just(1 << 12)],
    )
        .prop_map(|(seed, rows, heaviest)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut causes = |item: u16| {
                let all: Vec<u16> = (0..random.u16(..4).min(item)).map(|_| random.u16(..item)).collect();
                let chances = [[0.0, 0.004, 0.1, 0.5, 0.7][random.usize(..5)], [0.0, 0.3, 0.9, 1.0][random.usize(..4)]];
                let mut chances = if all.is_empty() { [0.6; 2] } else { chances };
                chances[1] = if item > 7 { chances[0] / 20.0 + 0.004 } else { chances[1] };
                (all, chances)
            };
            let causes: Vec<(Vec<u16>, [f64; 2])> = (0..10).map(&mut causes).collect();
            let mut basket = |_| {
                let mut items = Vec::new();
                for ((all, chances), item) in causes.iter().zip(0..) {
                    let chance = chances[usize::from(all.iter().all(|cause| items.contains(cause)))];
                    items.extend((random.f64() < chance).then_some(item));
                }
                (items, random.u64(1..=heaviest))
            };
            Case { baskets: (0..rows).map(&mut basket).collect(), min_count: 1 }
        })
}

/// The tests that a rule counts as among this many `items`, from the definition.
pub(crate) fn weight(items: usize, antecedent: usize, consequent: usize) -> f64 {
    let choose = |n: usize, k: usize| (0..k).fold(1.0, |ways, taken| ways * (n - taken) as f64 / (taken + 1) as f64);
    2_f64.powi((antecedent + consequent) as i32) * choose(items, antecedent) * choose(items - antecedent, consequent)
}

/// Mostly none or one of the labels that the cases use, frequent or rare.
pub(crate) fn labels() -> impl Strategy<Value = Vec<u16>> {
    prop_oneof![3 => Just(Vec::new()), 3 => prop::collection::vec(0_u16..10, 1..=2), 1 => prop::collection::vec(4_u16..40, 1)]
}

/// For the top k: any case, or one with rows enough to be sampled.
pub(crate) fn ranked_case() -> impl Strategy<Value = Case> {
    let many = case(prop_oneof![0_u16..6, 0_u16..30], 4, 8200..9000);
    prop_oneof![7 => any_case(), 1 => many.prop_filter("within the limits", |case| case.baskets[0].1 <= 300)]
}

/// Each of the engine's ways of working, on one thread or several.
pub(crate) fn ways() -> [Control; 4] {
    [(1, true, false), (1, true, true), (3, true, true), (2, false, true)].map(|(threads, columns, eager)| {
        let control = Control::new().threads(threads);
        Control { tuning: Tuning { columns, eager, ..control.tuning }, ..control }
    })
}

/// The [`ways`] on every instruction set.
pub(crate) fn controls() -> Vec<Control> {
    let on = |simd| ways().map(|control| Control { tuning: Tuning { simd, ..control.tuning }, ..control });
    crate::simd::available_levels().into_iter().flat_map(on).collect()
}
