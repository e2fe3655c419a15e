//! Writing results.

mod destination;
mod fimi_rules;
mod fimi_sets;
mod fimi_text;
mod lines;

use std::fmt::Display;

use crate::miners::Plan;
use crate::query::Monitor;
use crate::results::Gate;
use crate::rules::RuleSource;
use crate::{FrequentItemsetMiner, Query, Result, RuleQuery, StreamSummary, TransactionDb};
pub use destination::Destination;
use fimi_rules::FimiRules;
use fimi_sets::FimiSets;
use fimi_text::LabelTexts;
use lines::LineGate;

/// Writes results to a file or stream.
///
/// ```
/// use arules::io::Writer;
/// use arules::{Auto, RuleQuery, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea", "jam"], vec!["tea"], vec![]]);
/// let mut text = Vec::new();
/// Writer::fimi().stream_itemsets(&mut text, &Auto::new(), &db, Support::Count(3))?;
/// assert_eq!(text, b"tea (3)\n");
///
/// let mut text = Vec::new();
/// let itemsets = db.mine(Support::Count(2))?;
/// Writer::fimi().stream_rules(&mut text, &itemsets, RuleQuery::new().min_confidence(1.0))?;
/// assert_eq!(text, b"jam => tea (2 2)\n");
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Writer {}

impl Writer {
    /// For the FIMI format: `a b c (count)` for an itemset, and `a b => c (count antecedent_count)`
    /// for a rule. It cannot hold a label that is empty, holds a blank, or is `=>`.
    pub fn fimi() -> Self {
        Self {}
    }

    /// Mines and writes the itemsets as they are found, without keeping them. The order of the
    /// lines, and of the items in a line, is unspecified.
    ///
    /// # Errors
    ///
    /// For an invalid query, a label that the format cannot hold, and a failed write. As in any
    /// [stream](FrequentItemsetMiner::stream), an early stop is not an error and keeps its output.
    pub fn stream_itemsets<'a, T: Display>(
        &self,
        to: impl Into<Destination<'a>>,
        miner: &dyn FrequentItemsetMiner,
        db: &TransactionDb<T>,
        query: impl Into<Query>,
    ) -> Result<StreamSummary> {
        let query = query.into();
        let plan = Plan::new(miner, db, &query)?;
        let baskets = db.whole_baskets()?;
        let labels = &LabelTexts::new(db.labels(), &db.frequent_items(plan.goal.min_count)?)?;
        let (simd, lengths, basket_count) = (plan.monitor.tuning().simd, plan.goal.lengths, baskets.total_weight());
        stream(to.into(), &plan.monitor, |gate| {
            plan.run(&FimiSets { gate, simd, labels, lengths, basket_count }).map(drop)
        })
    }

    /// Writes the rules of `&itemsets` or of `(&db, support)` as they are found, without keeping
    /// them, in no particular order.
    ///
    /// # Errors
    ///
    /// As for [`Itemsets::stream_rules`](crate::Itemsets::stream_rules), and for a label that the format cannot hold or a failed write.
    pub fn stream_rules<'a, 's, T: Display + 's>(
        &self,
        to: impl Into<Destination<'a>>,
        source: impl Into<RuleSource<'s, T>>,
        query: impl Into<RuleQuery>,
    ) -> Result<StreamSummary> {
        let query = query.into();
        let monitor = Monitor::start(&query.control)?;
        let source = source.into();
        let labels = &LabelTexts::new(source.origin().labels(), &source.possible_items()?)?;
        let (simd, basket_count) = (monitor.tuning().simd, source.origin().basket_count);
        stream(to.into(), &monitor, |gate| {
            source.send(&query, &monitor, &FimiRules { gate, simd, labels, basket_count })
        })
    }
}

/// Lets `produce` write lines from any thread, and tells how that ended.
fn stream(
    to: Destination<'_>,
    monitor: &Monitor<'_>,
    produce: impl FnOnce(&dyn LineGate) -> Result<()>,
) -> Result<StreamSummary> {
    to.write(|destination| {
        let gate = Gate::new(monitor, destination);
        let produced = produce(&gate);
        gate.close(produced)
    })
}
