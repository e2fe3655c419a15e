//! The long layout: one item of one basket a row.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::guards;
use super::sheet::Sheet;
use crate::db::{BasketIds, PairGroups};
use crate::io::FileErrorKind;
use crate::io::read::label::canonical;
use crate::io::read::loader::Loader;
use crate::io::read::text::Text;
use crate::{Error, Result};

/// Rows whose ids are looked up together. In an unsorted file each lookup misses the cache, and a
/// loop that does nothing else lets those misses overlap.
const ROWS_PER_BATCH: usize = 512;

pub(in crate::io::read) fn read(text: Text<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let options = loader.options;
    let Some(mut sheet) = Sheet::open(text, loader)? else { return Ok(()) };
    let item_column = choose_columns(&mut sheet, loader)?;
    guards::check_header(&sheet, sheet.columns.ids.iter().copied().chain([item_column]), options)?;

    let Sheet { mut records, columns, .. } = sheet;
    let mut grouping = Grouping::default();
    while let Some(record) = records.next()? {
        if !loader.admit_row(record.extent() == 0) {
            continue;
        }
        columns.check_row(&record, 0, &[])?;
        let Some(item) = loader.item(record.cell(item_column), record.line)? else {
            loader.report.rows_without_item += 1;
            continue;
        };
        if let Some(&index) = columns.ids.iter().find(|&&index| record.cell(index).is_empty()) {
            return Err(FileErrorKind::MissingId { column: columns.name(index) }.at(record.line));
        }
        // Most files keep a basket's rows together, so its id is looked up once for them all.
        let id = columns.ids.iter().map(|&index| record.cell(index));
        if !grouping.batch_ids.ends_with(id.clone()) {
            grouping.batch_ids.push(id.map(canonical));
        }
        grouping.batch_items.push((grouping.batch_ids.len() - 1, item));
        if grouping.batch_items.len() == ROWS_PER_BATCH {
            grouping.place_batch(&mut loader.builder.ids)?;
        }
    }
    grouping.place_batch(&mut loader.builder.ids)?;
    drop(grouping.baskets);
    let baskets = loader.builder.ids.len();
    loader.report.repeats += grouping.pairs.add_to(&mut loader.builder, baskets)? as u64;
    Ok(())
}

/// Gives the item column. Of just two columns, the first is the id and the second the item.
fn choose_columns(sheet: &mut Sheet<'_>, loader: &Loader<'_>) -> Result<usize> {
    let columns = &mut sheet.columns;
    let item = loader.options.item_column.as_ref().map(|column| columns.find(column)).transpose()?;
    let (mut free, _) = columns.item_columns();
    free.retain(|&index| Some(index) != item);
    let unset = |option| {
        Error::invalid(
            option,
            "not set",
            format_args!(
                "one of the columns {:?}",
                (0..columns.width.min(30)).map(|index| columns.name(index)).collect::<Vec<_>>()
            ),
        )
    };
    match (columns.ids.is_empty(), item, &free[..]) {
        (false, Some(item), _) if columns.ids.contains(&item) => {
            Err(Error::invalid("item_column", columns.name(item), "another column than the id"))
        }
        (false, Some(item), _) | (false, None, &[item]) => Ok(item),
        (true, Some(item), &[id]) | (true, None, &[id, item]) => {
            columns.ids.push(id);
            Ok(item)
        }
        (true, ..) => Err(unset("id_column")),
        (false, ..) => Err(unset("item_column")),
    }
}

#[derive(Default)]
struct Grouping {
    batch_ids: BasketIds,
    /// Each row's index in `batch_ids`, and its item.
    batch_items: Vec<(usize, u32)>,
    /// Each basket's number, with its id's hash so that growing the table reads no ids.
    baskets: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    pairs: PairGroups,
}

impl Grouping {
    fn place_batch(&mut self, ids: &mut BasketIds) -> Result<()> {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        // First guess each basket by its hash alone, then confirm the guesses by their ids.
        let (mut hashes, mut guesses) = ([0; ROWS_PER_BATCH], [None; ROWS_PER_BATCH]);
        let rows = self.batch_ids.len();
        (0..rows).for_each(|row| hashes[row] = self.hasher.hash_one(self.batch_ids.key(row)) as u32);
        for (guess, &hash) in guesses.iter_mut().zip(&hashes[..rows]) {
            *guess = self.baskets.find(spread(hash), |&(_, other)| other == hash).map(|&(basket, _)| basket);
        }
        let mut guessed_ids = [""; ROWS_PER_BATCH];
        for (id, guess) in guessed_ids.iter_mut().zip(&guesses[..rows]) {
            *id = guess.map_or("", |basket| ids.key(basket as usize));
        }
        for (row, guess) in guesses[..rows].iter_mut().enumerate() {
            *guess = guess.filter(|_| guessed_ids[row] == self.batch_ids.key(row));
        }

        for &(row, item) in &self.batch_items {
            let basket = *guesses[row].get_or_insert_with(|| {
                let (key, hash, new) = (self.batch_ids.key(row), hashes[row], ids.len() as u32);
                let is_same = |&(basket, other): &(u32, u32)| other == hash && ids.key(basket as usize) == key;
                let (basket, _) =
                    *self.baskets.entry(spread(hash), is_same, |&(_, hash)| spread(hash)).or_insert((new, hash)).get();
                if basket == new {
                    ids.push_key(key);
                }
                basket
            });
            self.pairs.push(basket, item)?;
        }
        self.batch_ids.clear();
        self.batch_items.clear();
        Ok(())
    }
}
