//! Handing batches to the caller as they are found.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Mutex;

use crate::run::parallel::unwrap_lock;
use crate::run::{Flow, Output, Position, Run, Sink, Stop};
use crate::{Error, Result};

/// Why a stream ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// Every result was delivered.
    Finished,
    /// The callback returned [`ControlFlow::Break`].
    Callback,
    /// There are more results than [`Control::max_results`](crate::Control::max_results).
    ResultLimit,
    /// A [`CancelToken`](crate::CancelToken) was cancelled.
    Cancelled,
    /// The [deadline](crate::Control::deadline) passed.
    DeadlineExceeded,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finished => "finished",
            Self::Callback => "stopped by the callback",
            Self::ResultLimit => "stopped at the result limit",
            Self::Cancelled => "cancelled",
            Self::DeadlineExceeded => "stopped at the deadline",
        })
    }
}

/// How a stream ended. What it delivered is correct even if it stopped early.
///
/// ```
/// use std::ops::ControlFlow;
/// use arules::{Control, Eclat, FrequentItemsetMiner, Query, StopReason, Support, TransactionDb};
///
/// let db = TransactionDb::from_iter([0..40]);
/// let query = Query::new(Support::Count(1)).control(Control::new().max_results(5));
/// let summary = Eclat::new().stream(&db, query, |_batch| ControlFlow::Continue(()))?;
/// assert_eq!(summary.delivered(), 5);
/// assert_eq!(summary.stop_reason(), StopReason::ResultLimit);
/// assert_eq!(summary.stop_reason().to_string(), "stopped at the result limit");
/// assert!(!summary.is_complete());
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamSummary {
    delivered: u64,
    stop_reason: StopReason,
}

impl StreamSummary {
    /// The number of results delivered.
    pub fn delivered(&self) -> u64 {
        self.delivered
    }

    /// Why the stream ended.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }

    /// Whether every result was delivered.
    pub fn is_complete(&self) -> bool {
        self.stop_reason == StopReason::Finished
    }
}

/// Lets one thread at a time reach a stream's receiver, and none once the stream has stopped.
pub(crate) struct Gate<'a, Receiver> {
    run: &'a Run,
    /// The receiver, and what closed the gate.
    state: Mutex<(Receiver, Option<Result<StopReason>>)>,
}

impl<'a, Receiver> Gate<'a, Receiver> {
    pub(crate) fn new(run: &'a Run, receiver: Receiver) -> Self {
        run.expect_callbacks();
        Self { run, state: Mutex::new((receiver, None)) }
    }

    /// Offers `results` results. `send` is told how many of them the result limit lets through.
    pub(crate) fn deliver(
        &self,
        results: usize,
        send: impl FnOnce(&mut Receiver, usize) -> Result<ControlFlow<()>>,
    ) -> Flow {
        // A poisoned lock means that the receiver panicked, and that panic is on its way up.
        let (receiver, closed @ None) = &mut *self.state.lock().map_err(|_| Stop::Declined)? else {
            return Err(Stop::Declined);
        };
        self.run.check()?;
        let allowed = self.run.results_left().min(results as u64) as usize;
        self.run.add_results(allowed as u128)?;
        let flow = if allowed == 0 { Ok(ControlFlow::Continue(())) } else { send(receiver, allowed) };
        *closed = Some(match flow {
            Ok(ControlFlow::Continue(())) if allowed == results => return Ok(()),
            Ok(ControlFlow::Continue(())) => Ok(StopReason::ResultLimit),
            Ok(ControlFlow::Break(())) => Ok(StopReason::Callback),
            Err(error) => Err(error),
        });
        Err(Stop::Declined)
    }

    /// Explains how the search that fed this gate ended.
    pub(crate) fn close(self, search: Flow) -> Result<StreamSummary> {
        let stop_reason = match (unwrap_lock(self.state).1, search.map_err(Error::from)) {
            (Some(cause), _) => cause?,
            (None, Ok(())) => StopReason::Finished,
            (None, Err(Error::Cancelled)) => StopReason::Cancelled,
            (None, Err(Error::DeadlineExceeded)) => StopReason::DeadlineExceeded,
            (None, Err(error)) => return Err(error),
        };
        if stop_reason != StopReason::Finished {
            self.run.cut_short();
        }
        Ok(StreamSummary { delivered: self.run.results(), stop_reason })
    }
}

type Callback<'a, R> = &'a mut (dyn FnMut(&[u32], &[R]) -> ControlFlow<()> + Send);

/// The output that passes each batch to a callback.
pub(crate) type Streamer<'a, R> = Gate<'a, Callback<'a, R>>;

impl<R> Output<R> for Streamer<'_, R> {
    fn open(&self, _position: &Position) -> Box<dyn Sink<R> + '_> {
        Box::new(self)
    }
}

impl<R> Sink<R> for &Streamer<'_, R> {
    fn accept(&mut self, ids: &[u32], records: &[R]) -> Flow {
        self.deliver(records.len(), |callback, allowed| Ok(callback(ids, &records[..allowed])))
    }
}
