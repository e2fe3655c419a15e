//! Queries and loading with a million rules; `docs/performance.md` has the current figures.
//!
//! ```text
//! RETAIL=path/to/retail.dat cargo bench --features serde --bench recommending
//! ```
//!
//! Generated data is always used, and the FIMI repository's retail set too if `RETAIL` names it.

mod common;

use arules::recommend::RecommenderBuilder;
use arules::{Recommender, RuleQuery, Support};
use common::{medians, one_thread, shops, time};

const RULES: usize = 1_000_000;

/// The rules in flat arrays with their scores ready, as a careful scan would keep them.
struct Scan {
    antecedents: Vec<u32>,
    /// The end of the antecedent, the predicted item and the score.
    rules: Vec<(usize, u32, f64)>,
    items: usize,
}

impl Scan {
    fn top_10(&self, basket: &[u32]) -> Vec<(u32, f64)> {
        let (mut has, mut best, mut start) = (vec![false; self.items], vec![0.0_f64; self.items], 0);
        basket.iter().for_each(|&item| has[item as usize] = true);
        for &(end, item, score) in &self.rules {
            if self.antecedents[std::mem::replace(&mut start, end)..end].iter().all(|&item| has[item as usize]) {
                best[item as usize] = score.max(best[item as usize]);
            }
        }
        let mut found: Vec<_> = (0..).zip(best).filter(|&(item, score)| score > 0.0 && !has[item as usize]).collect();
        if found.len() > 10 {
            found.select_nth_unstable_by(10, |left, right| right.1.total_cmp(&left.1));
            found.truncate(10);
        }
        found
    }
}

fn main() {
    for (name, db) in shops() {
        let db = db.map_items(|label| label.parse::<u32>().unwrap());
        let short = RuleQuery::new().max_len(3).max_consequent_len(1);
        for (kind, rules) in [("up to 3 items", short), ("any length", RuleQuery::new().max_consequent_len(1))] {
            let builder = |count| {
                RecommenderBuilder::new().support(Support::Count(count)).rules(rules.clone().control(one_thread()))
            };
            let count = (2..30).rev().find(|&count| builder(count).fit(&db).unwrap().rules().len() >= RULES).unwrap();
            let recommender = builder(count).fit(&db).unwrap();
            println!("{name}, {} rules of {kind}", recommender.rules().len());

            let mut scan = Scan {
                antecedents: Vec::new(),
                rules: Vec::new(),
                items: *db.labels().iter().max().unwrap() as usize + 1,
            };
            for rule in recommender.rules() {
                scan.antecedents.extend(rule.antecedent());
                scan.rules.push((
                    scan.antecedents.len(),
                    *rule.consequent().next().unwrap(),
                    rule.metrics().wilson_lower_bound(),
                ));
            }
            let baskets: Vec<Vec<u32>> = db.baskets().step_by(80).map(|(items, _)| items.copied().collect()).collect();
            let percentiles = |query: &dyn Fn(&Vec<u32>) -> usize| {
                let mut times: Vec<f64> = baskets.iter().map(|basket| 1e6 * time(|| query(basket))).collect();
                times.sort_by(f64::total_cmp);
                [50, 99].map(|percent| times[times.len() * percent / 100])
            };
            let (ours, scanned) = (
                percentiles(&|basket| recommender.recommend(basket, 10).len()),
                percentiles(&|basket| scan.top_10(basket).len()),
            );
            for (index, percentile) in ["median", "p99"].into_iter().enumerate() {
                println!(
                    "  {percentile}: {:.1} µs, a scan {:.0} µs: {:.0} times as fast",
                    ours[index],
                    scanned[index],
                    scanned[index] / ours[index]
                );
            }

            let mut seen = std::collections::HashSet::new();
            let merged: Vec<u32> =
                baskets.iter().flatten().copied().filter(|&item| seen.insert(item)).take(1000).collect();
            let most_frequent = db.summary().top_items().iter().take(1000).map(|(item, _)| **item).collect();
            for (which, huge) in [("from real baskets", merged), ("the most frequent", most_frequent)] {
                let [ours, scanned] =
                    medians(9, || [time(|| recommender.recommend(&huge, 10)), time(|| scan.top_10(&huge))]);
                println!("  {} items, {which}: {:.1} ms, a scan {:.1} ms", huge.len(), 1e3 * ours, 1e3 * scanned);
            }
            let through_api = |basket: &[u32]| {
                recommender.rules().iter().filter(|rule| rule.antecedent().all(|item| basket.contains(item))).count()
            };
            println!(
                "  a scan of `rules()` instead: {:.0} µs",
                1e6 * medians(9, || [time(|| through_api(&baskets[1]))])[0]
            );

            let mut file = Vec::new();
            recommender.save(&mut file).unwrap();
            let [load, fit] = medians(5, || {
                [time(|| Recommender::<u32>::load_from(&file[..]).unwrap()), time(|| builder(count).fit(&db))]
            });
            println!("  loading {} MB: {load:.3} s, fitting {fit:.3} s", file.len() / 1_000_000);
        }
    }
}
