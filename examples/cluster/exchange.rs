//! The two exchanges that the job needs, on timely dataflow.

use std::sync::mpsc;
use std::time::Duration;

use arules::CancelToken;
use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{Exchange, Input, Operator, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

use crate::Failure;

/// This process's worker, and whether the connection to another was lost.
pub struct Cluster<'a> {
    pub worker: &'a mut Worker,
    pub lost: &'a CancelToken,
}

impl Cluster<'_> {
    /// Lets `produce` send messages to any process, and hands those for this one to `receive`. It
    /// ends once every process has sent everything.
    pub fn shuffle<M: ExchangeData + Clone>(
        &mut self,
        produce: impl FnOnce(&mut dyn FnMut(usize, M) -> Result<(), Failure>) -> Result<(), Failure>,
        mut receive: impl FnMut(M) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (mut input, probe, (arrived, inbox)) = (InputHandle::new(), ProbeHandle::new(), mpsc::channel());
        self.worker.dataflow::<u64, _, _>(|scope| {
            let addressed = scope.input_from(&mut input).container::<Vec<(usize, M)>>().exchange(|&(to, _)| to as u64);
            let drained = addressed.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(Pipeline, "inbox", |_, _| {
                move |input, _| input.for_each(|_, messages| drop(arrived.send(std::mem::take(messages))))
            });
            drained.probe_with(&probe);
        });
        let mut step = |patience: Duration| {
            self.worker.step_or_park(Some(patience));
            if self.lost.is_cancelled() {
                return Err(arules::Error::Cancelled.into());
            }
            inbox.try_iter().flatten().try_for_each(|(_, message)| receive(message))
        };
        produce(&mut |to, message| {
            input.send((to, message));
            input.flush();
            step(Duration::ZERO)
        })?;
        input.close();
        while !probe.done() {
            step(Duration::from_millis(20))?;
        }
        Ok(())
    }

    /// Every process's `message`, in the order of the processes.
    pub fn gather<M: ExchangeData + Clone>(&mut self, message: M) -> Result<Vec<M>, Failure> {
        let (process, processes, mut all) = (self.worker.index(), self.worker.peers(), Vec::new());
        self.shuffle(
            |send| (0..processes).try_for_each(|to| send(to, (process, message.clone()))),
            |numbered| {
                all.push(numbered);
                Ok(())
            },
        )?;
        all.sort_by_key(|&(process, _)| process);
        Ok(all.into_iter().map(|(_, message)| message).collect())
    }
}
