use std::{
    sync::{Arc, Condvar, Mutex},
    time::Duration,
};

use crate::{Error, Result, locked};

/// Tells running work to stop at its next step. Clones share one signal.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<(Mutex<bool>, Condvar)>);

impl Cancel {
    /// Raises the signal. It cannot be lowered again.
    pub fn raise(&self) {
        *locked(&self.0.0) = true;
        self.0.1.notify_all();
    }

    /// Fails with [`Error::Cancelled`] once the signal is raised.
    pub fn check(&self) -> Result<()> {
        let raised = *locked(&self.0.0);
        if raised { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Waits for `duration`, or fails as soon as the signal is raised.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let raised = locked(&self.0.0);
        drop(self.0.1.wait_timeout_while(raised, duration, |raised| !*raised));
        self.check()
    }
}
