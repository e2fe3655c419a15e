//! Sending sets that were not found by a search.

use super::{Log, Step};
use crate::run::{Flow, Output, Position, Sink};

/// Sends sets to an output, one by one and in order.
pub(crate) struct SetSender<'a> {
    log: Log,
    sink: Box<dyn Sink<Step> + 'a>,
}

impl<'a> SetSender<'a> {
    pub(crate) fn new(output: &'a dyn Output<Step>) -> Self {
        Self { log: Log::default(), sink: output.open(&Position::default()) }
    }

    #[inline]
    pub(crate) fn send(&mut self, ids: &[u32], count: u32) -> Flow {
        self.log.push_family(ids, &[], count);
        if self.log.is_full(0) { self.log.flush(&mut *self.sink, std::iter::empty()) } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> Flow {
        self.log.flush(&mut *self.sink, std::iter::empty())?;
        self.sink.finish()
    }
}

/// Sends sets with their counts, in order.
pub(crate) fn send_sets<'a>(mut sets: impl Iterator<Item = (&'a [u32], u32)>, output: &dyn Output<Step>) -> Flow {
    let mut sender = SetSender::new(output);
    sets.try_for_each(|(ids, count)| sender.send(ids, count))?;
    sender.finish()
}
