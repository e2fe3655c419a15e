//! Fisher's exact test, in logarithms.

use std::f64::consts::TAU;

use super::RuleMetrics;

/// Larger factorials are worked out when they are needed.
const MOST_TABLED: u32 = 1 << 17;

/// Bounds on a table's *surprise*, its −ln p, from a few lookups.
pub(crate) struct LnFactorials {
    table: Vec<f64>,
    /// Far more than the rounding in a sum of nine of them.
    tolerance: f64,
}

impl LnFactorials {
    /// For tables of up to this many baskets.
    pub(crate) fn new(baskets: u32) -> Self {
        let sums = (1..=baskets.min(MOST_TABLED)).scan(0.0, |sum, factor| {
            *sum += f64::from(factor).ln();
            Some(*sum)
        });
        Self { table: [0.0].into_iter().chain(sums).collect(), tolerance: 1e-3 + 1e-12 * f64::from(baskets) }
    }

    #[inline(always)]
    fn get(&self, n: u32) -> f64 {
        self.table.get(n as usize).copied().unwrap_or_else(|| untabled(n))
    }

    /// At least the surprise of any table with these cells on its diagonal, or smaller ones.
    #[inline(always)]
    pub(crate) fn most_surprise(&self, both: u32, neither: u32) -> f64 {
        self.get(both.saturating_add(neither)) - self.get(both) - self.get(neither) + self.tolerance
    }

    /// The fewest right predictions that a part of these `right` and `wrong` ones needs for this `surprise`, even with
    /// none wrong. It is more than `right` if no part will do.
    #[inline(always)]
    pub(crate) fn least_part(&self, right: u32, wrong: u32, surprise: f64) -> u64 {
        let wanted = self.get(right + wrong) - self.get(right) + self.tolerance - surprise;
        // The right predictions that the part may leave out.
        let (mut affordable, mut too_many) = (0, u64::from(right) + 1);
        while affordable < too_many {
            let left = ((affordable + too_many) / 2) as u32;
            let is_affordable = self.get(left + wrong) - self.get(left) <= wanted;
            (affordable, too_many) = std::hint::select_unpredictable(
                is_affordable,
                (u64::from(left) + 1, too_many),
                (affordable, left.into()),
            );
        }
        u64::from(right) + 1 - affordable
    }

    /// The tail is at least the table's own chance. If the sides attract, no other table in it is likelier.
    #[inline(always)]
    pub(crate) fn surprise_range(&self, metrics: &RuleMetrics) -> [f64; 2] {
        let &RuleMetrics { count, antecedent_count, consequent_count, basket_count } = metrics;
        let (left, right) = (antecedent_count - count, consequent_count - count);
        let (neither, other_tables) = (basket_count - antecedent_count - right, left.min(right));
        let sums =
            [antecedent_count, basket_count - antecedent_count, consequent_count, basket_count - consequent_count];
        let own = self.get(basket_count) + (self.get(count) + self.get(left)) + (self.get(right) + self.get(neither))
            - ((self.get(sums[0]) + self.get(sums[1])) + (self.get(sums[2]) + self.get(sums[3])));
        let tail = f64::from(u32::BITS - other_tables.leading_zeros()) * std::f64::consts::LN_2;
        [if metrics.attracts() { own - tail - self.tolerance } else { 0.0 }, own + self.tolerance]
    }
}

#[inline(never)]
fn untabled(n: u32) -> f64 {
    let x = f64::from(n);
    (x + 0.5) * x.ln() - x + TAU.ln() / 2.0 + stirling_error(n.into())
}

/// The logarithm of the chance, with the table's sums fixed, of a first cell at least this large.
pub(super) fn ln_upper_tail(table: [[u64; 2]; 2]) -> f64 {
    // Either diagonal may be turned round. One order for each makes a rule and its mirror tie exactly.
    let [[both, left], [right, neither]] = table;
    let table @ [[both, left], [right, neither]] =
        [[both.min(neither), left.min(right)], [left.max(right), both.max(neither)]];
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
