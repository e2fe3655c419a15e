//! Fits, saves, loads, explains and evaluates a recommender.
//!
//! ```text
//! cargo run --release --example recommend -- baskets.csv --basket yogurt --basket butter
//! cargo run --release --example recommend -- baskets.csv --evaluate
//! cargo run --release --features serde --example recommend -- baskets.csv --save shop.model
//! cargo run --release --features serde --example recommend -- shop.model --load --basket yogurt
//! ```

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arules::io::Reader;
use arules::recommend::RecommenderBuilder;
use arules::{Recommender, Result, TransactionDb};
use clap::Parser;

/// Recommends items from a file of baskets.
#[derive(Parser)]
struct Args {
    /// Baskets: CSV with one a row, or FIMI if the name ends in .dat
    file: PathBuf,
    /// An item of the basket to recommend for; repeatable [default: the antecedent of a good rule]
    #[arg(long, value_name = "ITEM")]
    basket: Vec<String>,
    /// The length of a list
    #[arg(short, default_value_t = 5)]
    k: usize,
    /// Measure the defaults over five folds, by row number, instead
    #[arg(long, conflicts_with = "basket")]
    evaluate: bool,
    /// Save the model here
    #[cfg(feature = "serde")]
    #[arg(long, value_name = "PATH", conflicts_with = "evaluate")]
    save: Option<PathBuf>,
    /// FILE is a saved model
    #[cfg(feature = "serde")]
    #[arg(long, conflicts_with = "evaluate")]
    load: bool,
}

fn main() -> ExitCode {
    match run(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: Args) -> Result<()> {
    if args.evaluate {
        println!("{}", RecommenderBuilder::new().cross_validate(&read(&args.file)?, 5, args.k)?);
        return Ok(());
    }
    let recommender = model(&args)?;
    let mut basket = args.basket;
    if basket.is_empty() {
        basket.extend(
            recommender.rules().top(1, arules::Metric::Leverage).iter().flat_map(|rule| rule.antecedent()).cloned(),
        );
    }
    println!("From {} rules, for {{{}}}:", recommender.rules().len(), basket.join(", "));
    for pick in recommender.recommend(&basket, args.k) {
        println!("  {pick}");
    }
    Ok(())
}

fn model(args: &Args) -> Result<Recommender<String>> {
    #[cfg(feature = "serde")]
    if args.load {
        return Recommender::load(&args.file);
    }
    let recommender = Recommender::fit(&read(&args.file)?);
    #[cfg(feature = "serde")]
    if let (Ok(recommender), Some(path)) = (&recommender, &args.save) {
        recommender.save(path)?;
    }
    recommender
}

fn read(path: &Path) -> Result<TransactionDb<String>> {
    let reader =
        if path.extension().is_some_and(|extension| extension == "dat") { Reader::fimi() } else { Reader::baskets() };
    Ok(reader.read_path(path)?.into_db())
}
