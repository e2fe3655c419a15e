//! Frequent itemsets and association rules.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![warn(missing_debug_implementations)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod db;
mod engine;
mod error;
pub mod guide;
#[cfg(feature = "io")]
pub mod io;
mod itemsets;
pub mod metrics;
mod miners;
#[cfg(test)]
mod oracle;
#[cfg(feature = "plot")]
pub mod plot;
mod query;
pub mod recommend;
mod results;
mod rules;
mod simd;

pub use db::{Items, Selection, Summary, TransactionDb, TransactionDbBuilder};
pub use error::{Error, Result};
pub use itemsets::{Itemset, ItemsetBatch, Itemsets, ItemsetsIter};
#[doc(no_inline)]
pub use metrics::{Metric, RuleMetrics};
pub use miners::{Apriori, Auto, Eclat, FpGrowth, FpMax, FrequentItemsetMiner, MiningJob};
pub use query::{CancelToken, Control, Progress, Query, Support, Target};
#[doc(no_inline)]
pub use recommend::Recommender;
pub use results::{StopReason, StreamSummary};
pub use rules::{Rescored, Rule, RuleBatch, RuleQuery, RuleSide, Rules, RulesIter, Side, SubsetCounts};
