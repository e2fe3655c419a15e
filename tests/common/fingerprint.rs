//! Other miners' results on public benchmark files, as fingerprints.

use std::io::BufRead;

use super::data_path;

/// The number of results, the sum of their counts, and a checksum that ignores order.
pub type Fingerprint = [u64; 3];

#[derive(Clone, Debug)]
pub struct Workload {
    pub file: String,
    pub target: String,
    pub min_count: u64,
    pub min_confidence: String,
}

pub fn workloads() -> Vec<(Workload, Fingerprint)> {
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

/// The fingerprint of itemsets or rules in FIMI form.
pub fn fimi_fingerprint(mut output: impl BufRead) -> Fingerprint {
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
        let weight = count.max(antecedent_count);
        let checksum = weight.wrapping_mul(left * left).wrapping_mul(right);
        totals = [totals[0] + 1, totals[1] + count, totals[2].wrapping_add(checksum)];
    }
    totals
}
