//! The metrics: worked cases, ranges, independence, and R's figures for Groceries.

mod common;

use arules::Metric::*;
use arules::{Error, Metric, RuleMetrics, RuleQuery, Support, TransactionDb};
use common::{data_path, db, sorted};
use proptest::prelude::*;

fn a_to_b(baskets: &str) -> RuleMetrics {
    let rules = db(baskets).mine(Support::Count(1)).unwrap().rules(RuleQuery::new()).unwrap();
    rules.iter().find(|rule| rule.antecedent().eq(&['a']) && rule.consequent().eq(&['b'])).unwrap().metrics()
}

/// From the four cells of the contingency table.
fn from_cells([both, only_left, only_right, neither]: [u64; 4]) -> RuleMetrics {
    RuleMetrics::from_counts(both, both + only_left, both + only_right, both + only_left + only_right + neither)
        .unwrap()
}

#[test]
fn worked_cases() {
    let bread = RuleMetrics::from_counts(3, 4, 4, 5).unwrap();
    assert_eq!([bread.support(), bread.confidence(), bread.lift()], [0.6, 0.75, 0.9375]);
    let films = RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    assert_eq!([films.confidence(), films.lift()], [0.175, 1.75]);

    let four = |metrics: RuleMetrics| [metrics.lift(), metrics.leverage(), metrics.conviction(), metrics.zhang()];
    assert_eq!(four(a_to_b("ab*2 b c")), [4.0 / 3.0, 0.125, f64::INFINITY, 0.5]);
    assert_eq!(four(a_to_b("ab*2 b")), [1.0, 0.0, 1.0, 0.0]);
    assert_eq!(four(a_to_b("ab*2 a")), [1.0, 0.0, 1.0, 0.0]);
    assert_eq!([a_to_b("ab*2 c").zhang(), a_to_b("ab*2 c").chi_squared()], [1.0, 3.0]);
    let large = a_to_b("ab*60000 a*10000 b*10000 c*20000");
    assert_eq!([large.lift(), large.odds_ratio()], [60.0 / 49.0, 12.0]);
    assert!((large.chi_squared() / (12_100_000.0 / 441.0) - 1.0).abs() < 1e-15);
}

/// The table of R's figures lacks these.
const CONTRASTS: [Metric; 5] = [MutualInformation, Gini, Kappa, RelativeRisk, YuleQ];

/// The figures are those of R arules 1.7.14 for rules and sets of the Groceries data.
#[test]
fn contrasts_and_itemset_measures_match_r() {
    let is_close = |(ours, theirs): (f64, f64)| (ours / theirs - 1.0).abs() < 1e-11;
    for ([count, left, right], expected) in [
        ([99, 241, 2513], [0.012523359906009, 0.0012112552542987, 0.02844766108672, 1.632603038293, 0.3493063833988]),
        ([294, 924, 2513], [0.003291012563743, 0.0008143981051529, 0.03906036005303, 1.277745913393, 0.1692146413908]),
        ([176, 557, 1903], [0.011765559687832, 0.001801368254285, 0.06079407422924, 1.697537993573, 0.3376957698759]),
    ] {
        let metrics = RuleMetrics::from_counts(count, left, right, 9835).unwrap();
        assert!(CONTRASTS.map(|metric| metric.of(&metrics)).into_iter().zip(expected).all(is_close));
    }
    // Root vegetables, other vegetables and whole milk, each with its true count.
    let itemsets = db("abc*228 a*844 b*1675 c*2285 -*4803").mine(Support::Count(1)).unwrap();
    let set = itemsets.iter().find(|set| set.len() == 3).unwrap();
    let ours = [set.lift(), set.all_confidence(), set.cross_support()];
    assert!(ours.into_iter().zip([4.301872289647, 0.09072821329089, 0.4265817747712]).all(is_close));
}

#[test]
fn the_lift_of_a_long_set_neither_overflows_nor_drifts() {
    let closed = |baskets: Vec<std::ops::Range<u32>>| {
        let query = arules::Query::new(Support::Count(2)).target(arules::Target::Closed);
        TransactionDb::from_iter(baskets).mine(query).unwrap().get(0).unwrap().lift()
    };
    assert_eq!(closed(vec![0..5000; 1000]), 1.0);
    assert!((closed(vec![0..900, 0..900, 0..0, 0..0]) / 2_f64.powi(899) - 1.0).abs() < 1e-12);
}

#[test]
fn impossible_counts_are_refused() {
    for ([count, left, right, baskets], message) in [
        ([1, 6, 2, 5], "antecedent_count is 6, but must be in [0, 5], given the other counts"),
        (
            [1, 2, u64::MAX, 5],
            "consequent_count is 18446744073709551615, but must be in [0, 5], given the other counts",
        ),
        ([3, 2, 4, 5], "count is 3, but must be in [1, 2], given the other counts"),
        ([2, 4, 4, 5], "count is 2, but must be in [3, 4], given the other counts"),
    ] {
        assert_eq!(RuleMetrics::from_counts(count, left, right, baskets).unwrap_err().to_string(), message);
    }
    assert!(matches!(RuleMetrics::from_counts(1, 1, 1, 1 << 32), Err(Error::Overflow { .. })));
}

#[test]
fn names_round_trip() {
    for &metric in Metric::ALL {
        assert_eq!(metric.to_string().to_uppercase().parse::<Metric>().unwrap(), metric);
    }
    assert!("lfit".parse::<Metric>().unwrap_err().to_string().contains("one of support,"));
}

fn cell() -> impl Strategy<Value = u64> {
    prop_oneof![0_u64..3, 0_u64..1000, 0_u64..1 << 30]
}

proptest! {
    #![proptest_config(common::config(4000))]

    #[test]
    fn metrics_stay_in_range_and_are_defined_when_both_sides_occur(cells in [cell(), cell(), cell(), cell()]) {
        let metrics = from_cells(cells);
        if metrics.antecedent_count() > 0 && metrics.consequent_count() > 0 {
            for &metric in Metric::ALL {
                let range = match metric {
                    Leverage => -0.25..=0.25,
                    Gini => 0.0..=0.5,
                    Zhang | AddedValue | Phi | Kappa | YuleQ => -1.0..=1.0,
                    Certainty => f64::MIN..=1.0,
                    Lift | ChiSquared => 0.0..=metrics.basket_count() as f64,
                    Conviction | OddsRatio | RelativeRisk => 0.0..=f64::INFINITY,
                    _ => 0.0..=1.0,
                };
                prop_assert!(range.contains(&metric.of(&metrics)), "{} is {}", metric, metric.of(&metrics));
            }
            prop_assert_eq!(metrics.leverage().partial_cmp(&0.0), Some((cells[0] * cells[3]).cmp(&(cells[1] * cells[2]))));
        } else {
            prop_assert!(metrics.lift().is_nan());
        }
    }

    #[test]
    fn independence_is_exact(with in [1_u64..30_000, 1_u64..30_000], without in [0_u64..30_000, 0_u64..30_000]) {
        let metrics = from_cells([with[0] * with[1], with[0] * without[1], without[0] * with[1], without[0] * without[1]]);
        prop_assert_eq!([metrics.lift(), metrics.conviction(), metrics.leverage(), metrics.zhang()], [1.0, 1.0, 0.0, 0.0]);
        prop_assert_eq!([metrics.odds_ratio(), metrics.certainty(), metrics.added_value(), metrics.phi(), metrics.chi_squared()], [1.0, 0.0, 0.0, 0.0, 0.0]);
        prop_assert_eq!([MutualInformation, Gini, Kappa, RelativeRisk, YuleQ].map(|metric| metric.of(&metrics)), [0.0, 0.0, 0.0, 1.0, 0.0]);
    }

    #[test]
    fn fishers_p_is_the_hypergeometric_tail(cells in [0_u64..30, 0_u64..30, 0_u64..30, 0_u64..30]) {
        let choose = |n: u64, k: u64| (0..k).fold(1_u128, |ways, taken| ways * u128::from(n.saturating_sub(taken)) / u128::from(taken + 1));
        let (left, right, baskets) = (cells[0] + cells[1], cells[0] + cells[2], cells.iter().sum());
        let tail: u128 = (cells[0]..=left.min(right)).map(|both| choose(left, both) * choose(baskets - left, right - both)).sum();
        prop_assert!((from_cells(cells).fisher_p() / (tail as f64 / choose(baskets, right) as f64) - 1.0).abs() < 1e-12);
    }
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn groceries_rules_match_r_and_mlxtend() {
    let baskets = std::fs::read_to_string(data_path("data/user/groceries.csv")).unwrap();
    let db: TransactionDb<&str> = baskets.lines().map(|line| line.split(',').map(str::trim)).collect();
    let rules = db.mine(Support::Fraction(0.01)).unwrap().rules(RuleQuery::new().min_confidence(0.3)).unwrap();

    let table = std::fs::read_to_string(data_path("expected/groceries_rules.csv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((rules.len(), rows.len() - 1), (125, 125));
    for row in &rows[1..] {
        let sides = [row[0], row[1]].map(|side| sorted(side.split('|').map(str::trim)));
        let rule =
            rules.iter().find(|rule| [rule.antecedent(), rule.consequent()].map(|side| sorted(side.copied())) == sides);
        let metrics = rule.unwrap().metrics();
        let expected =
            |name: &str| row[rows[0].iter().position(|column| *column == name).unwrap()].parse::<f64>().unwrap();
        let counts = [metrics.count(), metrics.antecedent_count(), metrics.consequent_count()];
        assert_eq!(counts.map(|count| count as f64), ["count", "antecedent_count", "consequent_count"].map(expected));
        for &metric in Metric::ALL.iter().filter(|metric| !CONTRASTS.contains(metric)) {
            let expected = match metric {
                Metric::AntecedentSupport => expected("coverage"),
                Metric::ConsequentSupport => expected("consequent_count") / 9835.0,
                Metric::ImbalanceRatio => expected("imbalance"),
                Metric::OddsRatio => expected("oddsRatio"),
                Metric::ChiSquared => expected("chiSquared"),
                Metric::AddedValue => expected("addedValue"),
                Metric::FisherP => expected("fishersExactTest"),
                Metric::WilsonLowerBound => expected("wilsonLower95"),
                _ => expected(metric.name()),
            };
            assert!((metric.of(&metrics) / expected - 1.0).abs() <= 1e-9, "{metric} of {sides:?}");
        }
    }
}
