//! Putting the same queries to a model and to the baselines.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::questions::{Question, Questions};
use super::scoreboard::Scoreboard;
use super::{Evaluation, Trial};
use crate::TransactionDb;
use crate::db::Origin;
use crate::recommend::allowance::{Allowance, RunAllowance};
use crate::recommend::cart::Cart;
use crate::recommend::index::RuleIndex;
use crate::recommend::popularity::{Popularity, PopularityOrder};
use crate::recommend::sums::Sum;
use crate::recommend::{Recommender, Scoring, learn};
use crate::run::parallel::map_pieces;
use crate::run::{Flow, Run};

/// A few milliseconds' worth, or more where that would make too many pieces to keep track of.
const QUERIES_PER_PIECE: u64 = 256;
const MOST_PIECES: u64 = 1 << 14;
/// A generous guess at the sums that a query keeps for each item of its cart.
const SUMS_PER_ITEM: usize = 1 << 10;

/// The model under test.
pub(super) enum Examinee<'a, T> {
    Own(&'a Recommender<T>),
    /// It answers a question, and notes its list on the board.
    Outside(&'a (dyn Fn(&Question<'_>, &Scoreboard) + Sync)),
}

/// The scores so far, over any number of splits of one catalogue.
pub(super) struct Exam<'a> {
    trial: &'a Trial,
    run: &'a Run,
    queries: AtomicU64,
    model: Scoreboard,
    popularity: Scoreboard,
    co_occurrence: Option<Scoreboard>,
    tables: RunAllowance<'a>,
}

impl<'a> Exam<'a> {
    /// For a catalogue of so many `items`, and lists that can have at most `longest_list`.
    pub(super) fn new(trial: &'a Trial, items: usize, longest_list: usize, run: &'a Run) -> Flow<Self> {
        let tables = RunAllowance::new(run);
        let board = || Scoreboard::new(trial.k.min(longest_list), items, &tables);
        let (model, popularity) = (board()?, board()?);
        Ok(Self { trial, run, queries: AtomicU64::new(0), model, popularity, co_occurrence: None, tables })
    }

    /// The queries so far.
    pub(super) fn queries(&self) -> u64 {
        self.queries.load(Relaxed)
    }

    /// Makes the baseline of co-occurrence, which recommends only `allowed` items if any are given.
    pub(super) fn baseline<T>(
        &mut self,
        training: &TransactionDb<T>,
        allowed: Option<&[Popularity]>,
        tables: &RunAllowance<'_>,
    ) -> Flow<Recommender<T>> {
        if self.co_occurrence.is_none() {
            self.co_occurrence = Some(self.model.like(&self.tables)?);
        }
        tables.claim(training.labels().len() * PopularityOrder::BYTES_PER_ITEM)?;
        let order = PopularityOrder::new(training.origin());
        let is_barred = |item: &Popularity| allowed.is_some_and(|allowed| allowed.binary_search(item).is_err());
        let mut barred = tables.vec(order.occurring - allowed.map_or(order.occurring, <[_]>::len))?;
        barred.extend(Popularity::first(order.occurring).filter(is_barred).map(|item| order.id(item)));
        let rules = learn::co_occurrence_rules(training, &order, &barred, tables)?;
        RuleIndex::new(rules, order, (Scoring::SummedConfidence, Vec::new()), &barred, tables).map(Recommender::new)
    }

    /// Asks at most `most` queries of `test`. The catalogue and the popular items are those of `reference`: the
    /// [baseline](Self::baseline) if one was made, and else the model itself.
    pub(super) fn sit<T: Hash + Eq + Send + Sync>(
        &self,
        examinee: Examinee<'_, T>,
        reference: &Recommender<T>,
        test: &TransactionDb<T>,
        most: u64,
    ) -> Flow {
        let (tables, baskets, index, k) =
            (self.tables.temporary(), test.whole_baskets()?, &*reference.index, self.trial.k);
        let questions = Questions::new(baskets, self.trial, most, &tables)?;
        tables.claim(test.labels().len() * size_of::<Option<u32>>())?;
        let own_ids = test.origin().ids_in(&index.rules.origin);
        let known = |&id: &u32| index.occurring(own_ids[id as usize]?);
        let longest = baskets.rows().map(|(ids, _)| ids.len()).max().unwrap_or(0);
        let per_piece = QUERIES_PER_PIECE.max(questions.len().div_ceil(MOST_PIECES));

        let ask_piece = |(): &mut (), piece: usize| {
            let scratch = tables.temporary();
            let (mut items, mut cart, mut cart_row) = (scratch.vec(longest)?, Cart::default(), None);
            let mut cart_lease = self.run.ledger.open();
            let first = piece as u64 * per_piece;
            questions.ask(first..questions.len().min(first + per_piece), &mut items, |question| {
                self.run.check()?;
                let hidden = known(&question.hidden);
                if question.whole_row.is_none() || question.whole_row != cart_row {
                    let ids = question.whole_row.map_or(question.cart, |row| baskets.row(row));
                    drop(std::mem::take(&mut cart));
                    let sums = index.order.len().min(ids.len().saturating_mul(SUMS_PER_ITEM));
                    cart_lease.resize((ids.len() * Cart::BYTES_PER_ITEM + sums * size_of::<Sum>()) as u128)?;
                    (cart, cart_row) = (Cart::new(ids.iter().filter_map(known).collect()), question.whole_row);
                }
                cart.hide(hidden.filter(|_| cart_row.is_some()));
                let entry = |item: Popularity| (Some(index.order.id(item)), Some(item) == hidden);
                let ask = |model: &Recommender<T>, board: &Scoreboard| {
                    board.record(model.rank(&cart, k, |_| true).iter().map(|pick| entry(pick.item)), question.times);
                };
                match examinee {
                    Examinee::Own(model) => ask(model, &self.model),
                    Examinee::Outside(answer) => answer(&question, &self.model),
                }
                self.co_occurrence.iter().for_each(|board| ask(reference, board));
                let popular = index.fillers.iter().copied().filter(|&item| !cart.contains(item));
                self.popularity.record(popular.map(entry), question.times);
                self.queries.fetch_add(question.times, Relaxed);
                Ok(())
            })
        };
        map_pieces(questions.len().div_ceil(per_piece) as usize, self.run, ask_piece).map(drop)
    }

    pub(super) fn finish<T>(self, training: &Origin<T>) -> Flow<Evaluation> {
        let scores = |board: &Scoreboard| board.scores(self.queries(), training, &self.tables);
        Ok(Evaluation {
            k: self.trial.k,
            recommender: scores(&self.model)?,
            co_occurrence: self.co_occurrence.as_ref().map(scores).transpose()?,
            popularity: scores(&self.popularity)?,
        })
    }
}
