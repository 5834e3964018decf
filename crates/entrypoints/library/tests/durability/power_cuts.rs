//! Takes away what was not synced, which killing a process cannot do.

use hoarder_failpoints::{
    Failpoints, Fault,
    Unsynced::{self, Dropped, NamesOnly, Seeded},
};

use crate::{
    scenario::{Scenario, State},
    tools::{Image, remove_folder, tracking},
};

const CUTS: [Unsynced; 5] = [Dropped, NamesOnly, Seeded(1), Seeded(2), Seeded(3)];

in_every_scenario!(a_power_cut_at_any_step_leaves_the_old_state_or_the_new);
fn a_power_cut_at_any_step_leaves_the_old_state_or_the_new(scenario: &Scenario) {
    for step in steps_after_a_change(scenario) {
        let failpoints = killed_at(scenario, step);
        // Other seeds at each step try more outcomes for the same work.
        let cuts = [Dropped, NamesOnly, Seeded(step as u64), Seeded(!step as u64)];
        for (unsynced, image) in cuts.map(|it| (it, Image::after_power_cut(&failpoints, it))) {
            let case = format!("{unsynced:?} at step {step}, {}", scenario.steps[step]);
            image.install(&scenario.world);
            scenario.assert_old_or_new(&case);
            scenario.assert_catches_up(&case);
        }
    }
}

in_every_scenario!(a_finished_job_survives_a_power_cut_in_both_copies);
fn a_finished_job_survives_a_power_cut_in_both_copies(scenario: &Scenario) {
    scenario.reset();
    let failpoints = tracking(&scenario.world);
    scenario.run(&failpoints).unwrap();
    let acknowledged = State::of(&scenario.world);
    for (unsynced, image) in CUTS.map(|it| (it, Image::after_power_cut(&failpoints, it))) {
        let case = format!("{unsynced:?}");
        image.install(&scenario.world);
        scenario.assert_new(&case);
        assert_history_alone_restores(scenario, &acknowledged, &case);
    }
}

// The second process sees the first one's work, but nothing tells it whether that was synced.
in_every_scenario!(work_acknowledged_after_a_kill_survives_a_power_cut);
fn work_acknowledged_after_a_kill_survives_a_power_cut(scenario: &Scenario) {
    for step in steps_after_a_change(scenario) {
        let case = format!("killed at step {step}, {}", scenario.steps[step]);
        let failpoints = killed_at(scenario, step);
        failpoints.heal();
        scenario.run(&failpoints).unwrap();
        scenario.assert_new(&case);
        let acknowledged = State::of(&scenario.world);

        Image::after_power_cut(&failpoints, Dropped).install(&scenario.world);
        let now = scenario.assert_old_or_new(&case);
        assert_eq!(now.restorable, acknowledged.restorable, "{case}");
        assert_eq!(now.sidecars, acknowledged.sidecars, "{case}");
        assert_history_alone_restores(scenario, &acknowledged, &case);
    }
}

/// A cut after a step that only reads is the same as a cut before it.
fn steps_after_a_change(scenario: &Scenario) -> impl Iterator<Item = usize> {
    let only_reads = |name: &str| {
        ["read", "look", "list", "open", "lock"].iter().any(|verb| name.starts_with(verb))
    };
    (1..scenario.steps.len()).filter(move |step| !only_reads(scenario.steps[step - 1]))
}

fn killed_at(scenario: &Scenario, step: usize) -> Failpoints {
    scenario.reset();
    let failpoints = tracking(&scenario.world);
    failpoints.fail_at(step, Fault::Crash);
    drop(scenario.run(&failpoints));
    assert_eq!(failpoints.fired(), Some(scenario.steps[step]));
    failpoints
}

#[track_caller]
fn assert_history_alone_restores(scenario: &Scenario, acknowledged: &State, case: &str) {
    remove_folder(&scenario.world.archive().join("catalog"));
    let restorable = State::of(&scenario.world).restorable;
    assert_eq!(restorable, acknowledged.restorable, "{case}, from the history log");
}
