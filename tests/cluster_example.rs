//! The `cluster` example, as processes on loopback.
#![cfg(all(feature = "io", unix))]

mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use common::fingerprint::{Workload, fimi_fingerprint, workloads};
use common::{build_example, data_path, sorted};
use tempfile::TempDir;

static CLUSTER: LazyLock<PathBuf> = LazyLock::new(|| build_example("cluster"));

/// A folder with an input and a list of free ports, and one below it for the outputs.
struct Site {
    folder: TempDir,
    processes: usize,
}

impl Site {
    fn new(input: impl AsRef<[u8]>, processes: usize) -> Self {
        LazyLock::force(&CLUSTER);
        let site = Self { folder: tempfile::tempdir().unwrap(), processes };
        let listeners: Vec<_> = (0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let hosts: String =
            listeners.iter().map(|listener| format!("{}\r\n", listener.local_addr().unwrap())).collect();
        fs::write(site.path("hosts"), hosts).unwrap();
        fs::write(site.path("in.dat"), input).unwrap();
        fs::create_dir(site.path("out")).unwrap();
        site
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn start(&self, process: usize, flags: &str) -> Child {
        let flags = format!("in.dat --hosts hosts --processes {} --process {process} {flags}", self.processes);
        let mut command = Command::new(&*CLUSTER);
        command
            .current_dir(&self.folder)
            .args(flags.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// All outputs together.
    fn run(&self, min_count: u64) -> String {
        let start = |process| self.start(process, &format!("--min-count {min_count} --output out/{process}"));
        for child in Vec::from_iter((0..self.processes).map(start)) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        (0..self.processes).map(|process| fs::read_to_string(self.path(format!("out/{process}"))).unwrap()).collect()
    }

    /// Each process must fail and leave nothing behind, and one must give the `cause`.
    #[track_caller]
    fn assert_failure(&self, children: Vec<Child>, cause: &str) {
        let outputs: Vec<_> = children.into_iter().map(|child| child.wait_with_output().unwrap()).collect();
        assert!(outputs.iter().all(|output| output.status.code() == Some(1)), "{outputs:?}");
        assert!(outputs.iter().any(|output| String::from_utf8_lossy(&output.stderr).contains(cause)), "{outputs:?}");
        assert_eq!(fs::read_dir(self.path("out")).unwrap().count(), 0);
    }
}

#[test]
fn every_line_is_read_once_however_the_file_divides() {
    for processes in [1, 2, 5] {
        let output = Site::new("\u{feff}a b\r\nb a a-very-long-label-that-spans-a-share\n\nb", processes).run(2);
        let sets = output.lines().map(|line| sorted(line.split(' ')).concat());
        assert_eq!(sorted(sets), ["(2)a", "(2)ab", "(3)b"]);
    }
}

#[test]
fn when_a_process_is_killed_the_others_fail_and_leave_no_output() {
    let site = Site::new("a b c d e f g h i j k l m n o p q r\n".repeat(9), 3);
    fs::write(site.path("out/0"), "an earlier result (1)\n").unwrap();
    let survivors = [0, 2].map(|process| site.start(process, &format!("--min-count 1 --output out/{process}")));
    // Its output is far larger than the pipe, so it is still writing when it is killed.
    let mut victim = site.start(1, "--min-count 1 --output /dev/stdout");
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("(9)")));
    victim.kill().unwrap();
    victim.wait().unwrap();
    site.assert_failure(survivors.into(), "a process has failed");
}

#[test]
fn a_process_that_never_starts_is_an_error() {
    let site = Site::new("a b\n", 2);
    site.assert_failure(vec![site.start(0, "--min-count 1 --output out/0 --connect-timeout 1")], "--connect-timeout");
}

#[test]
fn mistakes_in_the_flags_or_the_file_are_errors() {
    for (input, second_flags, cause) in [
        (&b"a b\n"[..], "--min-count 2 --output out/1", "differ in --min-count"),
        (b"a b\n", "--min-count 1 --output out/0", "the same --output"),
        (b"a b\na b\na b\ncaf\xE9\n", "--min-count 1 --output out/1", "not valid UTF-8"),
        (b"1 2\n1 2\n1 2\n1 2\n@ITEM=1=tea\n", "--min-count 1 --output out/1", "plain FIMI"),
    ] {
        let site = Site::new(input, 2);
        site.assert_failure(vec![site.start(0, "--min-count 1 --output out/0"), site.start(1, second_flags)], cause);
    }
    let site = Site::new("a b\n", 1);
    site.assert_failure(vec![site.start(0, "--min-count 1 --output ./in.dat")], "is the input");
    assert!(site.path("in.dat").exists());
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn two_and_three_processes_reproduce_the_fingerprints() {
    for (file, min_count) in [("retail.dat", 9), ("T10I4D100K.dat", 100)] {
        let wanted =
            |workload: &Workload| workload.file == file && workload.target == "all" && workload.min_count == min_count;
        let (_, expected) = workloads().into_iter().find(|(workload, _)| wanted(workload)).unwrap();
        for processes in [2, 3] {
            let site = Site::new(fs::read(data_path(&format!("data/fimi/{file}"))).unwrap(), processes);
            assert_eq!(fimi_fingerprint(site.run(min_count).as_bytes()), expected, "{file}, {processes} processes");
        }
    }
}
