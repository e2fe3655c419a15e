//! The `mine` example against fingerprints from other miners, on public benchmark files.
#![cfg(feature = "io")]

mod common;

use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use common::fingerprint::{Fingerprint, Workload, fimi_fingerprint, more_workloads, workloads};
use common::{build_example, data_path};

static MINE: LazyLock<PathBuf> = LazyLock::new(|| build_example("mine"));

fn fingerprint(workload: &Workload, algorithm: &str, threads: usize) -> Fingerprint {
    let Workload { file, target, min_count, min_confidence, max_len } = workload;
    let flags = format!(
        "--target {target} --algorithm {algorithm} --min-count {min_count} --min-confidence {min_confidence} \
         --max-len {max_len} --max-consequent-len 1 --threads {threads} --output-format fimi"
    );
    let mut command = Command::new(&*MINE);
    let mut child =
        command.arg(data_path("data/fimi").join(file)).args(flags.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    let output = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
    let totals = fimi_fingerprint(output);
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
#[ignore = "needs the public data sets in ARULES_DATA, and Python for its generated ones"]
fn other_shapes_on_one_thread_and_two() {
    let generated = tempfile::tempdir().unwrap();
    assert!(
        Command::new("python3").arg(data_path("tools/shapes.py")).arg(generated.path()).status().unwrap().success()
    );
    for (mut workload, expected) in more_workloads() {
        let path = generated.path().join(&workload.file);
        if path.exists() {
            workload.file = path.display().to_string();
        }
        assert_eq!([1, 2].map(|threads| fingerprint(&workload, "auto", threads)), [expected; 2], "{workload:?}");
    }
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
