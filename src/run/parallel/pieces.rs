//! Sharing work that comes in numbered pieces.

use std::ops::Range;
use std::sync::Mutex;

use super::{Status, Task, complete, lock, unwrap_lock};
use crate::run::{Flow, Output, Position, Run, Sink};

/// Gives `work(scratch, piece)` for each of `0..pieces`, in order, and reports that as progress. A piece
/// should take about a millisecond or more, and look at the limits if it takes many. A `scratch` serves one
/// piece after another on any thread, and there is at most one for each thread.
pub(crate) fn map_pieces<S: Default + Send, V: Send>(
    pieces: usize,
    run: &Run,
    work: impl Fn(&mut S, usize) -> Flow<V> + Sync,
) -> Flow<Vec<V>> {
    run.plan_steps(pieces);
    map_pieces_quietly(pieces, run, |scratch, piece| work(scratch, piece).inspect(|_| run.complete_steps(1)))
}

/// Like [`map_pieces`], for work that is not measured as progress.
pub(crate) fn map_pieces_quietly<S: Default + Send, V: Send>(
    pieces: usize,
    run: &Run,
    work: impl Fn(&mut S, usize) -> Flow<V> + Sync,
) -> Flow<Vec<V>> {
    let (spare, done) = (Mutex::new(Vec::new()), Mutex::new(Vec::with_capacity(pieces)));
    let do_piece = |piece: usize| {
        let mut scratch = lock(&spare).pop().unwrap_or_default();
        let value = work(&mut scratch, piece)?;
        lock(&spare).push(scratch);
        lock(&done).push((piece, value));
        Ok(())
    };
    if pieces == 1 { do_piece(0) } else { complete(Pieces { left: 0..pieces, do_piece: &do_piece }, &Nowhere, run) }?;
    let mut done = unwrap_lock(done);
    done.sort_unstable_by_key(|&(piece, _)| piece);
    Ok(done.into_iter().map(|(_, value)| value).collect())
}

struct Pieces<'a> {
    left: Range<usize>,
    do_piece: &'a (dyn Fn(usize) -> Flow + Sync),
}

impl Task for Pieces<'_> {
    type Record = ();

    const SOLO_PAUSES: usize = 0;

    fn advance(&mut self, _floor: u32, _sink: &mut dyn Sink<()>) -> Flow<Status> {
        self.left.next().map_or(Ok(()), self.do_piece)?;
        Ok(if self.left.is_empty() { Status::Done } else { Status::Paused })
    }

    fn split(&mut self) -> Option<Self> {
        let later = self.left.start + self.left.len().div_ceil(2)..self.left.end;
        self.left.end = later.start;
        (!later.is_empty()).then_some(Self { left: later, ..*self })
    }
}

struct Nowhere;

impl Output<()> for Nowhere {
    fn open(&self, _position: &Position) -> Box<dyn Sink<()> + '_> {
        Box::new(Self)
    }
}

impl Sink<()> for Nowhere {
    fn accept(&mut self, _ids: &[u32], _records: &[()]) -> Flow {
        Ok(())
    }
}
