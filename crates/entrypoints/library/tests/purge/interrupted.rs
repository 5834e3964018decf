//! Interrupts a purge at every step. The archive verifies, and a second purge finishes the job.

use std::path::PathBuf;

use hoarder_failpoints::{Failpoints, Fault, Unsynced};
use session_hoarder::{Outcome, Purge, Result, Skip};

use crate::{
    secret::traces,
    support::{World, append, bash_result},
    tools::{Image, process, quick_world, tracking, wait},
};

/// The session `a`, which shares a sidecar with `b`.
struct Scenario {
    world: World,
    path: PathBuf,
    start: Image,
    steps: Vec<&'static str>,
}

impl Scenario {
    fn new() -> Self {
        let world = quick_world();
        let path = wait(world.leak("a"));
        for file in [&path, &world.session("b")] {
            append(file, bash_result("e9", &world.spill(2, "shared")));
            wait(world.checkpoint(file));
        }
        let mut scenario = Self { start: Image::of(&world), world, path, steps: Vec::new() };
        let (counting, result) = scenario.run(None);
        result.unwrap();
        scenario.steps = counting.steps();
        scenario
    }

    fn run(&self, fault: Option<(usize, Fault)>) -> (Failpoints, Result<Purge>) {
        self.start.install(&self.world);
        let preview = wait(self.world.hoarder().preview_purge("a")).unwrap();
        let failpoints = tracking(&self.world);
        if let Some((step, fault)) = fault {
            failpoints.fail_at(step, fault);
        }
        let result = wait(process(&self.world, &failpoints).purge(preview));
        (failpoints, result)
    }

    fn assert_finishes(&self, case: &str) {
        let world = &self.world;
        let verification = wait(world.hoarder().verify()).unwrap();
        assert!(verification.is_sound(), "{case}: {verification:?}");
        let remains = wait(world.purge("a")).remains;
        assert_eq!(remains.files, std::slice::from_ref(&self.path), "{case}");
        assert_eq!((remains.sidecars.len(), remains.shared_objects.len()), (2, 1), "{case}");
        self.assert_purged(case);
    }

    fn assert_purged(&self, case: &str) {
        let outcome = wait(self.world.checkpoint(&self.path)).outcome;
        assert_eq!(outcome, Outcome::Skipped(Skip::Purged), "{case}");
        assert_eq!(traces(&self.world.archive()), [] as [PathBuf; 0], "{case}");
        assert_eq!(wait(self.world.sidecars("b")), ["shared"], "{case}");
    }
}

fn sweep(fault: Fault) {
    let scenario = Scenario::new();
    for (step, name) in scenario.steps.iter().enumerate() {
        if fault != Fault::DiskFull || Fault::needs_space(name) {
            let (failpoints, _) = scenario.run(Some((step, fault)));
            assert_eq!(failpoints.fired(), Some(*name));
            scenario.assert_finishes(&format!("{fault:?} at step {step}, {name}"));
        }
    }
}

#[test]
fn by_a_crash() {
    sweep(Fault::Crash);
}

#[test]
fn by_one_failed_step() {
    sweep(Fault::Once);
}

#[test]
fn by_a_full_disk() {
    sweep(Fault::DiskFull);
}

/// SQLite's syncs are not seen by the model of the disk, which would only bring the old index back.
fn cut_the_power(scenario: &Scenario, failpoints: &Failpoints, unsynced: Unsynced) {
    Image::after_power_cut(failpoints, unsynced).install(&scenario.world);
    for name in ["index.db", "index.db-wal", "index.db-shm"] {
        drop(std::fs::remove_file(scenario.world.archive().join(name)));
    }
}

#[test]
fn by_a_power_cut() {
    let scenario = Scenario::new();
    let changes = |name: &str| ["remove", "move", "sync"].iter().any(|it| name.starts_with(it));
    for step in (1..scenario.steps.len()).filter(|step| changes(scenario.steps[step - 1])) {
        for unsynced in [Unsynced::Dropped, Unsynced::Seeded(step as u64)] {
            let (failpoints, _) = scenario.run(Some((step, Fault::Crash)));
            cut_the_power(&scenario, &failpoints, unsynced);
            scenario.assert_finishes(&format!("{unsynced:?} at step {step}"));
        }
    }
}

#[test]
fn a_finished_purge_survives_a_power_cut() {
    let scenario = Scenario::new();
    let (failpoints, result) = scenario.run(None);
    result.unwrap();
    cut_the_power(&scenario, &failpoints, Unsynced::Dropped);
    scenario.assert_purged("after the cut");
}
