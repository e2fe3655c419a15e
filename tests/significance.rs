//! Corrections and productive rules: by their definitions, on noise, and on a planted pair.

mod common;

use arules::metrics::Correction::{self, BenjaminiHochberg, Bonferroni, Holm};
use arules::metrics::Significance;
use arules::*;
use common::{db, noise, rule_words};

/// Which of the rules with these p-values and weights are kept, from the definitions and without logarithms.
fn kept(tests: &[(f64, f64)], level: f64, correction: Correction) -> Vec<bool> {
    let mut sorted: Vec<(f64, f64)> = tests.iter().map(|&(p, weight)| (p * weight, weight)).collect();
    sorted.sort_by(|left, right| left.0.total_cmp(&right.0));
    let spent = |first: usize| sorted[..first].iter().map(|(_, weight)| 1.0 / weight).sum::<f64>();
    let count = match correction {
        Bonferroni => sorted.iter().filter(|&&(q, _)| q <= level).count(),
        Holm => (0..sorted.len()).take_while(|&rank| sorted[rank].0 * (1.0 - spent(rank)) <= level).count(),
        _ => (1..=sorted.len()).rfind(|&rank| sorted[rank - 1].0 <= level * rank as f64).unwrap_or(0),
    };
    tests.iter().map(|&(p, weight)| sorted[..count].last().is_some_and(|last| p * weight <= last.0)).collect()
}

#[test]
fn each_correction_follows_its_definition() {
    let choose = |n: usize, k: usize| (0..k).fold(1.0, |ways, taken| ways * (n - taken) as f64 / (taken + 1) as f64);
    let mut differences = [0; 2];
    for seed in 0..24 {
        // Every item leans on the basket's mood, so p-values spread over many orders of magnitude.
        let mut random = fastrand::Rng::with_seed(seed);
        let mut basket = |mood: f64| (0..5).filter(|_| random.f64() < 0.25 + 0.4 * mood).collect::<Vec<u8>>();
        let db: TransactionDb<u8> = (0..300 + 40 * seed).map(|row| basket((row % 2) as f64)).collect();
        let all = db.mine_rules(Support::Count(1), RuleQuery::new()).unwrap();

        let productive_p = |rule: Rule<'_, u8>| {
            let within_rest = |item: &u8| {
                let count = |items: Vec<&u8>| db.count(items.into_iter().filter(|other| *other != item));
                let (rest, both) = (count(rule.antecedent().collect()), count(rule.items().collect()));
                RuleMetrics::from_counts(rule.count(), rule.metrics().antecedent_count(), both, rest)
                    .unwrap()
                    .fisher_p()
            };
            rule.antecedent().map(within_rest).fold(0.0, f64::max)
        };
        for (is_productive, tests) in [(false, None), (false, Some(200)), (true, None), (true, Some(180))] {
            let test = |rule: Rule<'_, u8>| {
                let (left, right) = (rule.antecedent().len(), rule.consequent().len());
                let weight = f64::from(1 << (left + right)) * choose(5, left) * choose(5 - left, right);
                (
                    if is_productive { productive_p(rule) } else { rule.metrics().fisher_p() },
                    tests.map_or(weight, f64::from),
                )
            };
            let by_rule: Vec<(f64, f64)> = all.iter().map(test).collect();
            let counts = [Bonferroni, Holm, BenjaminiHochberg].map(|correction| {
                let (mut found, mut expected) = (all.clone(), all.clone());
                let significance =
                    tests.into_iter().map(u32::into).fold(Significance::new(0.05, correction), Significance::tests);
                match is_productive {
                    true => found.drop_unproductive(significance, &db, Control::new()).unwrap(),
                    false => found.drop_insignificant(significance).unwrap(),
                }
                let mut marks = kept(&by_rule, 0.05, correction).into_iter();
                expected.retain(|_| marks.next().unwrap());
                assert_eq!(found, expected, "{significance:?}");
                found.len()
            });
            differences = [0, 1].map(|step| differences[step] + usize::from(counts[step] < counts[step + 1]));
        }
    }
    assert!(differences.iter().all(|&cases| cases >= 10), "the corrections must differ: {differences:?}");
}

#[test]
fn noise_gives_no_rule() {
    let query = RuleQuery::new().min_confidence(0.4).min_lift(1.2);
    let found: Vec<_> =
        (0..20).map(|seed| noise(seed, 100, 0.05, 0.0).mine_rules(Support::Count(4), &query).unwrap()).collect();
    for correction in [Holm, BenjaminiHochberg] {
        let clean_seeds = |significance: &dyn Fn(u64) -> Significance| {
            let is_clean = |mut rules: Rules<u32>| {
                rules.drop_insignificant(significance(rules.len() as u64)).map(|()| rules.is_empty())
            };
            found.iter().filter(|&rules| is_clean(rules.clone()).unwrap()).count()
        };
        assert!(clean_seeds(&|_| Significance::new(0.01, correction)) >= 19);
        assert_eq!(clean_seeds(&|at_hand| Significance::new(0.01, correction).tests(at_hand)), 0);
    }
}

#[test]
fn a_planted_pair_is_productive_and_no_third_item_is() {
    let db = noise(1, 52, 0.1, 0.7);
    let (mut rules, holm) = (
        db.mine_rules(Support::Count(4), RuleQuery::new().max_consequent_len(1)).unwrap(),
        Significance::new(0.01, Holm),
    );
    rules.drop_insignificant(holm).unwrap();
    assert!(rules.len() > 50);
    rules.drop_unproductive(holm, &db, Control::new()).unwrap();
    assert_eq!(rule_words(&rules), ["0>1", "1>0"]);
}

#[test]
fn p_values_too_small_for_a_float_are_still_corrected() {
    let mut rules = db("ab*5000 cd*5000").mine_rules(Support::Count(1), RuleQuery::new()).unwrap();
    rules.drop_insignificant(Significance::new(f64::MIN_POSITIVE, Bonferroni).tests(u64::MAX)).unwrap();
    assert_eq!(rules.len(), 4);
}
