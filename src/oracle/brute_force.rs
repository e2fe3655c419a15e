//! Itemsets and rules from the definitions. The fuzzer includes this file, so it uses only the public API.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Itemsets, Rule, RuleQuery, Target, TransactionDb};

/// Sets of ascending labels, and their counts.
pub(crate) type Counts = BTreeMap<Vec<u16>, u64>;

/// Baskets with their multiplicities, and a minimum count that suits them.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) baskets: Vec<(Vec<u16>, u64)>,
    pub(crate) min_count: u64,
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

/// Each rule's sides, its count and those of its sides.
pub(crate) type Listed = Vec<(Vec<u16>, Vec<u16>, [u64; 3])>;

pub(crate) fn listed<'a>(rules: impl Iterator<Item = Rule<'a, u16>>) -> Listed {
    let entry = |rule: Rule<'_, u16>| {
        let metrics = rule.metrics();
        let counts = [metrics.count(), metrics.antecedent_count(), metrics.consequent_count()];
        (ascending(rule.antecedent()), ascending(rule.consequent()), counts)
    };
    rules.map(entry).collect()
}

pub(crate) fn sorted(mut rules: Listed) -> Listed {
    rules.sort();
    rules
}

/// A rule query that brute force can read.
#[derive(Clone, Debug)]
pub(crate) struct Wish {
    pub(crate) min_confidence: f64,
    pub(crate) min_lift: f64,
    pub(crate) max_antecedent_len: usize,
    pub(crate) max_consequent_len: usize,
}

impl Wish {
    pub(crate) fn query(&self) -> RuleQuery {
        let query = RuleQuery::new().min_confidence(self.min_confidence).min_lift(self.min_lift);
        query.max_antecedent_len(self.max_antecedent_len).max_consequent_len(self.max_consequent_len)
    }

    pub(crate) fn brute_force(&self, sets: &Counts, case: &Case) -> Listed {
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
