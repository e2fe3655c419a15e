//! Rows of attribute values, from a table or an ARFF file, on their way to `name=value` items.

use super::bins::Ranges;
use super::label::{self, excerpt};
use super::loader::Loader;
use super::{Bins, Reader, column};
use crate::db::{Catalog, check_entries};
use crate::io::FileErrorKind;
use crate::{Error, Result};

/// Past this many distinct values, all of them numbers, a column keeps numbers and not their texts.
/// It is above the most bins, so such a column is always binned.
const MAX_NUMBER_TEXTS: usize = 10_240;

/// Collects rows until the end of the file, when each column's type and bins can be settled.
pub(super) struct Attributes<'a> {
    options: &'a Reader,
    columns: Vec<Attribute>,
    /// For each distinct value of any column, its column. A *code* is an index into this. Code `c`
    /// stands for "the next of column `c`'s numbers"; the others stand for texts.
    owners: Vec<u32>,
    codes: Vec<u32>,
    /// Where each row ends in `codes`, and its multiplicity.
    rows: Vec<(u32, u32)>,
}

/// One column.
pub(super) struct Attribute {
    name: String,
    bins: Bins,
    /// Whether the user or the file says that it holds numbers.
    must_be_numeric: bool,
    texts: Catalog<String>,
    /// In the order of `texts`.
    values: Vec<Value>,
    non_numbers: usize,
    numbers: Vec<f64>,
}

struct Value {
    code: u32,
    number: Option<f64>,
    first_line: u64,
    rows: usize,
}

/// What a file's header says of a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declared {
    Nothing,
    Numbers,
    Categories,
}

/// What a code becomes.
#[derive(Clone, Copy)]
enum Meaning {
    Item(u32),
    NextNumber,
}

impl<'a> Attributes<'a> {
    /// Prepares for the columns at `used` among `names`.
    pub(super) fn new(
        options: &'a Reader,
        names: &[String],
        used: &[usize],
        declared: impl Fn(usize) -> Declared,
        line: u64,
    ) -> Result<Self> {
        column::check_distinct(used.iter().map(|&index| &names[index])).map_err(|kind| kind.at(line))?;
        let mut chosen = vec![None; names.len()];
        for (column, bins) in &options.column_bins {
            chosen[column.find(names, names.len()).map_err(|kind| kind.at(line))?] = Some(bins);
        }
        let attribute = |&index: &usize| {
            let fallback =
                if declared(index) == Declared::Categories { Some(&Bins::Off) } else { options.bins.as_ref() };
            let bins = chosen[index].or(fallback).cloned().unwrap_or_default();
            let must_be_numeric =
                bins != Bins::Off && (chosen[index].is_some() || declared(index) == Declared::Numbers);
            let (name, texts) = (names[index].clone(), Catalog::default());
            Attribute { name, bins, must_be_numeric, texts, values: Vec::new(), non_numbers: 0, numbers: Vec::new() }
        };
        let columns = used.iter().map(attribute).collect();
        Ok(Self { options, columns, owners: (0..used.len() as u32).collect(), codes: Vec::new(), rows: Vec::new() })
    }

    /// Adds a cell to the current row. `column` counts the used columns.
    #[inline(always)]
    pub(super) fn push(&mut self, column: usize, text: &str, line: u64) -> Result<()> {
        let attribute = &mut self.columns[column];
        if attribute.keeps_numbers() {
            if !self.options.means_absent(text) {
                let number = parse_number(text, self.options.decimal_comma).filter(|_| !attribute.takes_as_code(text));
                attribute.numbers.push(number.ok_or_else(|| attribute.not_a_number(text, line))?);
                self.codes.push(column as u32);
            }
            return Ok(());
        }
        let Some(index) = attribute.texts.id(text) else { return self.push_new(column, text, line) };
        let value = &mut attribute.values[index as usize];
        value.rows += 1;
        self.codes.push(value.code);
        Ok(())
    }

    #[inline(never)]
    fn push_new(&mut self, column: usize, text: &str, line: u64) -> Result<()> {
        let (attribute, text) = (&mut self.columns[column], label::checked(text, line)?);
        if self.options.means_absent(&text) {
            return Ok(());
        }
        let index = attribute.texts.id(&*text).unwrap_or_else(|| {
            let number = parse_number(&text, self.options.decimal_comma);
            attribute.non_numbers += usize::from(number.is_none());
            if attribute.takes_as_code(&text) {
                attribute.bins = Bins::Off;
            }
            attribute.values.push(Value { code: self.owners.len() as u32, number, first_line: line, rows: 0 });
            self.owners.push(column as u32);
            attribute.texts.insert(text.into_owned())
        });
        attribute.values[index as usize].rows += 1;
        self.codes.push(attribute.values[index as usize].code);
        Ok(())
    }

    #[inline]
    pub(super) fn end_row(&mut self, multiplicity: u32) -> Result<()> {
        check_entries(self.codes.len())?;
        self.rows.push((self.codes.len() as u32, multiplicity));
        Ok(())
    }

    /// Settles the columns and adds the rows as baskets.
    pub(super) fn finish(self, loader: &mut Loader<'_>) -> Result<()> {
        let mut meanings = vec![Meaning::NextNumber; self.owners.len()];
        let mut binned_numbers = Vec::new();
        for attribute in self.columns {
            binned_numbers.push(attribute.settle(loader, &mut meanings)?.into_iter());
        }
        let (mut start, mut basket) = (0, Vec::new());
        for (end, multiplicity) in self.rows {
            basket.clear();
            basket.extend(self.codes[start..end as usize].iter().filter_map(|&code| match meanings[code as usize] {
                Meaning::Item(item) => Some(item),
                Meaning::NextNumber => binned_numbers[code as usize].next(),
            }));
            loader.add_basket(&basket, multiplicity.into())?;
            start = end as usize;
        }
        Ok(())
    }
}

impl Attribute {
    #[inline(always)]
    fn keeps_numbers(&self) -> bool {
        self.values.len() > MAX_NUMBER_TEXTS && self.non_numbers == 0 && !matches!(self.bins, Bins::Off)
    }

    /// Codes such as 01234 are spelled like numbers, but are not quantities.
    #[inline(always)]
    fn takes_as_code(&self, text: &str) -> bool {
        text.starts_with('0') && text.len() > 1 && label::is_integer(text) && !self.must_be_numeric
    }

    fn not_a_number(&self, text: &str, line: u64) -> Error {
        let expected = "a number like the column's other values; use option `absent` if it marks a missing value, \
                        option `decimal_comma` for numbers like 1,5, or option `bins` set to off for categories";
        FileErrorKind::InvalidValue { column: self.name.clone(), value: excerpt(text), expected }.at(line)
    }

    /// Fails if the column is not all numbers, yet seems meant to be. One stray cell would
    /// otherwise turn a few bins into hundreds of rare items.
    fn check_numbers(&self, as_is: bool) -> Result<()> {
        let resembles = self.texts.labels().iter().filter(|text| resembles_number(text)).count();
        let seems_numeric = !as_is && self.bins != Bins::Off && resembles > 3 && resembles * 4 >= self.values.len() * 3;
        let stray = self.texts.labels().iter().zip(&self.values).find(|(_, value)| value.number.is_none());
        match stray {
            Some((text, value)) if self.must_be_numeric || seems_numeric => {
                Err(self.not_a_number(text, value.first_line))
            }
            _ => Ok(()),
        }
    }

    /// Interns the column's items, sets the meanings of its texts, and gives the item of each of
    /// its numbers.
    fn settle(mut self, loader: &mut Loader<'_>, meanings: &mut [Meaning]) -> Result<Vec<u32>> {
        self.check_numbers(loader.options.as_is)?;
        let earlier_items = loader.builder.item_count();
        let mut item = |value: &dyn std::fmt::Display| match loader.builder.intern(format!("{}={value}", self.name))? {
            item if (item as usize) < earlier_items => {
                Err(FileErrorKind::DuplicateColumn { name: format!("{}={value}", self.name) }.at(None))
            }
            item => Ok(item),
        };

        let mut distinct: Vec<f64> = self.values.iter().filter_map(|value| value.number).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let is_numeric = self.non_numbers == 0 && self.bins != Bins::Off;
        if !is_numeric || self.numbers.is_empty() && self.bins.spares(&distinct) {
            for (text, value) in self.texts.labels().iter().zip(&self.values) {
                let id = value.number.filter(|_| is_numeric).map_or(Ok(None), |number| item(&number).map(Some))?;
                meanings[value.code as usize] = Meaning::Item(id.map_or_else(|| item(text), Ok)?);
            }
            return Ok(Vec::new());
        }

        let own_numbers = self.numbers.len();
        self.numbers.extend(
            self.values.iter().flat_map(|value| std::iter::repeat_n(value.number.unwrap_or_default(), value.rows)),
        );
        let ranges: Ranges = self.bins.ranges(&self.numbers);
        let items: Vec<u32> = (0..ranges.len()).map(|bin| item(&ranges.label(bin))).collect::<Result<_>>()?;
        for value in &self.values {
            meanings[value.code as usize] = Meaning::Item(items[ranges.bin_of(value.number.unwrap_or_default())]);
        }
        Ok(self.numbers[..own_numbers].iter().map(|&number| items[ranges.bin_of(number)]).collect())
    }
}

/// A finite number. Adding 0 turns −0 into 0.
#[inline]
pub(super) fn parse_number(text: &str, decimal_comma: bool) -> Option<f64> {
    let number: f64 = match decimal_comma {
        true if text.contains('.') => return None,
        true => text.replacen(',', ".", 1).parse().ok()?,
        false => text.parse().ok()?,
    };
    number.is_finite().then_some(number + 0.0)
}

/// Whether a text is a number as people write them: `1,5`, `1 234.50`, `$5`, `(12)`, `12 %`.
fn resembles_number(text: &str) -> bool {
    let core = text.trim_matches(|letter: char| !letter.is_alphanumeric() && !"<>=".contains(letter));
    parse_number(text, false).is_some()
        || !core.is_empty() && core.chars().all(|letter| letter.is_numeric() || ",.' ".contains(letter))
}
