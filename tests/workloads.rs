//! The `mine` example against fingerprints from other miners, on public benchmark files.
#![cfg(feature = "io")]

mod common;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use common::{build_example, data_path};

static MINE: LazyLock<PathBuf> = LazyLock::new(|| build_example("mine"));

/// The number of results, the sum of their counts, and a checksum that ignores order.
type Fingerprint = [u64; 3];

#[derive(Clone, Debug)]
struct Workload {
    file: String,
    target: String,
    min_count: u64,
    min_confidence: String,
}

fn workloads() -> Vec<(Workload, Fingerprint)> {
    let table = std::fs::read_to_string(data_path("expected/workloads.tsv")).unwrap();
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        let min_confidence = if cells[3].is_empty() { "0" } else { cells[3] }.to_owned();
        let workload = Workload {
            file: cells[0].into(),
            target: cells[1].into(),
            min_count: cells[2].parse().unwrap(),
            min_confidence,
        };
        (workload, [4, 5, 6].map(|column| cells[column].parse().unwrap()))
    };
    let rows: Vec<_> = table.lines().skip(1).map(row).collect();
    assert_eq!(rows.len(), 26);
    rows
}

fn fingerprint(workload: &Workload, algorithm: &str, threads: usize) -> Fingerprint {
    let Workload { file, target, min_count, min_confidence } = workload;
    let flags = format!(
        "--target {target} --algorithm {algorithm} --min-count {min_count} --min-confidence {min_confidence} \
         --max-consequent-len 1 --threads {threads} --output-format fimi"
    );
    let mut command = Command::new(&*MINE);
    let mut child = command
        .arg(data_path(&format!("data/fimi/{file}")))
        .args(flags.split(' '))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
    let (mut line, mut totals) = (Vec::new(), [0_u64; 3]);
    while output.read_until(b'\n', &mut line).unwrap() > 0 {
        // One plus the sum of each side's items, then the count, then the antecedent's count.
        let (mut fields, mut field, mut number) = ([1_u64, 1, 0, 0], 0, 0);
        for byte in line.drain(..) {
            match byte {
                b'0'..=b'9' => number = number * 10 + u64::from(byte - b'0'),
                b' ' | b')' => {
                    fields[field] += std::mem::take(&mut number);
                    field += usize::from(field == 2);
                }
                b'>' => field = 1,
                b'(' => field = 2,
                _ => assert!(matches!(byte, b'=' | b'\n')),
            }
        }
        let [left, right, count, antecedent_count] = fields;
        let weight = if target == "rules" { antecedent_count } else { count };
        let checksum = weight.wrapping_mul(left * left).wrapping_mul(right);
        totals = [totals[0] + 1, totals[1] + count, totals[2].wrapping_add(checksum)];
    }
    assert!(child.wait().unwrap().success());
    totals
}

fn check(algorithm: &str, threads: usize, targets: &[&str]) {
    for (workload, expected) in workloads().iter().filter(|(workload, _)| targets.contains(&workload.target.as_str())) {
        assert_eq!(fingerprint(workload, algorithm, threads), *expected, "{workload:?}");
    }
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn auto_on_one_thread() {
    check("auto", 1, &["all", "closed", "maximal", "rules"]);
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn auto_on_two_threads() {
    check("auto", 2, &["all", "closed", "maximal", "rules"]);
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn eclat() {
    check("eclat", 2, &["all", "closed", "maximal"]);
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn fp_growth() {
    check("fp-growth", 2, &["all", "closed", "maximal"]);
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn fp_max() {
    check("fp-max", 2, &["maximal"]);
}

/// Apriori keeps all frequent sets, so it runs at supports where those are at most a few million.
#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn apriori_at_higher_supports() {
    for (workload, _) in workloads() {
        let floor = match workload.file.as_str() {
            "chess.dat" => 1598,
            "mushroom.dat" => 813,
            "connect.dat" => 54046,
            "accidents_10k.dat" => 2000,
            "T40I10D100K_10k.dat" => 100,
            "BMS-WebView-1.dat" => 36,
            _ => 9,
        };
        let workload = Workload { min_count: workload.min_count.max(floor), ..workload };
        let expected = fingerprint(&workload, "auto", 1);
        assert!(expected[0] > 0);
        assert_eq!(fingerprint(&workload, "apriori", 2), expected, "{workload:?}");
    }
}
