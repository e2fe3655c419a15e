//! Heap use, counted by the allocator; `docs/performance.md` has the current figures.
//!
//! ```text
//! cargo bench --bench memory [-- PART]
//! ```

mod common;

use allocation_counter::measure;
use arules::TransactionDb;
use common::{dense, query, run_parts, sparse};

const MIB: f64 = (1 << 20) as f64;

fn main() {
    run_parts(&[("result size", result_size), ("known labels", known_labels), ("scale", scale)]);
}

/// A collected result against 4 bytes an item plus 16 a set.
fn result_size() {
    let db = dense(10_000, 30).db();
    let mut kept = None;
    let heap = measure(|| kept = db.mine(query(0.1)).ok());
    let itemsets = kept.unwrap();
    let allowance = itemsets.iter().map(|set| 4 * set.len() + 16).sum::<usize>() as f64;
    let (size, peak) = (heap.bytes_current as f64, heap.bytes_max as f64);
    println!(
        "{} sets in {:.0} MiB: {:.2} of the allowance, {:.2} at the peak",
        itemsets.len(),
        size / MIB,
        size / allowance,
        peak / allowance
    );
}

fn known_labels() {
    let mut builder = TransactionDb::<String>::builder();
    let heap = measure(|| (0..1_000_000).for_each(|_| builder.add_borrowed(["tea", "jam", "egg"], 1).unwrap()));
    println!("{} allocations for 3,000,000 borrowed labels, 3 of them new", heap.count_total);
}

fn scale() {
    let data = sparse(10_000_000, 100_000, 10.0);
    let heap = measure(|| drop(data.db().mine(query(0.0001)).unwrap()));
    println!("{} entries loaded and mined in {:.0} MiB", data.entries(), heap.bytes_max as f64 / MIB);
}
