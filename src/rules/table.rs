//! Rules as a table.

use std::fmt;

use super::Rules;
use crate::metrics::{Metric, RuleMetrics};
use crate::results::{format_share, write_table};

const SHOWN: [Metric; 3] = [Metric::Support, Metric::Confidence, Metric::Lift];

impl<T: fmt::Display> fmt::Display for Rules<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let metrics: Vec<Metric> = SHOWN.into_iter().chain(self.sorted_by.filter(|by| !SHOWN.contains(by))).collect();
        let rows = self.iter().map(|rule| {
            let start = [rule.antecedent().to_string(), rule.consequent().to_string(), rule.count().to_string()];
            start.into_iter().chain(metrics.iter().map(|&metric| cell(metric, &rule.metrics()))).collect()
        });
        let header =
            ["antecedent", "consequent", "count"].into_iter().chain(metrics.iter().map(|metric| metric.name()));
        write_table(f, header, 2, rows)
    }
}

fn cell(metric: Metric, metrics: &RuleMetrics) -> String {
    match metric.of(metrics) {
        // From the logarithm, since a strong rule's p is below what an `f64` holds.
        p if metric == Metric::FisherP && p < 0.001 => {
            let log = metrics.ln_fisher_p() / std::f64::consts::LN_10;
            let exponent = (log - 0.995_f64.log10()).floor();
            format!("{:.1}e{exponent}", 10_f64.powf(log - exponent))
        }
        value if metric == Metric::Lift => format!("{value:.3}"),
        value => format_share(value),
    }
}
