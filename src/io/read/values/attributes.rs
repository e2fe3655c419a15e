//! Rows of attribute values, from a table or an ARFF file, on their way to `name=value` items.

use std::fmt::Display;

use super::bins::{Binning, Bins};
use super::number::{is_code, is_inexact, parse_number, resembles_number};
use super::ranges::Ranges;
use crate::db::{Catalog, MAX_BASKETS, check_entries};
use crate::io::FileErrorKind;
use crate::io::read::evidence::Spot;
use crate::io::read::label::{self, excerpt};
use crate::io::read::loader::Loader;
use crate::io::read::{Reader, column};
use crate::{Error, Result};

/// Past this many distinct values, all of them numbers, a column lists its cells and no longer looks
/// them up. It is above the most bins, so such a column is always binned.
const MAX_NUMBER_TEXTS: usize = 10_240;

/// Collects rows until the end of the last file, when each column's type and bins can be settled.
pub(in crate::io::read) struct Attributes<'a> {
    options: &'a Reader,
    names: Catalog<String>,
    /// In the order of `names`.
    columns: Vec<Attribute<'a>>,
    /// A *code* is an index into this. It stands for one of a column's texts, or for "the next of
    /// that column's listed cells".
    meanings: Vec<Meaning>,
    codes: Vec<u32>,
    /// Where each row ends in `codes`, and its multiplicity.
    rows: Vec<(u32, u32)>,
    /// The number of the file that is being read.
    file: usize,
}

/// One column.
struct Attribute<'a> {
    /// `None` for a column of categories.
    binning: Option<&'a Binning>,
    /// Whether the user or the file says that it holds numbers.
    must_be_numeric: bool,
    texts: Catalog<String>,
    /// In the order of `texts`.
    values: Vec<Value>,
    /// The first of `texts` that is no number, and where it is.
    stray: Option<Box<(u32, Spot)>>,
    listed: Option<Box<ListedCells>>,
}

struct Value {
    code: u32,
    number: Option<f64>,
    rows: u64,
}

/// The numbers of a column that has too many to look up.
#[derive(Default)]
struct ListedCells {
    code: u32,
    numbers: Vec<f64>,
    /// The multiplicity of each number's row, at the end and if any row has one.
    weights: Vec<u32>,
    /// Each followed by a line end. A later cell may yet show that they are no quantities.
    texts: String,
}

/// What a file's header says of a column.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::io::read) enum Declared {
    Nothing,
    Numbers,
    Categories,
}

/// What a code becomes. Items are known only once the column is settled.
#[derive(Clone, Copy)]
enum Meaning {
    Item(u32),
    NextOfColumn(u32),
}

impl<'a> Attributes<'a> {
    pub(in crate::io::read) fn new(options: &'a Reader) -> Self {
        let (names, columns, meanings, codes, rows) = Default::default();
        Self { options, names, columns, meanings, codes, rows, file: 0 }
    }

    /// Prepares for the columns at `used` among a file's `names`, and pairs each with its number here.
    pub(in crate::io::read) fn begin_file(
        &mut self,
        names: &[String],
        used: &[usize],
        declared: impl Fn(usize) -> Declared,
        header: Spot,
    ) -> Result<Vec<(usize, usize)>> {
        static DEFAULT_BINNING: Binning = Binning::new(Bins::DEFAULT);
        self.file = header.file;
        column::check_distinct(used.iter().map(|&index| &names[index])).map_err(|kind| kind.at(header.line))?;
        let mut chosen = vec![None; names.len()];
        for (column, binning) in &self.options.column_bins {
            chosen[column.find(names, names.len()).map_err(|kind| kind.at(header.line))?] = Some(binning);
        }
        self.columns.reserve_exact(used.len().saturating_sub(self.columns.len()));
        let mut number = |index: usize| {
            self.names.id(&names[index]).unwrap_or_else(|| {
                let usual = self.options.bins.as_ref().unwrap_or(&DEFAULT_BINNING);
                let binning = chosen[index].or((declared(index) != Declared::Categories).then_some(usual));
                let binning = binning.filter(|binning| !binning.is_off());
                let must_be_numeric =
                    binning.is_some() && (chosen[index].is_some() || declared(index) == Declared::Numbers);
                let (texts, values) = Default::default();
                self.columns.push(Attribute { binning, must_be_numeric, texts, values, stray: None, listed: None });
                self.names.insert(names[index].clone())
            })
        };
        Ok(used.iter().map(|&index| (index, number(index) as usize)).collect())
    }

    /// Adds a cell to the current row.
    #[inline(always)]
    pub(in crate::io::read) fn push(&mut self, column: usize, text: &str, line: u64) -> Result<()> {
        let attribute = &mut self.columns[column];
        if let Some(listed) = &mut attribute.listed
            && !self.options.means_absent(text)
            && let Some(number) = parse_number(text, self.options.decimal_comma).filter(|_| !is_code(text))
        {
            listed.numbers.push(number);
            listed.texts.push_str(text);
            listed.texts.push('\n');
            self.codes.push(listed.code);
            return Ok(());
        }
        let Some(index) = attribute.texts.id(text) else { return self.push_new(column, text, line) };
        self.codes.push(attribute.values[index as usize].count());
        Ok(())
    }

    #[inline(never)]
    fn push_new(&mut self, column: usize, text: &str, line: u64) -> Result<()> {
        let (attribute, text) = (&mut self.columns[column], label::checked(text, line)?);
        if self.options.means_absent(&text) {
            return Ok(());
        }
        let mut new_code = |meaning| {
            self.meanings.push(meaning);
            self.meanings.len() as u32 - 1
        };
        let index = attribute.texts.id(&*text).unwrap_or_else(|| {
            let number = parse_number(&text, self.options.decimal_comma);
            if number.is_none() {
                attribute
                    .stray
                    .get_or_insert_with(|| Box::new((attribute.values.len() as u32, Spot { file: self.file, line })));
            }
            attribute.binning.take_if(|_| is_code(&text) && !attribute.must_be_numeric);
            attribute.values.push(Value { code: new_code(Meaning::Item(0)), number, rows: 0 });
            attribute.texts.insert(text.into_owned())
        });
        if attribute.values.len() > MAX_NUMBER_TEXTS && attribute.is_numeric() && attribute.listed.is_none() {
            let code = new_code(Meaning::NextOfColumn(column as u32));
            attribute.listed = Some(Box::new(ListedCells { code, ..Default::default() }));
        }
        self.codes.push(attribute.values[index as usize].count());
        Ok(())
    }

    #[inline]
    pub(in crate::io::read) fn end_row(&mut self, multiplicity: u64) -> Result<()> {
        check_entries(self.codes.len())?;
        let multiplicity =
            u32::try_from(multiplicity).map_err(|_| Error::Overflow { what: "baskets", limit: MAX_BASKETS })?;
        self.rows.push((self.codes.len() as u32, multiplicity));
        Ok(())
    }

    /// Settles the columns and adds the rows as baskets.
    pub(in crate::io::read) fn finish(mut self, loader: &mut Loader<'_>) -> Result<()> {
        let weights = self.rows.iter().any(|&(_, multiplicity)| multiplicity != 1).then(|| self.weigh_codes());
        let mut listed_items = Vec::new();
        for (attribute, name) in self.columns.into_iter().zip(self.names.labels()) {
            listed_items.push(attribute.settle(name, weights.as_deref(), &mut self.meanings, loader)?.into_iter());
        }
        let (mut start, mut basket) = (0, Vec::new());
        for (end, multiplicity) in self.rows {
            basket.clear();
            basket.extend(self.codes[start..end as usize].iter().map(|&code| match self.meanings[code as usize] {
                Meaning::Item(item) => item,
                Meaning::NextOfColumn(column) => listed_items[column as usize].next().unwrap_or_default(),
            }));
            loader.add_basket(&basket, multiplicity.into())?;
            start = end as usize;
        }
        Ok(())
    }

    /// Gives each listed number the multiplicity of its row, and tells each code's total.
    fn weigh_codes(&mut self) -> Vec<u64> {
        let (mut weights, mut start) = (vec![0; self.meanings.len()], 0);
        for &(end, multiplicity) in &self.rows {
            for &code in &self.codes[start..end as usize] {
                weights[code as usize] += u64::from(multiplicity);
                if let Meaning::NextOfColumn(column) = self.meanings[code as usize]
                    && let Some(listed) = &mut self.columns[column as usize].listed
                {
                    listed.weights.push(multiplicity);
                }
            }
            start = end as usize;
        }
        weights
    }
}

impl Value {
    /// Counts one more row, and gives the code.
    #[inline(always)]
    fn count(&mut self) -> u32 {
        self.rows += 1;
        self.code
    }
}

impl Attribute<'_> {
    fn is_numeric(&self) -> bool {
        self.binning.is_some() && self.stray.is_none()
    }

    /// Fails if the column is not all numbers, yet seems meant to be. One stray cell would
    /// otherwise turn a few bins into hundreds of rare items.
    fn check_stray(&self, name: &str, loader: &Loader<'_>) -> Result<()> {
        let (texts, Some(&(index, spot))) = (self.texts.labels(), self.binning.and(self.stray.as_deref())) else {
            return Ok(());
        };
        let resembles = texts.iter().filter(|text| resembles_number(text)).count();
        if self.must_be_numeric || !loader.options.as_is && resembles > 3 && resembles * 4 >= texts.len() * 3 {
            let expected = "a number like the column's other values; use option `absent` if it marks a missing value, \
                            option `decimal_comma` for numbers like 1,5, or option `bins` set to off for categories; \
                            remove any separators of thousands";
            let (column, value) = (name.to_owned(), excerpt(&texts[index as usize]));
            return Err(loader.locate(FileErrorKind::InvalidValue { column, value, expected }.at(spot.line), spot));
        }
        Ok(())
    }

    /// Interns the column's items, sets the meanings of its texts, and gives the item of each of its
    /// listed cells.
    fn settle(
        mut self,
        name: &str,
        weights: Option<&[u64]>,
        meanings: &mut [Meaning],
        loader: &mut Loader<'_>,
    ) -> Result<Vec<u32>> {
        let (listed, earlier_items) = (self.listed.take().unwrap_or_default(), loader.builder.item_count());
        let item =
            |value: &dyn Display, loader: &mut Loader<'_>| match loader.builder.intern(format!("{name}={value}"))? {
                item if (item as usize) < earlier_items => {
                    Err(FileErrorKind::DuplicateColumn { name: format!("{name}={value}") }.at(None))
                }
                item => Ok(item),
            };

        if let Some(binning) = self.binning.filter(|_| self.is_numeric()) {
            let weight = |value: &Value| weights.map_or(value.rows, |weights| weights[value.code as usize]);
            let looked_up = self.values.iter().filter_map(|value| Some((value.number?, weight(value))));
            let listed_weight = |index: usize| listed.weights.get(index).map_or(1, |&weight| weight.into());
            let numbers = listed.numbers.iter().enumerate().map(|(index, &number)| (number, listed_weight(index)));
            if let Some(ranges) = Ranges::new(binning, looked_up.chain(numbers)) {
                let labels = ranges.labels(name)?;
                let items: Vec<u32> = labels.iter().map(|label| item(label, loader)).collect::<Result<_>>()?;
                for value in &self.values {
                    meanings[value.code as usize] =
                        Meaning::Item(items[ranges.bin_of(value.number.unwrap_or_default())]);
                }
                return Ok(listed.numbers.iter().map(|&number| items[ranges.bin_of(number)]).collect());
            }
        }

        let texts = &mut self.texts;
        let listed: Vec<u32> =
            listed.texts.lines().map(|text| texts.id(text).unwrap_or_else(|| texts.insert(text.to_owned()))).collect();
        self.check_stray(name, loader)?;
        // 5 and 5.0 are one value.
        let number = |text: &str| {
            parse_number(text, loader.options.decimal_comma).filter(|_| self.is_numeric() && !is_inexact(text))
        };
        let labels: Vec<_> = self.texts.labels().iter().map(|text| (text, number(text))).collect();
        let items = labels
            .iter()
            .map(|(text, number)| item(number.as_ref().map_or(text as &dyn Display, |number| number), loader));
        let items: Vec<u32> = items.collect::<Result<_>>()?;
        self.values.iter().zip(&items).for_each(|(value, &item)| meanings[value.code as usize] = Meaning::Item(item));
        Ok(listed.into_iter().map(|index| items[index as usize]).collect())
    }
}
