//! An analyst's whole job: look at the data, mine, prune, check on holdout baskets, and draw.
//!
//! ```text
//! cargo run --release --features plot --example analyst -- baskets.csv OUTPUT_FOLDER
//! ```

use std::path::PathBuf;
use std::{env, fs};

use arules::io::{Reader, Writer};
use arules::metrics::{Correction, Significance};
use arules::{Control, Metric, Query, RuleQuery, Support, plot};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [file, folder] = &arguments[..] else {
        return Err("usage: analyst BASKETS.csv OUTPUT_FOLDER".into());
    };

    // Look first, and set aside the baskets that would swamp the search.
    let db = Reader::baskets().read_path(file)?.into_db();
    let summary = db.summary();
    println!("{summary}\n");
    let too_long = summary.outsized_baskets().last().map_or(usize::MAX, |&(_, len)| len);
    let (training, holdout) = db.filter_baskets(|_, items| items.len() < too_long).split(0.3, 1)?;

    // Let the data choose the support.
    let min_count = training.min_count_for(Query::new(Support::TopK(10_000)))?.max(2);
    let query = RuleQuery::new().min_confidence(0.3).max_consequent_len(1);
    let mut rules = training.mine_rules(Support::Count(min_count), query)?;
    println!("{:>6} rules in at least {min_count} of {} training baskets", rules.len(), training.len());
    let scatter = plot::rule_scatter(&rules);

    rules.drop_insignificant(Significance::new(0.01, Correction::Holm))?;
    println!("{:>6} are significant", rules.len());
    rules.drop_redundant(&training, Control::new())?;
    println!("{:>6} of those are not redundant", rules.len());
    rules.retain(|rule| rule.lift() >= 2.0);
    println!("{:>6} of those at least double the consequent's chance\n", rules.len());

    rules.sort_by_metric(Metric::Leverage);
    println!("The ten that touch the most baskets beyond chance:");
    for rule in rules.rescore(&holdout, Control::new())?.iter().take(10) {
        println!("{rule}");
    }

    fs::create_dir_all(folder)?;
    Writer::csv().metrics(Metric::ALL.iter().copied()).write_rules(folder.join("rules.csv"), &rules)?;
    fs::write(folder.join("rules.dot"), rules.to_dot(10))?;
    fs::write(folder.join("rules.svg"), scatter)?;
    fs::write(folder.join("items.svg"), plot::item_frequencies(&db, 15))?;
    println!("\nWrote rules.csv, rules.dot, rules.svg and items.svg to {}", folder.display());
    Ok(())
}
