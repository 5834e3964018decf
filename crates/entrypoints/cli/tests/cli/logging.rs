use std::net::TcpListener;

use crate::{
    fixtures::ARCHIVE,
    world::{HOARDER, World},
};

fn stderr_with_log(world: &World, filter: &str, args: &[&str]) -> String {
    let mut command = world.command(HOARDER, args);
    command.env("HOARDER_LOG", filter).env("AWS_EC2_METADATA_DISABLED", "true");
    command.env("AWS_ACCESS_KEY_ID", "dummy-key-id").env("AWS_SECRET_ACCESS_KEY", "dummy-secret");
    String::from_utf8(world.run(&mut command).output.stderr).unwrap()
}

#[test]
fn the_filter_chooses_what_goes_to_stderr() {
    let world = World::new();
    world.add("a", &["aardvark"]);

    let debug = stderr_with_log(&world, "debug", &["import"]);
    assert!(
        debug.contains("DEBUG") && debug.contains("archived session=\"a\" revision=1"),
        "{debug}"
    );
    let search =
        stderr_with_log(&world, "hoarder_application::search=debug", &["search", "aardvark"]);
    assert!(search.contains("search") && search.contains("time.busy"), "{search}");
    assert_eq!(stderr_with_log(&world, "warn", &["search", "aardvark"]), "");
    let invalid = stderr_with_log(&world, "a=b=c", &["search", "aardvark"]);
    assert!(
        invalid.starts_with("warning: HOARDER_LOG is ignored") && invalid.lines().count() == 1,
        "{invalid}"
    );
    assert!(!world.path(ARCHIVE).join("logs").exists());
}

#[test]
fn the_fullest_log_has_no_session_text_query_or_credential() {
    let world = World::new();
    world.add("a", &["aardvark"]);
    // Nothing listens there once the listener is dropped.
    let endpoint =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let select =
        ["storage", "s3", "--yes", "--bucket", "bucket", "--region", "r", "--endpoint", &endpoint];

    let commands: [&[&str]; 7] = [
        &["import"],
        &["search", "aardvark"],
        &["grep", "aardvark"],
        &["memory", "recall", "aardvark"],
        &["verify"],
        &select,
        &["sync"],
    ];
    let log = commands.map(|args| stderr_with_log(&world, "trace", args)).concat();
    let events: Vec<_> = log.lines().filter(|line| line.starts_with("20")).collect();

    assert!(events.iter().any(|line| line.contains("could not upload")), "{log}");
    for line in events {
        assert!(
            line.contains(" hoarder_") && !line.contains("aardvark") && !line.contains("dummy"),
            "{line}"
        );
    }
}
