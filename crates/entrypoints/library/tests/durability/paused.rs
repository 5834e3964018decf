//! A job that is held at one of its steps, while a test acts.

use std::{
    pin::Pin,
    sync::mpsc::{self, Sender},
    task::{Context, Waker},
};

use hoarder_failpoints::Failpoints;
use session_hoarder::{Result, Warning};
use tokio::runtime::{Builder, Runtime};

use crate::scenario::Scenario;

pub struct Paused {
    future: Pin<Box<dyn Future<Output = Result<Vec<Warning>>>>>,
    /// The job goes on when this is dropped.
    hold: Sender<()>,
    /// Dropping this waits for the job's thread.
    runtime: Runtime,
}

impl Paused {
    /// Starts the scenario's job, and returns once it is about to take `step`.
    pub fn at(scenario: &Scenario, step: usize) -> Self {
        let ((arrive, arrived), (hold, held)) = (mpsc::channel(), mpsc::channel());
        let failpoints = Failpoints::new();
        failpoints.before(step, move || {
            arrive.send(()).unwrap();
            held.recv().unwrap_err();
        });
        let runtime = Builder::new_current_thread().build().unwrap();
        let mut future = Box::pin(scenario.job(&failpoints));
        // A job can run on several threads in turn, and each starts only when the future is polled.
        let has_arrived = (0..6000).any(|_| {
            let _inside = runtime.enter();
            let poll = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            assert!(poll.is_pending(), "the job ended before step {step}");
            arrived.recv_timeout(std::time::Duration::from_millis(10)).is_ok()
        });
        assert!(has_arrived, "the job takes step {step}");
        Self { future, hold, runtime }
    }

    pub fn finish(self) -> Result<Vec<Warning>> {
        drop(self.hold);
        self.runtime.block_on(self.future)
    }

    /// Drops the job's future, and waits until its work has stopped.
    pub fn cancel(self) {
        drop(self.future);
        drop(self.hold);
        drop(self.runtime);
    }
}
