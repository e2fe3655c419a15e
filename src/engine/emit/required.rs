//! Adding required items to every set that a search finds without them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Step, send_sets};
use crate::run::{Flow, Output, Position, Sink};

/// Puts `items` beneath every step.
pub(crate) struct RequiredOutput<'a> {
    items: &'a [u32],
    inner: &'a dyn Output<Step>,
    /// Whether the search reported the empty set, which stands for `items` alone.
    saw_empty_set: AtomicBool,
}

impl<'a> RequiredOutput<'a> {
    pub(crate) fn new(items: &'a [u32], inner: &'a dyn Output<Step>) -> Self {
        Self { items, inner, saw_empty_set: AtomicBool::new(false) }
    }

    /// Reports the required items alone, with their `count`, unless the search did.
    pub(crate) fn finish(self, count: u32) -> Flow {
        if self.saw_empty_set.into_inner() { Ok(()) } else { send_sets([(self.items, count)].into_iter(), self.inner) }
    }
}

impl Output<Step> for RequiredOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(RequiredSink { output: self, inner: self.inner.open(position), ids: Vec::new(), steps: Vec::new() })
    }

    fn floor(&self) -> u32 {
        self.inner.floor()
    }
}

struct RequiredSink<'a> {
    output: &'a RequiredOutput<'a>,
    inner: Box<dyn Sink<Step> + 'a>,
    ids: Vec<u32>,
    steps: Vec<Step>,
}

impl Sink<Step> for RequiredSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Flow {
        let items = self.output.items;
        self.ids.clear();
        self.ids.extend(ids.iter().chain(items));
        self.steps.clear();
        self.steps.push(Step { start: ids.len() as u32, ..Step::default().child(items.len(), 0, 0) });
        for &step in steps {
            if step.required == 0 && step.count > 0 {
                self.output.saw_empty_set.store(true, Relaxed);
            }
            let [kept_required, required] = [step.kept_required, step.required].map(|len| len + items.len() as u32);
            self.steps.push(Step { kept_required, required, ..step });
        }
        self.inner.accept(&self.ids, &self.steps)
    }

    fn finish(&mut self) -> Flow {
        self.inner.finish()
    }
}
