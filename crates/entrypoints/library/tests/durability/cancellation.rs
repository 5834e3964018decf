//! Drops a job's future while its work is under way.

use crate::{
    paused::Paused,
    scenario::{Scenario, State},
    tools::{temp_files, wait},
};

in_every_scenario!(cancelling_at_any_step_leaves_nothing_half_done: append_with_sidecar, repair);
fn cancelling_at_any_step_leaves_nothing_half_done(scenario: &Scenario) {
    for (step, name) in scenario.steps.iter().enumerate() {
        let case = format!("cancelled at step {step}, {name}");
        scenario.reset();
        Paused::at(scenario, step).cancel();

        scenario.assert_old_or_new(&case);
        assert!(temp_files(&scenario.world).is_empty(), "{case}");
        let status = wait(scenario.world.hoarder().status()).unwrap();
        assert!(status.failures.is_empty(), "{case}: {:?}", status.failures);
        scenario.assert_catches_up(&case);
    }
}

#[test]
fn dropping_the_future_stops_the_work() {
    let scenario = Scenario::first_checkpoint();
    scenario.reset();
    Paused::at(&scenario, 0).cancel();
    assert_eq!(State::of(&scenario.world), State::default());
}

#[test]
fn a_checkpoint_that_waits_for_the_lock_can_be_cancelled() {
    let scenario = Scenario::append_with_sidecar();
    scenario.reset();
    let first_write = scenario.steps.iter().position(|name| *name == "write").unwrap();
    let holder = Paused::at(&scenario, first_write);

    // Up to its try for the session's lock, the second checkpoint takes the same steps.
    let lock = scenario.steps.iter().position(|name| *name == "lock").unwrap();
    Paused::at(&scenario, lock).cancel();

    holder.finish().unwrap();
    scenario.assert_new("after the holder finished");
}
