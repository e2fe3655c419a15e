//! Mines a file from the command line.
//!
//! ```text
//! cargo run --release --example mine -- baskets.dat --min-support 0.01 --target rules
//! ```

mod input;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use arules::io::{Destination, FileErrorKind, RuleSource, Writer};
use arules::{
    Apriori, Auto, Control, Eclat, FpGrowth, FpMax, FrequentItemsetMiner, Itemsets, Metric, Query, RuleQuery, Support,
    Target, TransactionDb,
};
use clap::{ArgGroup, Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Finds frequent itemsets or association rules in a file of baskets.
#[derive(Parser)]
#[command(name = "mine", group = ArgGroup::new("support").required(true))]
struct Args {
    /// What to find [default: all, or maximal for fp-max]
    #[arg(long, value_enum)]
    target: Option<Goal>,
    /// The miner
    #[arg(long, value_enum, default_value = "auto")]
    algorithm: Algorithm,
    /// The least number of baskets that hold an itemset
    #[arg(long, value_name = "N", group = "support")]
    min_count: Option<u64>,
    /// The least share of baskets that hold an itemset, in (0, 1]
    #[arg(long, value_name = "F", group = "support")]
    min_support: Option<f64>,
    /// The least confidence of a rule, in [0, 1]
    #[arg(long, value_name = "F", default_value_t = 0.0)]
    min_confidence: f64,
    /// The most items in an itemset, or in both sides of a rule
    #[arg(long, value_name = "N")]
    max_len: Option<usize>,
    /// The most items on the right side of a rule
    #[arg(long, value_name = "N")]
    max_consequent_len: Option<usize>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// How to write
    #[arg(long, value_enum, default_value = "table")]
    output_format: OutputFormat,
    /// The metrics of a rule in csv and jsonl
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "support,confidence,lift")]
    metrics: Vec<Metric>,
    #[command(flatten)]
    input: input::Input,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Goal {
    All,
    Closed,
    Maximal,
    Rules,
}

#[derive(Clone, Copy, ValueEnum)]
enum Algorithm {
    Auto,
    Apriori,
    Eclat,
    FpGrowth,
    FpMax,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OutputFormat {
    /// The most frequent itemsets, or the rules with the highest confidence
    Table,
    /// Every result, as `a b c (count)` or `a b => c (count antecedent_count)`
    Fimi,
    /// A header, then every result as a row
    Csv,
    /// Every result as a JSON object on a line
    Jsonl,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let bar = progress_bar(&args);
    let outcome = run(&args, &bar);
    bar.finish_and_clear();
    match outcome {
        Err(error) if !is_broken_pipe(&error) => {
            eprintln!("error: {}", input::with_flags(&error.to_string()));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(args: &Args, bar: &ProgressBar) -> Result<(), Failure> {
    let db = args.input.read()?.into_db();
    let control = control(args, bar);
    let (miner, query) = (miner(args.algorithm), query(args).control(control.clone()));
    let mut stdout = io::stdout();
    let to = args.output.as_ref().map_or_else(|| Destination::from(&mut stdout), Destination::from);

    let table = match (args.target == Some(Goal::Rules), writer(args)) {
        (false, Some(writer)) => return Ok(writer.stream_itemsets(to, &miner, &db, query).map(drop)?),
        (false, None) => {
            let mut itemsets = miner.mine(&db, query)?;
            itemsets.sort_by_count();
            format!("{} itemsets in {} baskets\n\n{itemsets}\n", itemsets.len(), db.len())
        }
        (true, writer) => {
            // With no miner named, the rules come straight from the database.
            let itemsets = match args.algorithm {
                Algorithm::Auto => None,
                _ => Some(itemsets_for_rules(&miner, &db, args, &control)?),
            };
            let query = rule_query(args).control(control);
            if let Some(writer) = writer {
                let source = itemsets.as_ref().map_or((&db, support(args)).into(), RuleSource::from);
                return Ok(writer.stream_rules(to, source, query).map(drop)?);
            }
            let mut rules = itemsets.map_or_else(|| db.mine_rules(support(args), &query), |sets| sets.rules(&query))?;
            rules.sort_by_metric(Metric::Confidence);
            format!("{} rules in {} baskets\n\n{rules}\n", rules.len(), db.len())
        }
    };
    bar.finish_and_clear();
    Ok(to.write_with(|out| out.write_all(table.as_bytes()))?)
}

fn writer(args: &Args) -> Option<Writer> {
    let writer = match args.output_format {
        OutputFormat::Table => return None,
        OutputFormat::Fimi => Writer::fimi(),
        OutputFormat::Csv => Writer::csv(),
        OutputFormat::Jsonl => Writer::json_lines(),
    };
    Some(writer.metrics(args.metrics.iter().copied()))
}

fn miner(algorithm: Algorithm) -> Box<dyn FrequentItemsetMiner> {
    match algorithm {
        Algorithm::Auto => Box::new(Auto::new()),
        Algorithm::Apriori => Box::new(Apriori::new()),
        Algorithm::Eclat => Box::new(Eclat::new()),
        Algorithm::FpGrowth => Box::new(FpGrowth::new()),
        Algorithm::FpMax => Box::new(FpMax::new()),
    }
}

fn support(args: &Args) -> Support {
    args.min_support.map_or(Support::Count(args.min_count.unwrap_or(0)), Support::Fraction)
}

fn query(args: &Args) -> Query {
    let query = Query::new(support(args)).max_len(args.max_len.unwrap_or(usize::MAX));
    match args.target {
        Some(Goal::All) => query.target(Target::All),
        Some(Goal::Closed) => query.target(Target::Closed),
        Some(Goal::Maximal) => query.target(Target::Maximal),
        Some(Goal::Rules) | None => query,
    }
}

fn rule_query(args: &Args) -> RuleQuery {
    RuleQuery::new()
        .min_confidence(args.min_confidence)
        .max_len(args.max_len.unwrap_or(usize::MAX))
        .max_consequent_len(args.max_consequent_len.unwrap_or(usize::MAX))
}

/// Rules need all frequent sets. From a miner of maximal sets those are the subsets of what it finds.
fn itemsets_for_rules(
    miner: &impl FrequentItemsetMiner,
    db: &TransactionDb<String>,
    args: &Args,
    control: &Control,
) -> Result<Itemsets<String>, Failure> {
    let query = query(args).control(control.clone());
    if miner.default_target() == Target::All {
        return Ok(miner.mine(db, query)?);
    }
    Ok(miner.mine(db, query.max_len(usize::MAX))?.with_subsets(db, control.clone())?)
}

fn control(args: &Args, bar: &ProgressBar) -> Control {
    let mut control = Control::new();
    if let Some(threads) = args.threads {
        control = control.threads(threads);
    }
    if !bar.is_hidden() {
        let bar = bar.clone();
        control = control.on_progress(move |progress| {
            bar.set_position((progress.fraction() * 1000.0) as u64);
            bar.set_message(progress.results().to_string());
        });
    }
    control
}

/// A bar on standard error if that is a terminal, unless results are streaming to the terminal too.
fn progress_bar(args: &Args) -> ProgressBar {
    let streams_to_terminal =
        args.output_format != OutputFormat::Table && args.output.is_none() && io::stdout().is_terminal();
    if streams_to_terminal || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {elapsed}  {msg} found");
    ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// A reader such as `head` that has seen enough is no failure.
fn is_broken_pipe(error: &Failure) -> bool {
    matches!(error.downcast_ref(), Some(arules::Error::File(error))
        if matches!(error.kind(), FileErrorKind::Io(error) if error.kind() == io::ErrorKind::BrokenPipe))
}
