//! Rules against brute force. These are unit tests because they switch the engine's paths.

use std::ops::ControlFlow;

use proptest::prelude::*;

use super::*;
use crate::oracle::{Case, Counts, any_case, ascending, config, controls, counts, subsets, tiny_case};
use crate::{Query, RuleMetrics, Support, Target};

type Listed = Vec<(Vec<u16>, Vec<u16>, [u64; 3])>;

fn listed<'a>(rules: impl Iterator<Item = Rule<'a, u16>>) -> Listed {
    let entry = |rule: Rule<'_, u16>| {
        let metrics = rule.metrics();
        let counts = [metrics.count(), metrics.antecedent_count(), metrics.consequent_count()];
        (ascending(rule.antecedent()), ascending(rule.consequent()), counts)
    };
    rules.map(entry).collect()
}

fn sorted(mut rules: Listed) -> Listed {
    rules.sort();
    rules
}

#[derive(Clone, Debug)]
struct Wish {
    min_confidence: f64,
    min_lift: f64,
    max_antecedent_len: usize,
    max_consequent_len: usize,
}

fn wish() -> impl Strategy<Value = Wish> {
    let len = || prop_oneof![1_usize..4, Just(usize::MAX)];
    (0_u8..=10, prop_oneof![Just(0.0), Just(1.0), Just(1.5)], len(), len()).prop_map(
        |(tenths, min_lift, max_antecedent_len, max_consequent_len)| Wish {
            min_confidence: f64::from(tenths) / 10.0,
            min_lift,
            max_antecedent_len,
            max_consequent_len,
        },
    )
}

impl Wish {
    fn query(&self) -> RuleQuery {
        let query = RuleQuery::new().min_confidence(self.min_confidence).threshold(Metric::Lift, self.min_lift);
        query.max_antecedent_len(self.max_antecedent_len).max_consequent_len(self.max_consequent_len)
    }

    fn brute_force(&self, sets: &Counts, case: &Case) -> Listed {
        let baskets: u64 = case.baskets.iter().map(|(_, multiplicity)| multiplicity).sum();
        let mut rules = Vec::new();
        for (set, &count) in sets {
            for consequent in
                subsets(set).filter(|subset| subset.len() < set.len() && subset.len() <= self.max_consequent_len)
            {
                let antecedent: Vec<u16> = set.iter().copied().filter(|item| !consequent.contains(item)).collect();
                let (left, right) = (sets[&antecedent], sets[&consequent]);
                if antecedent.len() <= self.max_antecedent_len
                    && count as f64 / left as f64 >= self.min_confidence
                    && (count * baskets) as f64 / (left * right) as f64 >= self.min_lift
                {
                    rules.push((antecedent, consequent, [count, left, right]));
                }
            }
        }
        sorted(rules)
    }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn rules_match_brute_force(case in any_case(), wish in wish()) {
        let itemsets = case.db().mine(Support::Count(case.min_count)).unwrap();
        let rules = itemsets.rules(wish.query()).unwrap();
        let expected = wish.brute_force(&case.frequent(Target::All), &case);
        prop_assert_eq!(&sorted(listed(rules.iter())), &expected);
        let (db, support) = (case.db(), Support::Count(case.min_count));
        let direct = db.mine_rules(support, wish.query()).unwrap();
        prop_assert_eq!(&sorted(listed(direct.iter())), &expected);
        for control in controls().into_iter().step_by(3) {
            prop_assert!(db.mine_rules(support, wish.query().control(control.clone())).unwrap().iter().eq(&direct));
            prop_assert!(itemsets.rules(wish.query().control(control)).unwrap().iter().eq(&rules));
        }

        let mut streamed = Vec::new();
        let query = wish.query().control(controls().swap_remove(2));
        let summary = itemsets.stream_rules(query, |batch| {
            streamed.extend(listed(batch));
            ControlFlow::Continue(())
        });
        prop_assert!(summary.unwrap().is_complete());
        prop_assert_eq!(sorted(streamed), expected);
    }

    #[test]
    fn recounting_gives_the_rules_of_all_subsets(case in any_case(), wish in wish(), min_len in 1_usize..4, extra in 0_usize..5) {
        let (db, occurring) = (case.db(), case.occurring());
        // The same baskets in another order have other ids.
        let reloaded = Case { baskets: case.baskets.iter().rev().cloned().collect(), ..case }.db();
        for (target, control) in [Target::All, Target::Closed, Target::Maximal].into_iter().zip(controls()) {
            let query = Query::new(Support::Count(case.min_count)).target(target).min_len(min_len).max_len(min_len + extra);
            let itemsets = db.mine(query).unwrap();
            let listed_sets = counts(&itemsets);
            let closure: Counts = listed_sets.keys().flat_map(|set| subsets(set)).map(|set| (set.clone(), occurring[&set])).collect();
            prop_assert_eq!(&counts(&itemsets.with_subsets(&reloaded, control.clone()).unwrap()), &closure);
            let rules = itemsets.rules_with_db(&db, wish.query().control(control)).unwrap();
            prop_assert_eq!(sorted(listed(rules.iter())), wish.brute_force(&closure, &case));
        }
    }

    #[test]
    fn sorting_and_top_follow_each_metric(case in tiny_case(), n in 0_usize..40) {
        let mut rules = case.db().mine(Support::Count(case.min_count)).unwrap().rules(RuleQuery::new()).unwrap();
        let before = sorted(listed(rules.iter()));
        for &metric in Metric::ALL {
            let top = listed(rules.top(n, metric).into_iter());
            rules.sort_by_metric(metric);
            prop_assert!(rules.iter().is_sorted_by(|left, right| metric.of(&left.metrics()) >= metric.of(&right.metrics())));
            prop_assert_eq!(top, listed(rules.iter().take(n)));
        }
        prop_assert_eq!(sorted(listed(rules.iter().rev())), before);
    }
}

#[cfg(feature = "io")]
proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn written_lines_are_the_rules(case in tiny_case(), wish in wish(), width in 1_usize..40) {
        let baskets = case.baskets.iter().map(|(items, _)| items.iter().map(move |item| format!("{item:x<width$}")));
        let itemsets = crate::TransactionDb::from_iter(baskets).mine(Support::Count(2)).unwrap();
        let mut text = Vec::new();
        crate::io::Writer::fimi().stream_rules(&mut text, &itemsets, wish.query().control(controls().swap_remove(1))).unwrap();
        let line = |rule: Rule<'_, String>| {
            let [left, right] = [rule.antecedent(), rule.consequent()].map(|side| side.cloned().collect::<Vec<_>>().join(" "));
            format!("{left} => {right} ({} {})\n", rule.count(), rule.metrics().antecedent_count())
        };
        prop_assert_eq!(String::from_utf8(text).unwrap(), itemsets.rules(wish.query()).unwrap().iter().map(line).collect::<String>());
    }
}

#[test]
fn undefined_fails_every_threshold_and_ranks_last() {
    let never_occurs = RuleMetrics::from_counts(0, 0, 2, 4).unwrap();
    let worst = RuleMetrics::from_counts(0, 2, 2, 4).unwrap();
    for (metric, lowest) in
        [(Metric::Confidence, 0.0), (Metric::Lift, 0.0), (Metric::Conviction, 0.0), (Metric::Zhang, -1.0)]
    {
        assert!(metric.passes(&worst, lowest) && !metric.passes(&never_occurs, lowest));
        assert!(metric.rank(&worst) < metric.rank(&never_occurs));
    }
}
