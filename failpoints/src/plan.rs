//! Which step fails, and how.

use std::{
    io::{self, ErrorKind},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    Failpoints,
    power::{Platter, Unsynced},
};

/// What happens at the chosen step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// That step fails, and the later ones work.
    Once,
    /// That step and all later ones fail. Not even clean-up runs, as when a process is killed.
    Crash,
    /// From that step on, whatever needs space fails as on a full disk.
    DiskFull,
}

#[derive(Debug, Default)]
pub(crate) struct Plan(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    steps: Vec<&'static str>,
    fault: Option<(usize, Fault)>,
    fired: Option<&'static str>,
    platter: Option<Platter>,
}

impl Plan {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn step(&self, name: &'static str) -> io::Result<()> {
        let mut state = self.state();
        let index = state.steps.len();
        state.steps.push(name);
        let kind = match state.fault {
            Some((at, Fault::Once)) if index == at => ErrorKind::Other,
            Some((at, Fault::Crash)) if index >= at => ErrorKind::Other,
            Some((at, Fault::DiskFull))
                if index >= at && (name.starts_with("write") || name.starts_with("create")) =>
            {
                ErrorKind::StorageFull
            }
            _ => return Ok(()),
        };
        state.fired.get_or_insert(name);
        Err(io::Error::new(kind, format!("injected fault at step {index}, {name}")))
    }

    pub fn synced(&self, path: &Path) {
        if let Some(platter) = &mut self.state().platter {
            platter.record(path).expect("what was just synced can be read");
        }
    }
}

impl Failpoints {
    /// Failpoints that count steps, and fail none until told to.
    pub fn new() -> Self {
        Self { plan: Some(Arc::default()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.plan.as_ref().expect("made by Failpoints::new").state()
    }

    /// Counts from 0 again, and lets `fault` strike at that `step`.
    pub fn fail_at(&self, step: usize, fault: Fault) {
        self.heal();
        self.state().fault = Some((step, fault));
    }

    /// Counts from 0 again, with no fault.
    pub fn heal(&self) {
        let mut state = self.state();
        *state = State { platter: state.platter.take(), ..State::default() };
    }

    /// The first step that was failed, if the work got that far.
    pub fn fired(&self) -> Option<&'static str> {
        self.state().fired
    }

    /// The steps counted so far.
    pub fn steps(&self) -> Vec<&'static str> {
        self.state().steps.clone()
    }

    /// Takes all that is in `root` as durable, and from now on only what is synced.
    pub fn track_durability(&self, root: &Path) -> io::Result<()> {
        self.state().platter = Some(Platter::of(root)?);
        Ok(())
    }

    /// Writes to the new folder `into` what the tracked one would hold had the power just failed.
    pub fn after_power_cut(&self, into: &Path, unsynced: Unsynced) -> io::Result<()> {
        let state = self.state();
        state.platter.as_ref().expect("durability is tracked").survive(into, unsynced)
    }
}
