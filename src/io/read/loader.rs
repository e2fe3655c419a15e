//! The back end of every reader: labels and rows in, a database and a report out.

use super::{Loaded, ReadReport, Reader, label};
use crate::db::Drain;
use crate::{Result, TransactionDbBuilder};

pub(super) struct Loader<'a> {
    pub(super) options: &'a Reader,
    pub(super) builder: TransactionDbBuilder<String>,
    pub(super) report: ReadReport,
    /// Where the baskets go if they are not to be kept.
    drain: Option<Drain<'a>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(options: &'a Reader, drain: Option<Drain<'a>>) -> Self {
        Self { options, drain, builder: TransactionDbBuilder::new(), report: ReadReport::default() }
    }

    /// The id of a label; `None` for one that means "absent".
    #[inline(always)]
    pub(super) fn item(&mut self, text: &str, line: u64) -> Result<Option<u32>> {
        match self.builder.id(text) {
            None => self.new_item(text, line),
            known => Ok(known),
        }
    }

    #[inline(never)]
    fn new_item(&mut self, text: &str, line: u64) -> Result<Option<u32>> {
        let label = label::checked(text, line)?;
        if self.options.means_absent(&label) { Ok(None) } else { self.builder.intern_borrowed(&*label).map(Some) }
    }

    /// Counts a row, and tells whether it is to become a basket.
    #[inline(always)]
    pub(super) fn admit_row(&mut self, is_blank: bool) -> bool {
        let is_dropped = is_blank && !self.options.keep_blank_rows;
        self.report.rows += 1;
        self.report.blank_rows += u64::from(is_dropped);
        !is_dropped
    }

    #[inline(always)]
    pub(super) fn add_basket(&mut self, items: &[u32], multiplicity: u64) -> Result<()> {
        self.report.repeats += self.builder.add_ids(items, multiplicity)? as u64;
        if let Some(drain) = &mut self.drain
            && self.builder.baskets.drain_batch(drain)?
        {
            self.builder.ids.clear();
        }
        Ok(())
    }

    /// Adds the basket for a blank row that is kept, before the columns are known.
    pub(super) fn add_blank_basket(&mut self) -> Result<()> {
        if !self.options.id_columns.is_empty() {
            self.builder.ids.push(self.options.id_columns.iter().map(|_| ""));
        }
        self.add_basket(&[], 1)
    }

    pub(super) fn finish(self) -> Loaded {
        Loaded { db: self.builder.build(), report: self.report }
    }
}
