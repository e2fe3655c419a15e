//! Counting sets without spelling them out.

use super::Step;
use crate::query::Lengths;
use crate::run::{Flow, Output, Position, Sink};

/// Tells `add` how many sets each batch of families has.
#[derive(Clone, Copy)]
pub(crate) struct CountOutput<'a> {
    pub(crate) lengths: Lengths,
    pub(crate) add: &'a (dyn Fn(u128) -> Flow + Sync),
}

impl Output<Step> for CountOutput<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(*self)
    }
}

impl Sink<Step> for CountOutput<'_> {
    fn accept(&mut self, _ids: &[u32], steps: &[Step]) -> Flow {
        (self.add)(steps.iter().map(|step| step.size(self.lengths).0).sum())
    }
}
