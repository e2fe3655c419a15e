//! The crate's error type.

#[cfg(feature = "io")]
pub(crate) mod file;

use std::fmt;

/// A `Result` whose error defaults to this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and, where there is one, the way out.
///
/// ```
/// use arules::{Error, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter([["tea", "jam"]]);
/// let error = db.mine(Support::Fraction(5.0)).unwrap_err();
/// assert!(matches!(error, Error::InvalidParameter { .. }));
/// assert_eq!(error.to_string(), "min_support is 5, but must be in (0, 1]");
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("{parameter} is {value}, but must be {range}")]
    #[non_exhaustive]
    InvalidParameter {
        /// The parameter as the message names it. The wording may change.
        parameter: &'static str,
        /// The value that was given, as text.
        value: String,
        /// The values that it may take, as text.
        range: String,
    },

    /// A number is too large for the crate's counters.
    #[error("overflow: more than {limit} {what}")]
    #[non_exhaustive]
    Overflow {
        /// What was being counted.
        what: &'static str,
        /// The most there may be.
        limit: u64,
    },

    /// The result does not fit the [memory budget](crate::Control::memory_budget), or the
    /// allocator refused it.
    #[error(
        "the result does not fit in memory (budget: {budget} bytes); raise the support, bound the \
         length, ask for closed or maximal sets or the top k, stream the results, or raise the budget"
    )]
    #[non_exhaustive]
    MemoryBudget {
        /// The budget in bytes.
        budget: u64,
    },

    /// There are more results than the [result limit](crate::Control::max_results).
    #[error("there are more than {limit} results, the limit set by max_results")]
    #[non_exhaustive]
    ResultLimit {
        /// The limit.
        limit: u64,
    },

    /// The work was stopped through a [`CancelToken`](crate::CancelToken).
    #[error("the work was cancelled")]
    Cancelled,

    /// The [deadline](crate::Control::deadline) passed before the work was done.
    #[error("the deadline passed before the work was done")]
    DeadlineExceeded,

    /// Rules were asked of itemsets that lack the counts of their subsets.
    #[error(
        "these itemsets lack the counts of their subsets, which rules need; call `rules_with_db` \
         (or `with_subsets`) with the database to recount them"
    )]
    IncompleteItemsets,

    /// The database or itemsets given for counts are not those that a result was mined from.
    #[error("the result was not mined from this data: their labels or counts differ")]
    DatabaseMismatch,

    /// A constraint names a label that the database does not have.
    #[error("the database has no item {label}")]
    #[non_exhaustive]
    UnknownLabel {
        /// The label, as `Debug` prints it.
        label: String,
    },

    /// A constraint's [`Selection`](crate::Selection) was made from an unrelated database.
    #[error("a selection of items belongs to another database; select them from this one")]
    ForeignSelection,

    /// Parts of [sharded mining](crate::shard) do not belong together, or some are missing.
    #[error("the shards do not add up: {flaw}")]
    #[non_exhaustive]
    ShardMismatch {
        /// What is wrong.
        flaw: &'static str,
    },

    /// Reading or writing a file failed.
    #[cfg(feature = "io")]
    #[error(transparent)]
    File(#[from] file::FileError),
}

/// Prints the message, since that is what `unwrap` and a `main` that returns an error show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn invalid(parameter: &'static str, value: impl ToString, range: impl ToString) -> Self {
        Self::InvalidParameter { parameter, value: value.to_string(), range: range.to_string() }
    }
}
