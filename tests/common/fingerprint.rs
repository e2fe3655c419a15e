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
    pub max_len: String,
}

pub fn workloads() -> Vec<(Workload, Fingerprint)> {
    let rows = read("workloads", "min_confidence");
    assert_eq!(rows.len(), 26);
    rows
}

/// Short sets, long baskets, millions of baskets, and few rows of very many items.
pub fn more_workloads() -> Vec<(Workload, Fingerprint)> {
    read("more_workloads", "max_len")
}

fn read(name: &str, fourth_column: &str) -> Vec<(Workload, Fingerprint)> {
    let table = std::fs::read_to_string(data_path(&format!("expected/{name}.tsv"))).unwrap();
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        let or = |column, default| if column == fourth_column && !cells[3].is_empty() { cells[3] } else { default };
        let workload = Workload {
            file: cells[0].into(),
            target: cells[1].into(),
            min_count: cells[2].parse().unwrap(),
            min_confidence: or("min_confidence", "0").into(),
            max_len: or("max_len", "1000000").into(),
        };
        (workload, [4, 5, 6].map(|column| cells[column].parse().unwrap()))
    };
    table.lines().skip(1).map(row).collect()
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
