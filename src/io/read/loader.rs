//! The back end of every reader: labels and rows in, a database and a report out.

use super::text::MAX_LABEL;
use crate::io::FileErrorKind;
use crate::{Result, TransactionDb, TransactionDbBuilder};

/// A database as it was read, with the report on the reading.
#[derive(Clone, Debug)]
pub struct Loaded {
    db: TransactionDb<String>,
    report: ReadReport,
}

impl Loaded {
    /// The database.
    pub fn db(&self) -> &TransactionDb<String> {
        &self.db
    }

    /// Keeps only the database.
    pub fn into_db(self) -> TransactionDb<String> {
        self.db
    }

    /// What was read, and what was dropped.
    pub fn report(&self) -> &ReadReport {
        &self.report
    }
}

/// What a [`Reader`](super::Reader) read, and what it dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadReport {
    rows: u64,
    blank_rows: u64,
    repeats: u64,
}

impl ReadReport {
    /// The rows of data, blank ones included.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The rows that were skipped because they are blank.
    pub fn blank_rows(&self) -> u64 {
        self.blank_rows
    }

    /// The items that were dropped because their basket already had them.
    pub fn repeats(&self) -> u64 {
        self.repeats
    }
}

pub(super) struct Loader {
    builder: TransactionDbBuilder<String>,
    report: ReadReport,
    keep_blank_rows: bool,
}

impl Loader {
    pub(super) fn new(keep_blank_rows: bool) -> Self {
        Self { builder: TransactionDbBuilder::new(), report: ReadReport::default(), keep_blank_rows }
    }

    #[inline]
    pub(super) fn intern(&mut self, label: &str, line: u64) -> Result<u32> {
        if label.len() > MAX_LABEL {
            return Err(FileErrorKind::TooLong { what: "label", limit: MAX_LABEL }.at(line));
        }
        self.builder.intern_borrowed(label)
    }

    /// Adds a row that is blank if it has no items.
    #[inline]
    pub(super) fn add_row(&mut self, ids: &[u32]) -> Result<()> {
        self.report.rows += 1;
        if ids.is_empty() && !self.keep_blank_rows {
            self.report.blank_rows += 1;
        } else {
            self.report.repeats += self.builder.add_ids(ids, 1)? as u64;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Loaded {
        Loaded { db: self.builder.build(), report: self.report }
    }
}
