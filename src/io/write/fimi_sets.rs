//! Formatting families of itemsets as FIMI lines, `a b c (count)`.

use super::fimi_text::{CountTexts, LabelTexts, Prefix};
use super::lines::{LineGate, Lines, PADDING};
use crate::Result;
use crate::engine::emit::{Step, Subsets};
use crate::query::Lengths;
use crate::results::{Output, Position, Sink};
use crate::simd::{Kernels, SimdLevel, copy_padded, dispatch};

/// The most optional items whose subsets are kept as ready text.
const TABLE_ITEMS: usize = 6;
/// The most bytes in such a subset's text.
const ENTRY_BYTES: usize = 32;

/// Writes steps as text. A line is three copies: the prefix, a subset of the optional items, and
/// the count. None of them is formatted for that line alone.
pub(super) struct FimiSets<'a> {
    pub(super) gate: &'a dyn LineGate,
    pub(super) simd: SimdLevel,
    pub(super) labels: &'a LabelTexts,
    pub(super) lengths: Lengths,
    pub(super) basket_count: u32,
}

impl Output<Step> for FimiSets<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(SetFormatter {
            output: self,
            lines: Lines::new(self.gate),
            prefix: Prefix::new(),
            counts: CountTexts::new(self.basket_count, ["(", ")\n"]),
            optional: Vec::new(),
            table: SubsetTable { texts: [[0; 2 * ENTRY_BYTES]; _], lens: [0; _], items: 0 },
            subsets: Subsets::default(),
        })
    }
}

/// The text of every subset of the first `items` optional items. Adding an item doubles the table
/// and leaves its first half alone, so it follows the search up and down at little cost.
struct SubsetTable {
    texts: [[u8; 2 * ENTRY_BYTES]; 1 << TABLE_ITEMS],
    lens: [u8; 1 << TABLE_ITEMS],
    items: usize,
}

impl SubsetTable {
    /// Takes in as many of `optional` as fit.
    #[inline(always)]
    fn extend(&mut self, optional: &[u32], labels: &LabelTexts) {
        while self.items < optional.len().min(TABLE_ITEMS) {
            let (label, len) = labels.get(optional[self.items]);
            let half = 1 << self.items;
            if usize::from(self.lens[half - 1]) + len > ENTRY_BYTES {
                return;
            }
            // The label goes first, so that the copy reads what an earlier one wrote as a whole.
            for subset in 0..half {
                let (lower, upper) = self.texts.split_at_mut(half);
                upper[subset][..ENTRY_BYTES].copy_from_slice(&label[..ENTRY_BYTES]);
                upper[subset][len..len + ENTRY_BYTES].copy_from_slice(&lower[subset][..ENTRY_BYTES]);
                self.lens[half + subset] = self.lens[subset] + len as u8;
            }
            self.items += 1;
        }
    }
}

struct SetFormatter<'a> {
    output: &'a FimiSets<'a>,
    lines: Lines<'a>,
    prefix: Prefix,
    counts: CountTexts,
    optional: Vec<u32>,
    table: SubsetTable,
    subsets: Subsets,
}

impl Sink<Step> for SetFormatter<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Result<()> {
        dispatch!(self.output.simd, simd => self.format(simd, ids, steps))
    }

    fn finish(&mut self) -> Result<()> {
        self.lines.flush()
    }
}

impl SetFormatter<'_> {
    #[inline(always)]
    fn format(&mut self, _simd: impl Kernels, ids: &[u32], steps: &[Step]) -> Result<()> {
        let FimiSets { labels, lengths, .. } = *self.output;
        for step in steps {
            let (required, optional) = step.own_items(ids);
            for (position, &id) in (step.kept_required as usize..).zip(required) {
                self.prefix.place(position, id, labels);
            }
            self.optional.truncate(step.kept_optional as usize);
            self.table.items = self.table.items.min(self.optional.len());
            for &id in optional {
                self.optional.push(id);
            }
            let Some(extras) = step.extras(lengths) else { continue };

            // The table holds subsets of all sizes, so it serves only where all are wanted.
            self.table.extend(&self.optional, labels);
            let tabled = if extras == (0..=step.optional) { self.table.items } else { 0 };
            let len = step.required as usize;
            if *extras.start() == 0 {
                self.write(len, tabled, step.count)?;
            }
            self.subsets.start(step.optional - tabled as u32, extras);
            while let Some((kept, member, wanted)) = self.subsets.next() {
                self.prefix.place(len + kept, self.optional[tabled + member], labels);
                if wanted {
                    self.write(len + kept + 1, tabled, step.count)?;
                }
            }
        }
        Ok(())
    }

    /// Writes the prefix of `len` labels with each subset of the first `tabled` optional items.
    #[inline(always)]
    fn write(&mut self, len: usize, tabled: usize, count: u32) -> Result<()> {
        let (prefix, prefix_len) = self.prefix.get(0, len);
        let (count, count_len) = self.counts.get(count);
        let lines = 1 << tabled;
        let draft = self.lines.draft(lines * (prefix_len + ENTRY_BYTES + count.len()));
        let mut end = 0;
        for (subset, &subset_len) in self.table.texts[..lines].iter().zip(&self.table.lens) {
            copy_padded::<_, PADDING>(prefix, prefix_len, &mut draft[end..]);
            end += prefix_len;
            draft[end..end + ENTRY_BYTES].copy_from_slice(&subset[..ENTRY_BYTES]);
            end += usize::from(subset_len);
            draft[end..end + count.len()].copy_from_slice(&count);
            end += count_len;
        }
        self.lines.commit(end, lines)
    }
}
