//! The recommender against a scan of all rules, and on public data.

mod common;

use std::collections::BTreeMap;

use arules::recommend::{RecommenderBuilder, Scoring};
use arules::{Metric, Recommender, RuleQuery, Side, Support, TransactionDb};
use common::{config, db};
use proptest::prelude::*;

/// The list by the definition: each item, and its score if a rule gave it one.
fn scan(
    db: &TransactionDb<u8>,
    recommender: &Recommender<u8>,
    basket: &[u8],
    eligible: impl Fn(&u8) -> bool,
) -> Vec<(u8, Option<f64>)> {
    let sign =
        if matches!(recommender.scoring(), Scoring::Best(metric) if !metric.higher_is_better()) { -1.0 } else { 1.0 };
    let mut scores = BTreeMap::new();
    for rule in recommender.rules().iter().filter(|rule| rule.antecedent().all(|item| basket.contains(item))) {
        for item in rule.consequent() {
            let score: &mut Option<f64> = scores.entry(item).or_default();
            *score = Some(match recommender.scoring() {
                Scoring::Best(metric) => {
                    sign * score.map_or(f64::MIN, |score| sign * score).max(sign * metric.of(&rule.metrics()))
                }
                _ => score.unwrap_or(0.0) + (rule.confidence() * 2_f64.powi(32)).round() / 2_f64.powi(32),
            });
        }
    }
    let mut items: Vec<_> = db.item_counts().filter(|(item, _)| !basket.contains(item) && eligible(item)).collect();
    let merit = |item: &u8| scores.get(item).copied().flatten().map(|score| sign * score);
    items.sort_by(|left, right| (merit(right.0), right.1).partial_cmp(&(merit(left.0), left.1)).unwrap());
    items.into_iter().map(|(item, _)| (*item, merit(item).map(|merit| sign * merit))).collect()
}

fn scoring() -> impl Strategy<Value = Scoring> {
    let metrics = [
        Metric::WilsonLowerBound,
        Metric::Confidence,
        Metric::Lift,
        Metric::Leverage,
        Metric::Conviction,
        Metric::ImbalanceRatio,
    ];
    prop_oneof![3 => prop::sample::select(metrics.to_vec()).prop_map(Scoring::Best), 1 => Just(Scoring::SummedConfidence)]
}

fn basket(longest: usize) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop_oneof![0_u8..6, 0_u8..90], 0..longest)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_index_equals_a_scan_of_all_rules(
        history in prop::collection::vec(basket(7), 0..120),
        queries in prop::collection::vec(prop_oneof![basket(5), basket(60)], 1..4),
        (min_count, consequent_len, k, banned) in (1_u64..4, 1_usize..4, prop_oneof![0_usize..12, Just(usize::MAX)], 2_u8..9),
        (scoring, fills_up) in (scoring(), any::<bool>()),
    ) {
        let db = TransactionDb::from_iter(history);
        let builder = RecommenderBuilder::new().support(Support::Count(min_count)).rules(RuleQuery::new().max_consequent_len(consequent_len));
        let recommender = builder.scoring(scoring).fill_with_popular(fills_up).fit(&db).unwrap();
        let eligible = |item: &u8| item % banned != 1;
        let lists = recommender.recommend_batch(queries.iter().cycle().take(70), k, eligible);
        for (basket, list) in queries.iter().zip(&lists) {
            let expected = scan(&db, &recommender, basket, eligible).into_iter().filter(|(_, score)| fills_up || score.is_some());
            let found: Vec<_> = list.iter().map(|pick| (*pick.item(), pick.score())).collect();
            prop_assert_eq!(found, expected.take(k).collect::<Vec<_>>());
            prop_assert!(recommender.recommend_where(basket, k, eligible).iter().map(|pick| pick.rule()).eq(list.iter().map(|pick| pick.rule())));
            for (pick, rule) in list.iter().filter_map(|pick| Some((pick, pick.rule()?))) {
                prop_assert!(rule.consequent().contains(pick.item()) && rule.antecedent().all(|item| basket.contains(item)));
            }
        }
    }
}

#[test]
fn evaluation_by_hand() {
    // For {a} the list is b, c; for {c} it is a, b; for the unknown z it is a, b.
    let recommender = Recommender::fit(&db("ab*5 ac*3 d")).unwrap();
    let evaluation = recommender.evaluate(&db("ca*2 zd b"), 2).unwrap();
    let scores = evaluation.recommender();
    assert_eq!((evaluation.queries(), scores.hits(), scores.mrr(), scores.coverage()), (6, 4, 0.5, 0.75));
    assert!((scores.ndcg() - (2.0 + 2.0 / 3_f64.log2()) / 6.0).abs() < 1e-15);
    assert!(
        evaluation.to_string().contains("\nhit rate@2 0.6667\n")
            && evaluation.to_string().contains("\npopularity hit rate@2 0.6667\n")
    );
    assert_eq!(recommender.evaluate(&db(""), 2).unwrap().recommender().hit_rate(), 0.0);
    assert!(recommender.evaluate(&db("ab"), 0).is_err());
}

#[test]
fn folds_treat_a_multiplicity_as_repeated_baskets() {
    let evaluate = |baskets: &str, folds| RecommenderBuilder::new().cross_validate(&db(baskets), folds, 1);
    assert_eq!(evaluate("ab*4 cd*2 ace bd*3", 3).unwrap(), evaluate("ab ab ab ab cd cd ace bd bd bd", 3).unwrap());
    assert!(evaluate("ab*4", 1).is_err() && evaluate("ab*4", 5).is_err());
}

#[test]
fn coverage_counts_only_items_that_occur_in_training() {
    let db = db("ab*5 cd*5");
    let recommender = Recommender::fit(&db.filter_items(|&item, _| item < 'c')).unwrap();
    assert_eq!(recommender.evaluate(&db, 1).unwrap().recommender().coverage(), 1.0);
}

#[test]
fn an_item_barred_from_consequents_does_not_fill_up_a_list() {
    let db = db("abz*5 cz*3 d");
    let query = RuleQuery::new().exclude(Side::Consequent, db.select(['z', 'c']).unwrap());
    let recommender = Recommender::builder().rules(query).fit(&db).unwrap();
    let list = |recommender: &Recommender<char>| {
        String::from_iter(recommender.recommend(['a'], 9).iter().map(|pick| pick.item()))
    };
    assert_eq!(list(&recommender), "bd");
    assert_eq!(recommender.evaluate(&common::db("az"), 9).unwrap().popularity().hits(), 1);
    let only_d = RuleQuery::new().require(Side::Consequent, db.select(['d']).unwrap());
    assert_eq!(list(&Recommender::builder().rules(only_d).fit(&db).unwrap()), "d");
    #[cfg(feature = "serde")]
    assert_eq!(list(&serde_json::from_str(&serde_json::to_string(&recommender).unwrap()).unwrap()), "bd");
}

#[test]
fn a_rule_query_keeps_the_default_bounds_that_it_does_not_set() {
    let longest = |query: RuleQuery| {
        let recommender = Recommender::builder().rules(query).fit(&db("abcdef*2")).unwrap();
        recommender.rules().iter().map(|rule| (rule.items().len(), rule.consequent().len())).max().unwrap()
    };
    assert_eq!(longest(RuleQuery::new().min_confidence(0.5)), (3, 1));
    assert_eq!(longest(RuleQuery::new().max_antecedent_len(4)), (5, 1));
    assert_eq!(longest(RuleQuery::new().min_len(4)), (4, 1));
    let three = db("abcdef").select("abc".chars()).unwrap();
    assert_eq!(longest(RuleQuery::new().require(Side::Antecedent, &three)), (4, 1));
    assert_eq!(longest(RuleQuery::new().require(Side::Consequent, &three)), (4, 3));
    assert_eq!(longest(RuleQuery::new().max_len(usize::MAX).max_consequent_len(2)), (6, 2));
}

#[test]
fn the_defaults_survive_no_data_and_huge_baskets() {
    assert!(Recommender::fit(&db("")).unwrap().recommend(['a'], 3).is_empty());
    let db: TransactionDb<u32> = [0..2000, 0..2000, 5..7].into_iter().collect();
    assert_eq!(Recommender::fit(&db).unwrap().recommend([5], 1)[0].rule().unwrap().count(), 3);
}

#[cfg(feature = "io")]
mod public_data {
    use arules::io::Reader;

    use super::*;

    #[test]
    #[ignore = "needs the public data sets in ARULES_DATA"]
    fn groceries_hits() {
        let read = Reader::baskets().read_path(common::data_path("data/user/groceries.csv")).unwrap().into_db();
        let mut builder = TransactionDb::builder();
        common::sorted(read.labels()).into_iter().try_for_each(|label| builder.declare(label)).unwrap();
        read.baskets().try_for_each(|(items, _)| builder.add(items)).unwrap();
        let db = builder.build();
        let fitter = |count| RecommenderBuilder::new().support(Support::Count(count));
        assert_eq!(fitter(10).fit(&db.filter_baskets(|row, _| row % 5 != 0)).unwrap().rules().len(), 19_468);

        // Near ties may fall either way with Wilson's bound and with sums.
        for (count, scoring, hits, slack) in [
            (10, Metric::Confidence.into(), 11_101, 0),
            (10, Metric::WilsonLowerBound.into(), 11_191, 5),
            (10, Scoring::SummedConfidence, 11_223, 5),
            (10, Metric::Lift.into(), 2523, 0),
            (2, Metric::Confidence.into(), 10_243, 0),
            (2, Metric::WilsonLowerBound.into(), 10_931, 5),
        ] {
            let evaluation = fitter(count).scoring(scoring).cross_validate(&db, 5, 5).unwrap();
            assert_eq!((evaluation.queries(), evaluation.popularity().hits()), (41_208, 10_563));
            assert!(
                evaluation.recommender().hits().abs_diff(hits) <= slack,
                "{scoring:?}: {}",
                evaluation.recommender().hits()
            );
        }
    }

    #[test]
    #[ignore = "needs the public data sets in ARULES_DATA"]
    fn the_defaults_beat_popularity() {
        let example = common::build_example("recommend");
        for file in ["user/groceries.csv", "user/store_data.csv", "fimi/retail.dat", "fimi/BMS-WebView-1.dat"] {
            let output = std::process::Command::new(&example)
                .arg(common::data_path(&format!("data/{file}")))
                .arg("--evaluate")
                .output();
            let output = String::from_utf8(output.unwrap().stdout).unwrap();
            let figure = |name| output.lines().find_map(|line| line.strip_prefix(name)?.parse::<f64>().ok()).unwrap();
            assert!(figure("hit rate@5 ") > figure("popularity hit rate@5 "), "{file}: {output}");
        }
    }
}
