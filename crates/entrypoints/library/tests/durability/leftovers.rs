//! Work files in `tmp/`: those of the dead are removed, and those of the living are not.

use std::fs;

use hoarder_failpoints::{Failpoints, Fault};
use session_hoarder::ImportOptions;

use crate::{
    paused::Paused,
    scenario::Scenario,
    support::{World, write},
    tools::{process, quick_world, temp_files, wait},
};

/// Imports an empty folder, which does nothing but tidy.
fn tidy(world: &World) {
    let folder = world.home.join("empty");
    fs::create_dir_all(&folder).unwrap();
    let options = ImportOptions { paths: vec![folder], ..ImportOptions::default() };
    wait(world.hoarder().import(options)).unwrap();
}

#[test]
fn what_a_killed_process_left_is_removed_by_the_next_import() {
    let scenario = Scenario::first_checkpoint();
    scenario.reset();
    let failpoints = Failpoints::new();
    let first_move = scenario.steps.iter().position(|name| name.starts_with("move")).unwrap();
    failpoints.fail_at(first_move, Fault::Crash);
    scenario.run(&failpoints).unwrap_err();
    assert!(!temp_files(&scenario.world).is_empty());

    tidy(&scenario.world);
    assert!(temp_files(&scenario.world).is_empty());
}

#[test]
fn a_live_writer_keeps_its_files_at_every_step() {
    let scenario = Scenario::append_with_sidecar();
    let mut most = 0;
    for (step, name) in scenario.steps.iter().enumerate() {
        let case = format!("tidied at step {step}, {name}");
        scenario.reset();
        let writer = Paused::at(&scenario, step);
        let in_use = temp_files(&scenario.world);
        most = most.max(in_use.len());

        tidy(&scenario.world);
        assert_eq!(temp_files(&scenario.world), in_use, "{case}");
        writer.finish().unwrap();
        scenario.assert_new(&case);
    }
    assert_eq!(most, 2, "the segment and the sidecar are staged together");
}

#[test]
fn a_leftover_that_cannot_be_removed_does_not_shield_the_others() {
    let world = quick_world();
    let tidy_three = |failpoints: &Failpoints| {
        for name in ["a.tmp", "b.tmp", "c.tmp"] {
            write(&world.archive().join("tmp").join(name), "half an object");
        }
        wait(process(&world, failpoints).import(ImportOptions::default())).unwrap();
        failpoints.steps().iter().position(|name| *name == "remove").unwrap()
    };
    let failpoints = Failpoints::new();
    fs::create_dir_all(world.archive().join("locks")).unwrap();
    failpoints.fail_at(tidy_three(&failpoints), Fault::Once);

    tidy_three(&failpoints);
    assert_eq!(failpoints.fired(), Some("remove"));
    assert_eq!(temp_files(&world).len(), 1);
}
