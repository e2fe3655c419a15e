//! What all delimited layouts share: the separator, the rows above the header, and the columns.

use super::guards;
use super::records::{Record, Records, SampleRow};
use super::separator;
use crate::Result;
use crate::error::file::suspicious;
use crate::io::FileErrorKind;
use crate::io::read::label::canonical;
use crate::io::read::loader::Loader;
use crate::io::read::text::{Text, split_lines};
use crate::io::read::{Column, Layout, Reader};

/// A delimited file, opened at its first row of data.
pub(super) struct Sheet<'a> {
    pub(super) records: Records<'a>,
    pub(super) columns: Columns,
    /// The first rows of data that are not blank.
    pub(super) sample: Vec<SampleRow>,
}

pub(super) struct Columns {
    /// Empty without a header. Trailing columns with no name are left out.
    pub(super) names: Vec<String>,
    /// The header's, or without one the widest sampled row's.
    pub(super) width: usize,
    /// The line of the header, or of the first row.
    pub(super) line: u64,
    pub(super) ids: Vec<usize>,
    skipped: Vec<usize>,
    as_is: bool,
}

impl<'a> Sheet<'a> {
    /// Gives nothing for a file with no cells at all.
    pub(super) fn open(mut text: Text<'a>, loader: &mut Loader<'_>) -> Result<Option<Self>> {
        let options = loader.options;
        let separator = find_separator(&mut text, options)?;
        let mut records = Records::new(text, separator);
        let has_header = options.has_header();
        let mut sample = records.sample()?;
        // However many blank rows come first, the sample must reach the real ones.
        while !sample.is_empty() && sample.iter().all(|row| row.cells.is_empty()) {
            for _ in &sample {
                records.next()?;
                if has_header {
                    loader.report.preamble_rows += 1;
                } else if loader.admit_row(true) {
                    loader.add_blank_basket()?;
                }
            }
            sample = records.sample()?;
        }
        if sample.is_empty() {
            return Ok(None);
        }

        let mut header = None;
        if has_header {
            let index = header_index(&sample, options);
            loader.report.preamble_rows += index as u64;
            (0..=index).try_for_each(|_| records.next().map(drop))?;
            header = sample.drain(..=index).next_back();
        } else {
            guards::check_first_row(&sample, options)?;
        }
        sample.retain(|row| !row.cells.is_empty());
        let widest = sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let (line, names) = header.map_or_else(|| (sample[0].line, Vec::new()), |row| (row.line, row.cells));
        let width = if has_header && options.layout != Layout::Baskets { names.len() } else { names.len().max(widest) };
        let mut columns = Columns { names, width, line, ids: Vec::new(), skipped: Vec::new(), as_is: options.as_is };
        columns.ids = options.id_columns.iter().map(|column| columns.find(column)).collect::<Result<_>>()?;
        columns.skipped = options.skipped_columns.iter().map(|column| columns.find(column)).collect::<Result<_>>()?;
        Ok(Some(Self { records, columns, sample }))
    }
}

fn find_separator(text: &mut Text<'_>, options: &Reader) -> Result<u8> {
    let line = text.line;
    let head = text.head()?;
    let first = split_lines(head).next().unwrap_or_default().trim_end_matches(['\r', '\n']);
    if first.starts_with("```") && !options.as_is {
        return Err(suspicious("the file starts with a Markdown code fence", "remove the fences", line));
    }
    // Excel's way of naming the separator.
    if let [b's', b'e', b'p', b'=', named] = *first.trim_matches('"').as_bytes() {
        text.next_line()?;
        return Ok(options.separator.map_or(named, |separator| separator as u8));
    }
    if let Some(separator) = options.separator {
        return Ok(separator as u8);
    }
    let reserved = options.list_separator.map(|separator| separator as u8);
    let chosen = separator::choose(
        &separator::tally_rows(head),
        options.layout != Layout::Baskets || options.has_header(),
        reserved,
    );
    Ok(chosen.map_err(|kind| kind.at(line))?.unwrap_or(b','))
}

/// The header is the first row with all the named columns, or else the first that is no title.
fn header_index(sample: &[SampleRow], options: &Reader) -> usize {
    let named: Vec<&Column> = options.named_columns().collect();
    let has_all = |row: &SampleRow| named.iter().all(|column| column.find(&row.cells, row.cells.len()).is_ok());
    if let Some(index) = sample.iter().position(has_all).filter(|_| !named.is_empty()) {
        return index;
    }
    let first = sample.iter().position(|row| !row.cells.is_empty()).unwrap_or(0);
    let is_preamble = |index: usize| {
        sample[index].cells.is_empty() || !options.as_is && guards::is_title(&sample[index..], options.layout)
    };
    (first..sample.len()).find(|&index| !is_preamble(index)).unwrap_or(first)
}

impl Columns {
    pub(super) fn find(&self, column: &Column) -> Result<usize> {
        column.find(&self.names, self.width).map_err(|kind| kind.at(self.line))
    }

    /// A column's name, or its position if it has none.
    pub(super) fn name(&self, index: usize) -> String {
        self.names.get(index).filter(|name| !name.is_empty()).map_or_else(|| (index + 1).to_string(), String::clone)
    }

    /// Whether a column is neither skipped nor part of the id.
    #[inline(always)]
    pub(super) fn holds_items(&self, index: usize) -> bool {
        !self.ids.contains(&index) && !self.skipped.contains(&index)
    }

    /// Makes a first column with no name the id: pandas and R save their row labels so.
    pub(super) fn adopt_index(&mut self) {
        if self.names.first().is_some_and(|name| ["", "Unnamed: 0"].contains(&name.as_str())) && self.holds_items(0) {
            if self.ids.is_empty() { &mut self.ids } else { &mut self.skipped }.push(0);
        }
    }

    /// The columns that hold items, split into those with a name and those without.
    pub(super) fn item_columns(&self) -> (Vec<usize>, Vec<usize>) {
        let is_named = |index: &usize| self.names.get(*index).is_none_or(|name| !name.is_empty());
        (0..self.width).filter(|&index| self.holds_items(index)).partition(is_named)
    }

    /// Fails for a row that is not blank and does not fit under the header: one that has a value
    /// beyond it or in an `unnamed` column, has fewer than `least` cells, or is the header again.
    #[inline(always)]
    pub(super) fn check_row(&self, record: &Record<'_>, least: usize, unnamed: &[usize]) -> Result<()> {
        if record.extent() > self.width || record.len() < least && record.extent() > 0 && !self.as_is {
            let cells = if record.extent() > self.width { record.extent() } else { record.len() };
            return Err(FileErrorKind::RowWidth { cells, columns: self.width }.at(record.line));
        }
        if let Some(index) = unnamed.iter().find(|&&index| !record.cell(index).is_empty()) {
            return Err(FileErrorKind::UnnamedColumn { position: index + 1 }.at(self.line));
        }
        if self.names.len() > 1 && record.cell(1) == self.names[1] && record.cells().eq(&self.names) && !self.as_is {
            return Err(suspicious("this row repeats the header, as when files are joined", "remove it", record.line));
        }
        Ok(())
    }

    /// Counts a row, and keeps its id if it is to become a basket. Tells whether it is.
    #[inline(always)]
    pub(super) fn admit(&self, record: &Record<'_>, loader: &mut Loader<'_>) -> bool {
        let is_admitted = loader.admit_row(record.extent() == 0);
        if is_admitted && !self.ids.is_empty() {
            loader.builder.ids.push(self.ids.iter().map(|&index| canonical(record.cell(index))));
        }
        is_admitted
    }
}
