//! One of the eight: it changes its own sessions, runs commands, and notes what they acknowledge.

use std::thread;

use fastrand::Rng;
use serde_json::Value;

use crate::{
    Soak,
    faults::Met,
    kill::{self, Aim, Depth, End},
    machine::Machine,
    promises::Claim,
    purges::DOOMED,
    session::{Session, WORDS},
    tally::Tally,
    verdict::Verdict,
};

/// How many of its latest sessions a worker goes on with.
const ACTIVE: usize = 3;

pub struct Worker<'a> {
    soak: &'a Soak,
    number: usize,
    rng: Rng,
    pub sessions: Vec<Session<'a>>,
    pub claims: Vec<Claim>,
    /// The sessions whose purge it has begun.
    pub purged: Vec<Session<'a>>,
}

impl<'a> Worker<'a> {
    pub fn new(soak: &'a Soak, number: usize, mut rng: Rng) -> Self {
        let first = Session::new(&soak.machines[0], format!("w{number}-0-s"), &mut rng);
        Self { soak, number, rng, sessions: vec![first], claims: Vec::new(), purged: Vec::new() }
    }

    pub fn work(&mut self) {
        let _stop = StopOnPanic(self.soak);
        while !self.soak.tally.lock().unwrap().is_over() {
            let session =
                self.sessions.len() - 1 - self.rng.usize(..self.sessions.len().min(ACTIVE));
            let (own, path) = (self.sessions[session].machine, self.sessions[session].path.clone());
            let [first, second] = &self.soak.machines;
            let word = self.rng.choice(WORDS).unwrap();
            match self.rng.u8(..32) {
                0..7 => self.checkpoint(session, &["import", path.to_str().unwrap()]),
                7..14 => self.checkpoint(session, &["import"]),
                14..22 => self.checkpoint(session, &["sync"]),
                22..24 => drop(self.run(own, &["prune", "--yes"])),
                24 => drop(self.run(first, &["pull"])),
                25 => drop(self.run(second, &["pull"])),
                26 => drop(self.run(second, &["search", word])),
                27 => drop(self.run(second, &["sync"])),
                28..30 => self.purge(own),
                _ => drop(self.run(first, &["search", word])),
            }
        }
    }

    fn checkpoint(&mut self, session: usize, args: &[&str]) {
        self.change(session);
        let machine = self.sessions[session].machine;
        let Some(report) = self.run(machine, args) else { return };
        let Some(revisions) = report["revisions"].as_array() else { return };
        let kept = revisions.iter().filter(|it| !it["id"].as_str().unwrap().starts_with(DOOMED));
        self.claims.extend(kept.map(|it| Claim::reported(machine, it)));

        // Nobody else writes this file, so unless it is said to have failed it is saved as it is.
        let session = &self.sessions[session];
        let mut failed = report["failures"].as_array().unwrap().iter();
        if !failed.any(|it| it["path"].as_str() == session.path.to_str()) {
            self.claims.push(Claim::saved(session));
        }
    }

    /// Purges a new session, which the other machine may have pulled by then, or be pulling.
    fn purge(&mut self, machine: &'a Machine) {
        let id = format!("{DOOMED}-{}-{}-s", self.number, self.rng.u64(..));
        let session = Session::new(machine, id, &mut self.rng);
        // Most commands are killed, which would leave few sessions to purge.
        let is_synced =
            self.run_with(None, machine, &["sync"]).is_some_and(|it| it["failures"][0].is_null());
        if is_synced {
            self.run(machine, &["purge", &session.id, "--remote", "--yes"]);
            self.purged.push(session);
        }
    }

    fn change(&mut self, index: usize) {
        let (session, rng) = (&self.sessions[index], &mut self.rng);
        let id = format!("w{}-{}-s", self.number, self.sessions.len());
        let other = self.soak.machines.iter().find(|it| it.name != session.machine.name).unwrap();
        let has_copy = self.sessions.iter().filter(|it| it.id == session.id).count() > 1;
        let new = match rng.u8(..40) {
            0 => Session::new(&self.soak.machines[0], id, rng),
            1..3 => session.fork(id, rng),
            3..5 if !has_copy => session.carried_to(other, rng),
            _ => return self.sessions[index].change(rng),
        };
        self.sessions.push(new);
    }

    /// The report of the command, unless it was killed.
    fn run(&mut self, machine: &Machine, args: &[&str]) -> Option<Value> {
        let aim = self.aim(args[0]);
        self.run_with(aim, machine, args)
    }

    fn run_with(&self, aim: Option<Aim>, machine: &Machine, args: &[&str]) -> Option<Value> {
        let Soak { faults, machines, tally, .. } = self.soak;
        let (kind, can_fill) = (args[0], machine.name == machines[0].name);
        let before = faults.advance();
        let command = machine.command(args, before.file_size_limit.filter(|_| can_fill));
        match kill::run(command, &machine.archive(), aim) {
            End::Killed(depth) => {
                tally.lock().unwrap().killed(kind, depth);
                None
            }
            End::Finished(output, took) => {
                let met = faults.since(&before);
                let met = Met { full_disk: met.full_disk && can_fill, ..met };
                let verdict = Verdict::of(kind, &output, met).unwrap_or_else(|fault| {
                    let stderr = String::from_utf8_lossy(&output.stderr);
                    panic!("{args:?} on the {} machine, {met:?}: {fault}\n{stderr}", machine.name)
                });
                tally.lock().unwrap().finished(kind, verdict, took, faults.proxy.spoiled());
                Some(serde_json::from_slice(&output.stdout).unwrap())
            }
        }
    }

    /// Kills are spread over the time that such a command takes on this machine, at this load.
    fn aim(&mut self, kind: &str) -> Option<Aim> {
        let (part, spared) = (self.rng.f64(), self.rng.u8(..5) == 0);
        let depth = self.rng.choice([Depth::Outside, Depth::Inside, Depth::Writing]).unwrap();
        let usual = self.soak.tally.lock().unwrap().usual_time(kind).filter(|_| !spared)?;
        let latest = usual.mul_f64(part);
        Some(Aim {
            depth,
            earliest: if depth == Depth::Outside { latest } else { latest / 3 },
            latest,
        })
    }
}

/// One worker's failure ends the run for all.
struct StopOnPanic<'a>(&'a Soak);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            drop(self.0.tally.lock().as_deref_mut().map(Tally::abandon));
        }
    }
}
