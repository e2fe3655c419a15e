//! Times the `mine` example against other miners' executables, whole process, every result
//! formatted to `/dev/null`. `docs/performance.md` describes the method.
//!
//! ```text
//! cargo bench --bench peers -- --peers DIR --data DIR,… --workloads FILE,…
//! ```

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A peer that takes longer is taken never to end.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Parser)]
struct Args {
    /// The folder with the executables `fpgrowth`, `eclat`, `apriori`, `carpenter`, `ista` and `lcm`
    #[arg(long, requires_all = ["data", "workloads"])]
    peers: Option<PathBuf>,
    /// The folders with the FIMI files
    #[arg(long, value_delimiter = ',')]
    data: Vec<PathBuf>,
    /// Tab-separated tables with the columns file, target and min_count, and perhaps min_confidence, max_len
    /// and fastest_peer, which is tried first
    #[arg(long, value_delimiter = ',')]
    workloads: Vec<PathBuf>,
    /// Our miner; fp-growth becomes fp-max for maximal sets
    #[arg(long, default_value = "auto")]
    algorithm: String,
    /// The peers to run; each row is measured against the fastest
    #[arg(long, value_delimiter = ',', default_value = "fpgrowth,eclat,lcm,apriori,carpenter,ista")]
    against: Vec<String>,
    /// Other builds of `mine` to time on one thread, such as one without AVX-512
    #[arg(long, value_delimiter = ',')]
    builds: Vec<PathBuf>,
    /// Timed runs of each program
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Only the rows whose name contains this
    #[arg(default_value = "")]
    filter: String,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Workload {
    file: PathBuf,
    target: String,
    min_count: String,
    min_confidence: f64,
    max_len: Option<String>,
    favourite: Option<String>,
}

/// A program and its arguments, less the output path that comes last.
struct Program {
    name: String,
    line: Vec<String>,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let Some(peers) = &args.peers else {
        eprintln!("peers: skipped; it needs --peers, --data and --workloads");
        return Ok(());
    };
    let mine = build_mine()?;
    args.workloads.iter().try_for_each(|table| compare(table, peers, &mine, &args))
}

fn compare(table: &Path, peers: &Path, mine: &Path, args: &Args) -> Result<()> {
    println!(
        "| workload | results | fastest peer | its s | its MiB | 1 thread s | MiB | ratio | 2 threads s | ratio |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|--:|");
    let names = ["1 thread".to_owned(), "2 threads".to_owned()];
    let names: Vec<String> =
        names.into_iter().chain(args.builds.iter().map(|path| path.display().to_string())).collect();
    let mut ratios = vec![Vec::new(); names.len()];
    for workload in read_workloads(table, &args.data)?.iter().filter(|workload| workload.name().contains(&args.filter))
    {
        let ours = [1, 2].map(|threads| workload.ours(mine, &args.algorithm, threads));
        let Some((peer, results)) = fastest_peer(workload, peers, &args.against, &ours[0])? else {
            let (results, costs) = (ours[0].count_results(&[])?.0, median_costs(&ours.each_ref(), args.runs)?);
            let (name, Cost { seconds, mebibytes }, on_two) = (workload.name(), costs[0], costs[1].seconds);
            println!("| {name} | {results} | none ends | | | {seconds:.3} | {mebibytes:.0} | | {on_two:.3} | |");
            continue;
        };
        let builds: Vec<Program> = args.builds.iter().map(|build| workload.ours(build, &args.algorithm, 1)).collect();
        let costs = median_costs(&[&peer].into_iter().chain(&ours).chain(&builds).collect::<Vec<_>>(), args.runs)?;
        let [one, two] = [1, 2].map(|threads| costs[0].seconds / costs[threads].seconds);
        println!(
            "| {} | {results} | {} | {:.3} | {:.0} | {:.3} | {:.0} | {one:.1} | {:.3} | {two:.1} |",
            workload.name(),
            peer.name,
            costs[0].seconds,
            costs[0].mebibytes,
            costs[1].seconds,
            costs[1].mebibytes,
            costs[2].seconds,
        );
        for (ratios, cost) in ratios.iter_mut().zip(&costs[1..]) {
            ratios.push(costs[0].seconds / cost.seconds);
        }
    }
    for (ratios, name) in ratios.iter().zip(names) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let worst = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("\n{name}: geometric mean {mean:.2}, worst row {worst:.2}");
    }
    Ok(())
}

/// Builds the example as a user would, and gives its path.
fn build_mine() -> Result<PathBuf> {
    let mut build = Command::new(env!("CARGO"));
    if !build.args(["build", "--quiet", "--release", "--example", "mine"]).status()?.success() {
        return Err("the mine example does not build".into());
    }
    Ok(Path::new(env!("CARGO_TARGET_TMPDIR")).join("../release/examples/mine"))
}

fn read_workloads(table: &Path, data: &[PathBuf]) -> Result<Vec<Workload>> {
    let text = fs::read_to_string(table)?;
    let mut lines = text.lines().map(|line| line.split('\t'));
    let header = lines.next().ok_or("the table of workloads is empty")?;
    let workload = |cells| {
        let row: HashMap<&str, &str> = header.clone().zip(cells).collect();
        let cell = |name| row.get(name).copied().ok_or(format!("a workload has no {name}"));
        let optional = |name| cell(name).ok().filter(|text| !text.is_empty()).map(String::from);
        let file = cell("file")?;
        Ok(Workload {
            file: data.iter().map(|folder| folder.join(file)).find(|path| path.exists()).ok_or(format!("no {file}"))?,
            max_len: optional("max_len"),
            favourite: optional("fastest_peer"),
            target: cell("target")?.to_owned(),
            min_count: cell("min_count")?.to_owned(),
            min_confidence: if cell("target")? == "rules" { cell("min_confidence")?.parse()? } else { 0.0 },
        })
    };
    lines.map(workload).collect()
}

impl Workload {
    fn name(&self) -> String {
        let name =
            format!("{} {} {}", self.file.file_stem().unwrap_or_default().display(), self.target, self.min_count);
        match &self.max_len {
            Some(len) => format!("{name}, up to {len} items"),
            None if self.target == "rules" => format!("{name}, {}", self.min_confidence),
            None => name,
        }
    }

    fn ours(&self, mine: &Path, algorithm: &str, threads: usize) -> Program {
        let Self { file, target, min_count, min_confidence, max_len, .. } = self;
        let max_len = max_len.as_ref().map(|len| format!("--max-len {len} ")).unwrap_or_default();
        let algorithm = if (algorithm, target.as_str()) == ("fp-growth", "maximal") { "fp-max" } else { algorithm };
        let flags = format!(
            "{max_len}--format fimi --algorithm {algorithm} --target {target} --min-count {min_count} --min-confidence \
             {min_confidence} --max-consequent-len 1 --threads {threads} --output-format fimi --output"
        );
        let paths = [mine, file].map(|path| path.display().to_string());
        Program {
            name: algorithm.to_owned(),
            line: paths.into_iter().chain(flags.split(' ').map(String::from)).collect(),
        }
    }

    /// Nothing if the peer cannot do this job.
    fn peer(&self, folder: &Path, name: &str) -> Option<Program> {
        let (file, count) = (self.file.display().to_string(), &self.min_count);
        let (support, confidence) = (format!("-s-{count}"), format!("-c{}", 100.0 * self.min_confidence));
        let arguments: &[&str] = match (name, self.target.as_str()) {
            ("lcm", "all") => &["Ff_", &file, count],
            ("lcm", "closed") => &["Cf_", &file, count],
            ("lcm", "maximal") => &["Mf_", &file, count],
            ("lcm", _) | ("carpenter" | "ista", "all" | "rules") => return None,
            (_, "all") => &["-ts", &support, "-v (%a)", &file],
            (_, "closed") => &["-tc", &support, "-v (%a)", &file],
            (_, "maximal") => &["-tm", &support, "-v (%a)", &file],
            _ => &["-tr", "-o", "-m2", &support, &confidence, "-v (%a %b)", &file],
        };
        let executable = folder.join(name).display().to_string();
        let mut line: Vec<String> =
            [executable.as_str()].into_iter().chain(arguments.iter().copied()).map(String::from).collect();
        if let Some(len) = &self.max_len {
            line.splice(2..2, if name == "lcm" { vec!["-u".into(), len.clone()] } else { vec![format!("-n{len}")] });
        }
        Some(Program { name: name.to_owned(), line })
    }

    /// The labels that are in every basket.
    fn universal_labels(&self) -> Result<Vec<String>> {
        let mut universal: Option<Vec<String>> = None;
        for line in BufReader::new(fs::File::open(&self.file)?).lines() {
            let line = line?;
            let labels = universal.get_or_insert_with(|| line.split_whitespace().map(String::from).collect());
            labels.retain(|label| line.split_whitespace().any(|other| other == label));
        }
        Ok(universal.unwrap_or_default())
    }
}

impl Program {
    fn command(&self, output: &str) -> Command {
        let mut command = Command::new(&self.line[0]);
        command.args(&self.line[1..]).arg(output).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn start(&self) -> Result<Child> {
        Ok(self.command("/dev/null").spawn().map_err(|error| format!("{}: {error}", self.line[0]))?)
    }

    fn cost(&self) -> Result<Cost> {
        let start = Instant::now();
        let usage = self.start()?.wait4()?;
        if !usage.status.success() {
            return Err(format!("{} failed: {}", self.line.join(" "), usage.status).into());
        }
        Ok(Cost { seconds: start.elapsed().as_secs_f64(), mebibytes: usage.rusage.maxrss as f64 / f64::from(1 << 20) })
    }

    /// The time of a successful run, unless that takes longer than `patience`.
    fn time_within(&self, patience: Duration) -> Result<Option<Duration>> {
        let start = Instant::now();
        let mut child = self.start()?;
        while start.elapsed() < patience {
            if let Some(status) = child.try_wait()? {
                return Ok(status.success().then(|| start.elapsed()));
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill()?;
        child.wait()?;
        Ok(None)
    }

    /// The number of results, and of those that all programs report: they differ on the empty set
    /// and on sets of `universal` items.
    fn count_results(&self, universal: &[String]) -> Result<(u64, u64)> {
        let mut child = self.command("/dev/stdout").stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().ok_or("no output")?);
        let (mut line, mut all, mut comparable) = (String::new(), 0, 0);
        while output.read_line(&mut line)? > 0 {
            let mut labels = line.split('(').next().unwrap_or_default().split_whitespace();
            all += 1;
            comparable += u64::from(labels.any(|label| !universal.iter().any(|other| other == label)));
            line.clear();
        }
        child.wait()?;
        Ok((all, comparable))
    }
}

/// The quickest of the named peers, and the number of results, on which it must agree with `ours`.
fn fastest_peer(
    workload: &Workload,
    folder: &Path,
    names: &[String],
    ours: &Program,
) -> Result<Option<(Program, u64)>> {
    let mut best: Option<(Program, Duration)> = None;
    let favourite = workload.favourite.iter().filter(|name| names.contains(name));
    // The likeliest goes first, which cuts the others short, and again later, so that a cold start does not decide.
    for peer in favourite.chain(names).filter_map(|name| workload.peer(folder, name)) {
        if let Some(time) = peer.time_within(best.as_ref().map_or(PATIENCE, |&(_, time)| time))? {
            best = Some((peer, time));
        }
    }
    let Some((peer, _)) = best else { return Ok(None) };
    let universal = workload.universal_labels()?;
    let ((results, ours), (_, theirs)) = (ours.count_results(&universal)?, peer.count_results(&universal)?);
    if ours != theirs {
        return Err(format!("{}: {ours} results, but {} has {theirs}", workload.name(), peer.name).into());
    }
    Ok(Some((peer, results)))
}

/// Runs the programs in turn, so that a change in the machine's speed hits them alike.
fn median_costs(programs: &[&Program], runs: u8) -> Result<Vec<Cost>> {
    let mut costs = vec![Vec::new(); programs.len()];
    for _ in 0..runs {
        for (program, costs) in programs.iter().zip(&mut costs) {
            costs.push(program.cost()?);
        }
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        costs[costs.len() / 2]
    };
    Ok(costs.into_iter().map(median).collect())
}
