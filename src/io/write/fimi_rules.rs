//! Formatting rules as FIMI lines, `a b => c (count antecedent_count)`.

use super::fimi_text::{CountTexts, Prefix};
use super::labels::LabelTexts;
use super::lines::{LineGate, Lines, PADDING};
use crate::branchless::{copy_padded, set_bits};
use crate::rules::RuleRecord;
use crate::run::{Flow, Output, Position, Sink};
use crate::simd::{Kernels, SimdLevel, dispatch};

/// Writes rules as text. An itemset is formatted once, and each of its rules is cut from that.
pub(super) struct FimiRules<'a> {
    pub(super) gate: &'a dyn LineGate,
    pub(super) simd: SimdLevel,
    pub(super) labels: &'a LabelTexts,
    pub(super) basket_count: u32,
    pub(super) is_negative: bool,
}

impl Output<RuleRecord> for FimiRules<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<RuleRecord> + '_> {
        Box::new(RuleFormatter {
            output: self,
            lines: Lines::new(self.gate),
            set: Prefix::new(),
            counts: CountTexts::new(self.basket_count, ["(", " "]),
            antecedent_counts: CountTexts::new(self.basket_count, ["", ")\n"]),
        })
    }
}

struct RuleFormatter<'a> {
    output: &'a FimiRules<'a>,
    lines: Lines<'a>,
    set: Prefix,
    counts: CountTexts,
    antecedent_counts: CountTexts,
}

impl Sink<RuleRecord> for RuleFormatter<'_> {
    fn accept(&mut self, ids: &[u32], rules: &[RuleRecord]) -> Flow {
        dispatch!(self.output.simd, simd => self.format(simd, ids, rules))
    }

    fn finish(&mut self) -> Flow {
        self.lines.flush()
    }
}

impl RuleFormatter<'_> {
    #[inline(always)]
    fn format(&mut self, _simd: impl Kernels, ids: &[u32], rules: &[RuleRecord]) -> Flow {
        let (arrow, arrow_len) = if self.output.is_negative { (b"=>! ", 4) } else { (b"=>  ", 3) };
        for rules in rules.chunk_by(|left, right| left.start == right.start) {
            let set = rules[0].ids(ids);
            for (position, &id) in set.iter().enumerate() {
                self.set.place(position, id, self.output.labels);
            }
            let (count, count_len) = self.counts.get(rules[0].count);
            let set_len = self.set.get(0, set.len()).1;
            for rule in rules {
                let (antecedent_count, antecedent_count_len) = self.antecedent_counts.get(rule.antecedent_count);
                let line = self.lines.draft(set_len + PADDING);
                let mut end = 0;
                let mut append = |(text, len): (&[u8], usize)| {
                    copy_padded::<_, PADDING>(text, len, &mut line[end..]);
                    end += len;
                };
                let mut next = 0;
                for position in set_bits(rule.consequent.into()) {
                    append(self.set.get(next, position));
                    next = position + 1;
                }
                append(self.set.get(next, set.len()));
                line[end..end + 4].copy_from_slice(arrow);
                end += arrow_len;
                for position in set_bits(rule.consequent.into()) {
                    let (label, len) = self.set.get(position, position + 1);
                    copy_padded::<_, 16>(label, len, &mut line[end..]);
                    end += len;
                }
                for (text, len) in [(count, count_len), (antecedent_count, antecedent_count_len)] {
                    line[end..end + text.len()].copy_from_slice(&text);
                    end += len;
                }
                self.lines.commit(end, 1)?;
            }
        }
        Ok(())
    }
}
