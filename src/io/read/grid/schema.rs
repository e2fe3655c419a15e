//! What each column is for, and which rows count.

use crate::error::file::suspicious;
use crate::io::FileErrorKind;
use crate::io::read::label::{canonical, excerpt, is_column_word};
use crate::io::read::rows::CellRow;
use crate::io::read::values::number::{is_positive, parse_whole};
use crate::io::read::{Column, FileLayout, Reader};
use crate::{Error, Result};

/// Without a header, the most columns at the end that may be empty in all the first rows. More are padding.
const MAX_EMPTY_COLUMNS: usize = 1 << 14;

pub(in crate::io::read) struct Schema<'a> {
    options: &'a Reader,
    /// Empty without a header. Trailing columns with no name are left out.
    pub(in crate::io::read) names: Vec<String>,
    /// The header's, or without one that of most rows. Baskets may be longer.
    pub(in crate::io::read) width: usize,
    /// The line of the header, or of the first row.
    pub(in crate::io::read) line: u64,
    pub(in crate::io::read) ids: Vec<usize>,
    /// The columns that hold items. Only the long layout keeps the order in which they were named.
    pub(in crate::io::read) items: Vec<usize>,
    skipped: Vec<usize>,
    /// Columns that would hold items but have no name, and so must be empty.
    unnamed: Vec<usize>,
    /// The cells that a row must have, and those that it may fill.
    lengths: (usize, usize),
    /// The columns of each of the options' filters.
    filters: Vec<Vec<usize>>,
    /// Whether every row counts once: there are no filters, quantities or weights.
    is_unweighed: bool,
    quantity: Option<usize>,
    weight: Option<usize>,
}

impl<'a> Schema<'a> {
    pub(super) fn new(names: Vec<String>, line: u64, sample: &[CellRow<'_>], options: &'a Reader) -> Result<Self> {
        let mut lengths: Vec<usize> = sample.iter().map(|row| row.len()).collect();
        lengths.sort_unstable();
        let width = match options.layout {
            FileLayout::Baskets => names.len().max(lengths.last().copied().unwrap_or(0)),
            _ if options.has_header() => names.len(),
            _ => {
                let filled = sample.iter().map(|row| row.extent()).max().unwrap_or(0);
                lengths.get(lengths.len() / 2).map_or(0, |&usual| usual.min(filled + MAX_EMPTY_COLUMNS))
            }
        };
        let find = |column: &Column| column.find(&names, width).map_err(|kind| kind.at(line));
        let find_all = |columns: &[Column]| columns.iter().map(find).collect::<Result<Vec<_>>>();
        let mut schema = Self {
            options,
            width,
            line,
            ids: find_all(&options.id_columns)?,
            items: find_all(&options.item_columns)?,
            skipped: find_all(&options.skipped_columns)?,
            unnamed: Vec::new(),
            lengths: match options.layout {
                FileLayout::Baskets => (0, usize::MAX),
                _ if options.as_is || options.layout == FileLayout::Long => (0, width),
                _ => (width, width),
            },
            filters: options.filters.iter().map(|filter| find_all(&filter.columns)).collect::<Result<_>>()?,
            quantity: options.quantity_column.as_ref().map(find).transpose()?,
            weight: options.weight_column.as_ref().map(find).transpose()?,
            is_unweighed: options.filters.is_empty()
                && options.quantity_column.is_none()
                && options.weight_column.is_none(),
            names,
        };
        schema.skipped.extend(schema.quantity.into_iter().chain(schema.weight));
        if let Some(&index) = schema.items.iter().find(|index| schema.ids.contains(index)) {
            return Err(Error::invalid("item_column", schema.name(index), "another column than the id"));
        }
        if options.layout == FileLayout::Long {
            schema.choose_pair(sample)?
        } else {
            schema.choose_items()
        }
        Ok(schema)
    }

    /// Unless they are named, the item columns are all that have no other job.
    fn choose_items(&mut self) {
        // pandas and R save their row labels in a first column with no name.
        if self.names.first().is_some_and(|name| ["", "Unnamed: 0"].contains(&name.as_str())) && self.is_free(0) {
            if self.ids.is_empty() { &mut self.ids } else { &mut self.skipped }.push(0);
        }
        if self.items.is_empty() {
            let needs_no_name = |index: &usize| self.options.layout == FileLayout::Baskets || self.has_name(*index);
            (self.items, self.unnamed) = (0..self.width).filter(|&index| self.is_free(index)).partition(needs_no_name);
        }
        self.items.sort_unstable();
        self.items.dedup();
    }

    /// Of just two columns with no other job, the first is the id and the second the item.
    fn choose_pair(&mut self, sample: &[CellRow<'_>]) -> Result<()> {
        let is_used = |index: usize| !self.names.is_empty() || sample.iter().any(|row| !row.cell(index).is_empty());
        let mut free: Vec<usize> =
            (0..self.width).filter(|&index| self.is_free(index) && self.has_name(index) && is_used(index)).collect();
        if free.len() > usize::from(self.ids.is_empty()) + usize::from(self.items.is_empty()) {
            free.retain(|index| !self.filters.iter().any(|columns| columns.contains(index)));
        }
        match (self.ids.is_empty(), self.items.is_empty(), &free[..]) {
            (false, false, _) => {}
            (false, true, &[item]) => self.items.push(item),
            (true, false, &[id]) => self.ids.push(id),
            (true, true, &[id, item]) => (self.ids, self.items) = (vec![id], vec![item]),
            (lacks_id, ..) => {
                let (parameter, names) = (if lacks_id { "id_column" } else { "item_column" }, self.first_names());
                let range = format_args!("one of the columns {names:?}; name it with option `{parameter}`");
                return Err(Error::invalid(parameter, "not set", range));
            }
        }
        Ok(())
    }

    fn first_names(&self) -> Vec<String> {
        (0..self.width.min(30)).map(|index| excerpt(&self.name(index))).collect()
    }

    fn is_free(&self, index: usize) -> bool {
        ![&self.ids, &self.items, &self.skipped].iter().any(|columns| columns.contains(&index))
    }

    /// Without a header, a column's position is its name.
    fn has_name(&self, index: usize) -> bool {
        self.names.get(index).is_none_or(|name| !name.is_empty())
    }

    /// A column's name, or its position if it has none.
    pub(in crate::io::read) fn name(&self, index: usize) -> String {
        self.names.get(index).filter(|name| !name.is_empty()).map_or_else(|| (index + 1).to_string(), String::clone)
    }

    /// Fails for a row that is not blank and does not fit under the header: one that is too short,
    /// has a value in a column with no name, or is the header again.
    #[inline(always)]
    pub(super) fn check_shape(&self, row: CellRow<'_>) -> Result<()> {
        let (least, most) = self.lengths;
        if row.extent() > most || row.len() < least && row.extent() > 0 {
            let cells = if row.extent() > most { row.extent() } else { row.len() };
            return Err(FileErrorKind::RowWidth { cells, columns: self.width }.at(row.line()));
        }
        for &index in &self.unnamed[..self.unnamed.len().min(row.extent())] {
            if !row.cell(index).is_empty() {
                return Err(FileErrorKind::UnnamedColumn { position: index + 1 }.at(self.line));
            }
        }
        if self.names.len() > 1 && row.cell(1) == self.names[1] && self.is_header_again(row) {
            return Err(suspicious(
                "this row repeats the header, as when files are joined",
                "remove it, or if the first row is data too, set option `header` to false",
                row.line(),
            ));
        }
        Ok(())
    }

    /// Where baskets stand under their items' names, a full basket is the same as the header.
    #[cold]
    fn is_header_again(&self, row: CellRow<'_>) -> bool {
        let may_be_basket =
            self.options.layout == FileLayout::Baskets && !self.names.iter().any(|name| is_column_word(name));
        !self.options.as_is && !may_be_basket && row.cells().eq(&self.names)
    }

    /// How many times a row counts: 0 if a filter or its quantity leaves it out.
    #[inline(always)]
    pub(super) fn weigh(&self, row: CellRow<'_>) -> Result<u64> {
        if self.is_unweighed { Ok(1) } else { self.weigh_by_options(row) }
    }

    #[inline(never)]
    fn weigh_by_options(&self, row: CellRow<'_>) -> Result<u64> {
        for (filter, columns) in self.options.filters.iter().zip(&self.filters) {
            if !filter.keeps(columns.iter().map(|&index| canonical(row.cell(index)))) {
                return Ok(0);
            }
        }
        if let Some(index) = self.quantity {
            let is_absent = || self.options.means_absent(row.cell(index)).then_some(false);
            let expected = "a quantity; use option `absent` if it marks a missing one";
            if !is_positive(row.cell(index)).or_else(is_absent).ok_or_else(|| self.invalid(row, index, expected))? {
                return Ok(0);
            }
        }
        let Some(index) = self.weight.filter(|_| row.extent() > 0) else { return Ok(1) };
        let expected = "a weight: a whole number, with no separator for thousands";
        parse_whole(row.cell(index)).ok_or_else(|| self.invalid(row, index, expected))
    }

    /// The error for a row whose weight is not that of its basket's other rows.
    pub(in crate::io::read) fn uneven_weight(&self, weight: u64, line: u64) -> Error {
        let expected = "the weight of this basket's other rows; for the number of pieces, use option `quantity_column`";
        let column = self.weight.map(|index| self.name(index)).unwrap_or_default();
        FileErrorKind::InvalidValue { column, value: weight.to_string(), expected }.at(line)
    }

    pub(in crate::io::read) fn invalid(&self, row: CellRow<'_>, index: usize, expected: &'static str) -> Error {
        FileErrorKind::InvalidValue { column: self.name(index), value: excerpt(row.cell(index)), expected }
            .at(row.line())
    }
}
