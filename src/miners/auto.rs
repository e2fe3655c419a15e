//! The automatic choice of a miner.

use super::Eclat;
use super::{FrequentItemsetMiner, MiningJob};
use crate::Result;
use crate::{Itemsets, Query, TransactionDb};

/// Picks a miner to suit the data. [`TransactionDb::mine`] uses it, and
/// [`Itemsets::algorithm`] tells what it chose.
///
/// ```
/// use arules::{Auto, FrequentItemsetMiner, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter(["abc", "abc", "ad"].map(str::chars));
/// assert_eq!(Auto::new().mine(&db, Support::Count(2))?.algorithm(), "eclat");
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Auto {}

impl Auto {
    /// Creates the miner.
    pub const fn new() -> Self {
        Self {}
    }
}

impl FrequentItemsetMiner for Auto {
    fn name(&self) -> &'static str {
        "auto"
    }

    fn search(&self, job: &mut MiningJob<'_>) -> Result<()> {
        let miner = Eclat::new();
        job.algorithm = miner.name();
        miner.search(job)
    }
}

impl<T> TransactionDb<T> {
    /// Collects frequent itemsets with the [automatic miner](Auto).
    ///
    /// ```
    /// use arules::{Support, TransactionDb};
    ///
    /// let db = TransactionDb::from_iter([vec!["tea", "jam"], vec!["tea", "jam"], vec!["egg"]]);
    /// assert_eq!(db.mine(Support::Fraction(0.5))?.count(["tea", "jam"]), Some(2));
    /// # Ok::<(), arules::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`FrequentItemsetMiner::mine`].
    pub fn mine(&self, query: impl Into<Query>) -> Result<Itemsets<T>> {
        Auto::new().mine(self, query)
    }
}
