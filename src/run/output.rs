//! How a task's records travel: in batches, each a flat buffer of item ids and records that point into it.

use super::Flow;

/// Takes the batches of one task, in order.
pub(crate) trait Sink<R>: Send {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Flow;

    /// Passes on whatever is still held back.
    fn finish(&mut self) -> Flow {
        Ok(())
    }
}

/// Where the records of one phase go.
pub(crate) trait Output<R>: Sync {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_>;

    /// Fails if the output is sure to refuse this many more records, of this many bytes in all.
    fn foresee(&self, _size: &dyn Fn() -> (u128, u128)) -> Flow {
        Ok(())
    }

    /// No record with a lower count is wanted any more.
    fn floor(&self) -> u32 {
        0
    }
}

/// Puts one of several searches, whose results follow each other in the order of `part`, into an output.
pub(crate) struct InPart<'a, R> {
    pub(crate) part: u64,
    pub(crate) inner: &'a dyn Output<R>,
}

impl<R> Output<R> for InPart<'_, R> {
    fn open(&self, position: &Position) -> Box<dyn Sink<R> + '_> {
        let mut position = position.clone();
        position.path.insert(0, self.part);
        self.inner.open(&position)
    }
}

/// A task's place in the order in which one thread would have found the results.
#[derive(Clone, Debug, Default)]
pub(crate) struct Position {
    pub(crate) path: Vec<u64>,
    #[cfg(feature = "rayon")]
    forks: u64,
}

#[cfg(feature = "rayon")]
impl Position {
    /// The position for the last part of this task's remaining work: after this task, and before
    /// the parts that it gave away earlier.
    pub(crate) fn fork(&mut self) -> Self {
        self.forks += 1;
        let path = self.path.iter().copied().chain([u64::MAX - self.forks]).collect();
        Self { path, forks: 0 }
    }
}
