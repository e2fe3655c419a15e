//! Fisher's exact test, in logarithms.

use std::f64::consts::TAU;

/// The logarithm of the chance, with the table's sums fixed, of a first cell at least this large.
pub(super) fn ln_upper_tail(table: [[u64; 2]; 2]) -> f64 {
    let [[both, left], [right, neither]] = table;
    if both == 0 || neither == 0 {
        return 0.0;
    }
    // The sum converges quickly only away from the mean, so below it the other tail is summed.
    if both * neither <= left * right {
        return (-ln_tail_beyond_mean([[left + 1, both - 1], [neither - 1, right + 1]]).exp()).ln_1p();
    }
    ln_tail_beyond_mean(table).min(0.0)
}

fn ln_tail_beyond_mean(table: [[u64; 2]; 2]) -> f64 {
    let [[mut both, mut left], [mut right, mut neither]] = table.map(|row| row.map(|cell| cell as f64));
    // Each further table's chance, relative to this one's.
    let (mut term, mut sum) = (1.0, 1.0);
    while term > sum * f64::EPSILON / 1024.0 {
        (both, neither) = (both + 1.0, neither + 1.0);
        term *= left * right / (both * neither);
        (left, right) = (left - 1.0, right - 1.0);
        sum += term;
    }
    ln_chance(table) + sum.ln()
}

/// The logarithm of one table's hypergeometric probability. No row or column may be empty.
///
/// Nine log-factorials would be huge and nearly cancel, losing ten digits at a billion baskets. With
/// Stirling's formula for each, the huge parts combine into one small term for each cell.
fn ln_chance(table: [[u64; 2]; 2]) -> f64 {
    let rows = table.map(|row| row[0] + row[1]);
    let columns = [0, 1].map(|column| table[0][column] + table[1][column]);
    let total = rows[0] + rows[1];
    let (mut ln, mut roots) = (-stirling_error(total), 1.0 / (TAU * total as f64));
    for sum in rows.into_iter().chain(columns) {
        ln += stirling_error(sum);
        roots *= TAU * sum as f64;
    }
    for (row, column) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let cell = table[row][column];
        if cell > 0 {
            let (observed, expected) = (cell.saturating_mul(total), rows[row].saturating_mul(columns[column]));
            let excess = observed.abs_diff(expected) as f64 * if observed < expected { -1.0 } else { 1.0 };
            ln -= cell as f64 * (excess / expected as f64).ln_1p() + stirling_error(cell);
            roots /= TAU * cell as f64;
        }
    }
    ln + roots.ln() / 2.0
}

/// `ln n!` less Stirling's approximation of it, for `n` of at least 1.
fn stirling_error(n: u64) -> f64 {
    let x = n as f64;
    if n <= 15 {
        let factorial_over_power: f64 = (1..=n).map(|factor| factor as f64 / x).product();
        return (factorial_over_power / (TAU * x).sqrt()).ln() + x;
    }
    let series = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
    let inverse_square = 1.0 / (x * x);
    series.into_iter().fold(0.0, |sum, coefficient| sum * inverse_square + coefficient) / x
}
