//! Which step fails, and how.

use std::{
    fmt,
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

impl Fault {
    /// Whether a full disk can fail the step `name`. Where space is allotted late, as on NFS, that
    /// only shows at the sync.
    pub fn needs_space(name: &str) -> bool {
        ["create", "write", "sync", "move"].iter().any(|verb| name.starts_with(verb))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Plan(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    steps: Vec<&'static str>,
    fault: Option<(usize, Fault)>,
    fired: Option<&'static str>,
    hook: Option<Hook>,
    platter: Option<Platter>,
}

struct Hook {
    step: usize,
    call: Box<dyn FnOnce() + Send>,
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").field("step", &self.step).finish_non_exhaustive()
    }
}

impl Plan {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn step(&self, name: &'static str) -> io::Result<()> {
        let mut state = self.state();
        let index = state.steps.len();
        state.steps.push(name);
        if let Some(hook) = state.hook.take_if(|hook| hook.step == index) {
            drop(state);
            (hook.call)();
            state = self.state();
        }
        let kind = match state.fault {
            Some((at, Fault::Once)) if index == at => ErrorKind::Other,
            Some((at, Fault::Crash)) if index >= at => ErrorKind::Other,
            Some((at, Fault::DiskFull)) if index >= at && Fault::needs_space(name) => {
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

    /// Counts from 0 again, and holds up that `step` until `call` returns.
    pub fn before(&self, step: usize, call: impl FnOnce() + Send + 'static) {
        self.heal();
        self.state().hook = Some(Hook { step, call: Box::new(call) });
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
