//! Counting sets without spelling them out.

use super::Step;
use crate::Result;
use crate::query::{Lengths, Monitor};
use crate::results::{Output, Position, Sink};

/// Adds each family's size to the monitor's count of results.
#[derive(Clone, Copy)]
pub(crate) struct CountOutput<'a> {
    pub(crate) monitor: &'a Monitor<'a>,
    pub(crate) lengths: Lengths,
}

impl Output<Step> for CountOutput<'_> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(*self)
    }
}

impl Sink<Step> for CountOutput<'_> {
    fn accept(&mut self, _ids: &[u32], steps: &[Step]) -> Result<()> {
        self.monitor.add_results(steps.iter().map(|step| step.size(self.lengths).0).sum())
    }
}
