use std::{
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

use crate::{Error, Result};

/// Tells running work to stop at its next step. Clones share one signal.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<(Mutex<bool>, Condvar)>);

impl Cancel {
    /// Raises the signal. It cannot be lowered again.
    pub fn raise(&self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.0.1.notify_all();
    }

    /// Fails with [`Error::Cancelled`] once the signal is raised.
    pub fn check(&self) -> Result<()> {
        let raised = *self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        if raised { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Waits for `duration`, or fails as soon as the signal is raised.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let raised = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.0.1.wait_timeout_while(raised, duration, |raised| !*raised));
        self.check()
    }
}
