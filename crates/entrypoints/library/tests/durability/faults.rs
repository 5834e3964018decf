//! Fails each I/O step of a job in turn.

use hoarder_failpoints::{Failpoints, Fault};
use session_hoarder::{Error, Warning};

use crate::scenario::Scenario;

in_every_scenario!(one_failed_step_leaves_the_old_state_or_the_new);
fn one_failed_step_leaves_the_old_state_or_the_new(scenario: &Scenario) {
    sweep(scenario, Fault::Once, |error, case| {
        assert!(error.is_damage() || error.to_string().contains("injected"), "{case}: {error}");
    });
}

in_every_scenario!(a_crash_leaves_the_old_state_or_the_new);
fn a_crash_leaves_the_old_state_or_the_new(scenario: &Scenario) {
    sweep(scenario, Fault::Crash, |_, _| {});
}

in_every_scenario!(a_full_disk_says_what_to_do_and_harms_nothing);
fn a_full_disk_says_what_to_do_and_harms_nothing(scenario: &Scenario) {
    sweep(scenario, Fault::DiskFull, |error, case| {
        let message = error.explained();
        assert!(message.contains(" /"), "{case}: no path in {message}");
        assert!(message.contains("Free some disk space"), "{case}: {message}");
    });
}

fn sweep(scenario: &Scenario, fault: Fault, check_error: impl Fn(&Error, &str)) {
    let mut failures = 0;
    for (step, name) in scenario.steps.iter().enumerate() {
        // A disk that fills at any other step is first noticed at the next of these.
        if fault == Fault::DiskFull && !Fault::needs_space(name) {
            continue;
        }
        let case = format!("{fault:?} at step {step}, {name}");
        scenario.reset();
        let failpoints = Failpoints::new();
        failpoints.fail_at(step, fault);
        let result = scenario.run(&failpoints);
        assert_eq!(failpoints.fired(), Some(*name), "{case}");

        match result {
            Err(error) => {
                failures += 1;
                check_error(&error, &case);
                scenario.assert_old_or_new(&case);
            }
            // A sidecar that cannot be read does not hold up its session.
            Ok(warnings) if warnings.iter().any(|it| matches!(it, Warning::Sidecar(..))) => {
                scenario.assert_old_or_new(&case);
            }
            Ok(_) => scenario.assert_new(&case),
        }
        scenario.assert_catches_up(&case);
    }
    assert!(failures > 0);
}
