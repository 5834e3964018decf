//! The files that hold a command's full output, and the files that only claim to.

use std::{
    fs::{self, File},
    os::unix::fs::{chown, symlink},
    path::Path,
    process::Command,
};

use serde_json::json;
use session_hoarder::{Checkpoint, Digest, Environment, Hoarder, Refusal, SidecarField, Warning};

use crate::{
    helpers::{assert_all_unchanged, remove},
    support::{World, append, bash_result, entry, header, prompt, read, write},
};

fn tool_text(id: &str, tool: &str, failed: bool, text: &str) -> String {
    let content = json!([{ "type": "text", "text": text }]);
    let message = json!({
        "role": "toolResult", "toolName": tool, "isError": failed, "content": content, "details": {},
    });
    entry(id, &message)
}

fn notice(spill: &Path) -> String {
    format!("[Showing lines 3-2002 of 2002. Full output: {}]", spill.display())
}

/// The line and the reason of each warning, all of which must be about sidecars.
fn refusals(checkpoint: Checkpoint) -> Vec<(u64, Refusal)> {
    let refusal = |warning| match warning {
        Warning::Sidecar(reference, refusal) => (reference.line, refusal),
        other => panic!("{other}"),
    };
    checkpoint.warnings.into_iter().map(refusal).collect()
}

#[tokio::test]
async fn each_of_pis_three_fields_is_captured_and_tied_to_its_entry() {
    let world = World::new();
    let path = world.session("a");
    let failed = |id, number, status| {
        let text = format!("tail\n\n{}\n\n{status}", notice(&world.spill(number, id)));
        tool_text(id, "bash", true, &text)
    };
    let user = json!({ "role": "bashExecution", "fullOutputPath": world.spill(2, "e2") });
    append(&path, bash_result("e1", &world.spill(1, "e1")) + &entry("e2", &user));
    append(&path, failed("e3", 3, "Command timed out after 5 seconds"));
    append(&path, failed("e4", 4, "Command exited with code 1"));
    assert_eq!(world.checkpoint(&path).await.warnings, []);

    let catalog = world.catalog("a").await;
    let sidecars = catalog.head().sidecars.iter();
    let ties: Vec<_> = sidecars.map(|it| (it.entry_id.as_deref().unwrap(), it.field)).collect();
    let expected = [
        ("e1", SidecarField::ToolDetails),
        ("e2", SidecarField::UserCommand),
        ("e3", SidecarField::TruncationNotice),
        ("e4", SidecarField::TruncationNotice),
    ];
    assert_eq!(ties, expected);
    assert_eq!(world.sidecars("a").await, ["e1", "e2", "e3", "e4"]);
}

#[tokio::test]
async fn text_that_only_looks_like_pis_notice_names_no_sidecar() {
    let world = World::new();
    let path = world.session("a");
    let notice = notice(&world.spill(1, "of another session"));
    let ending = format!("{notice}\n\nCommand exited with code 1");
    for line in [
        prompt(&ending),
        tool_text("e1", "bash", false, &ending),
        tool_text("e2", "read", true, &ending),
        tool_text("e3", "bash", true, &format!("{notice}\nmore\n\nCommand exited with code 1")),
        tool_text("e4", "bash", true, "[Showing 1. Full output: undefined]\n\nCommand aborted"),
    ] {
        append(&path, line);
    }
    assert_eq!(world.checkpoint(&path).await.warnings, []);
    assert!(world.sidecars("a").await.is_empty());
}

#[tokio::test]
async fn a_sidecar_is_found_on_a_damaged_line_and_on_one_split_between_checkpoints() {
    let world = World::new();
    let path = world.session("a");
    let line =
        |number: u64| bash_result(&format!("e{number}"), &world.spill(number, number.to_string()));
    append(&path, format!("{}{}", &prompt("torn")[..40], line(1)));
    append(&path, format!("{}{}", line(2).trim_end(), line(3)));
    append(&path, line(4).replace("[]", r#"["\ud83d"]"#).replace('\n', "\r\n"));
    append(&path, format!("\0\0\0{}", line(5)));
    let split = line(6);
    for part in [&split[..split.len() - 15], &split[split.len() - 15..]] {
        append(&path, part);
        let warnings = world.checkpoint(&path).await.warnings;
        assert!(warnings.iter().all(|it| matches!(it, Warning::Line(_))), "{warnings:?}");
    }
    assert_eq!(world.sidecars("a").await, ["1", "2", "3", "4", "5", "6"]);
}

#[tokio::test]
async fn a_good_capture_outlasts_the_truncation_and_deletion_of_its_file() {
    let world = World::new();
    let (path, spill) = (world.session("a"), world.spill(1, "the whole output"));
    append(&path, bash_result("e1", &spill));
    world.checkpoint(&path).await;

    for (number, harm) in (1..).zip([|_: &Path| {}, |spill: &Path| write(spill, "the"), remove]) {
        harm(&spill);
        append(&path, prompt(&format!("more {number}")));
        let checkpoint = world.checkpoint(&path).await;
        assert_eq!(checkpoint.saved().unwrap().added_sidecars, 0);
        assert_eq!(checkpoint.warnings, []);
        assert_eq!(world.sidecars("a").await, ["the whole output"]);
    }
    write(&path, header("a", &world.project()) + &bash_result("new-id", &spill));
    world.checkpoint(&path).await;
    assert_eq!(world.sidecars("a").await, ["the whole output"]);
}

#[tokio::test]
async fn a_sidecar_that_appears_or_grows_is_captured_though_the_session_is_unchanged() {
    let world = World::new();
    let (path, spill) = (world.session("a"), world.spill(1, ""));
    remove(&spill);
    append(&path, bash_result("e1", &spill));
    assert_eq!(refusals(world.checkpoint(&path).await), [(3, Refusal::Missing)]);

    for output in ["", "start", "start and end"] {
        write(&spill, output);
        world.import().await;
        assert_eq!(world.sidecars("a").await, [output]);
    }
    assert_all_unchanged(&world.import().await);
    world.assert_sound().await;
}

#[tokio::test]
async fn a_sidecars_missing_object_is_stored_again() {
    let world = World::new();
    append(&world.session("a"), bash_result("e1", &world.spill(1, "output")));
    world.import().await;
    remove(&world.object(Digest::of("output")));

    assert_eq!(world.import().await.checkpoints[0].warnings, [Warning::StoredAgain(1)]);
    assert_eq!(world.sidecars("a").await, ["output"]);
}

#[tokio::test]
async fn a_temp_folder_behind_a_symlink_counts_by_either_name() {
    let world = World::new();
    let link = world.home.join("link");
    symlink(world.temp(), &link).unwrap();
    let path = world.session("a");
    append(&path, bash_result("e1", &link.join(world.spill(1, "1").file_name().unwrap())));
    append(&path, bash_result("e2", &world.spill(2, "2")));

    let hoarder = Hoarder::builder(Environment { temp_dir: link, ..world.environment() });
    hoarder.open().unwrap().checkpoint(&path).await.unwrap();
    assert_eq!(world.sidecars("a").await, ["1", "2"]);
}

#[tokio::test]
async fn another_temp_folder_is_read_only_by_a_process_that_has_it_too() {
    let world = World::new();
    let path = world.session("a");
    append(&path, bash_result("e1", &world.spill(1, "output")));
    let elsewhere = Environment { temp_dir: world.folder("other"), ..world.environment() };
    let checkpoint = Hoarder::builder(elsewhere).open().unwrap().checkpoint(&path).await.unwrap();
    assert_eq!(refusals(checkpoint), [(3, Refusal::Folder)]);

    world.checkpoint(&path).await;
    assert_eq!(world.sidecars("a").await, ["output"]);
}

#[tokio::test]
async fn a_fork_inherits_the_capture_of_a_sidecar_that_is_gone() {
    let world = World::new();
    let (parent, spill) = (world.session("parent"), world.spill(1, "output"));
    append(&parent, bash_result("e1", &spill));
    world.import().await;
    remove(&spill);
    remove(&parent);

    let cwd = world.folder("another-project");
    let forked = json!({ "type": "session", "id": "fork", "cwd": cwd, "parentSession": parent });
    write(&world.path_in(&cwd, "fork"), format!("{forked}\n{}", bash_result("e1", &spill)));
    assert_eq!(world.import().await.checkpoints[0].warnings, []);
    assert_eq!(world.sidecars("fork").await, ["output"]);
}

#[tokio::test]
async fn anything_but_this_users_spill_file_is_a_warning_and_the_session_is_archived() {
    let world = World::new();
    let name = |number: u64| format!("pi-bash-{number:016x}.log");
    let in_temp = |number| world.temp().join(name(number));
    let private = |name: &str| {
        write(&world.home.join(name), "private");
        world.home.join(name)
    };
    symlink(private("linked"), in_temp(1)).unwrap();
    fs::hard_link(private("hard-linked"), in_temp(2)).unwrap();
    assert!(Command::new("mkfifo").arg(in_temp(3)).status().unwrap().success());
    fs::create_dir(in_temp(4)).unwrap();
    File::create(in_temp(5)).unwrap().set_len(4_000_000_001).unwrap();
    let mut cases = vec![
        (private(".ssh/id_ed25519"), Refusal::Name),
        (private("temp/notes.log"), Refusal::Name),
        (private("temp/pi-bash-1234.log"), Refusal::Name),
        (private(&name(6)), Refusal::Folder),
        (private(&format!("temp/below/{}", name(7))), Refusal::Folder),
        (world.temp().join("..").join(name(6)), Refusal::Folder),
        (name(8).into(), Refusal::Folder),
        (in_temp(1), Refusal::Link),
        (in_temp(2), Refusal::Link),
        (in_temp(3), Refusal::Irregular),
        (in_temp(4), Refusal::Irregular),
        (in_temp(5), Refusal::TooLarge),
        (in_temp(9), Refusal::Missing),
    ];
    // Only root can give a file away.
    if rustix::process::geteuid().is_root() {
        chown(world.spill(10, "private"), Some(1), None).unwrap();
        cases.push((in_temp(10), Refusal::Owner));
    }
    let path = world.session("a");
    for (number, (named, _)) in cases.iter().enumerate() {
        append(&path, bash_result(&format!("e{number}"), named));
    }

    let expected: Vec<_> = (3..).zip(cases.into_iter().map(|(_, refusal)| refusal)).collect();
    assert_eq!(refusals(world.checkpoint(&path).await), expected);
    assert_eq!(world.cat("a", None).await, read(&path));
    assert_eq!(world.objects().len(), 1);
}

#[tokio::test]
async fn a_large_sidecar_is_stored_in_pieces_of_at_most_32_mb() {
    let world = World::new();
    let spill = world.spill(1, b"\xff\x1b[0m");
    File::options().write(true).open(&spill).unwrap().set_len(32_000_001).unwrap();
    append(&world.session("a"), bash_result("e1", &spill));
    world.import().await;

    let catalog = world.catalog("a").await;
    let pieces = catalog.head().sidecars[0].content.segments.iter().map(|it| it.bytes);
    assert_eq!(pieces.collect::<Vec<_>>(), [32_000_000, 1]);
    assert!(read(&world.restore("a").await.sidecars[0]) == read(&spill));
}

#[tokio::test]
async fn a_fork_of_forks_inherits_the_fullest_capture_of_each_sidecar() {
    let world = World::new();
    let spills = [world.spill(1, "one"), world.spill(2, "two")];
    let fork = |id: &str| {
        let header =
            json!({ "type": "session", "version": 3, "id": id, "parentSession": "parent" });
        let entries = bash_result("e1", &spills[0]) + &bash_result("e2", &spills[1]);
        let path = world.home.join(format!("{id}.jsonl"));
        write(&path, format!("{header}\n{entries}"));
        path
    };
    world.checkpoint(&fork("a")).await;
    append(&spills[0], " and more");
    world.checkpoint(&fork("b")).await;
    remove(&world.temp());

    assert_eq!(world.checkpoint(&fork("c")).await.warnings, []);
    assert_eq!(world.sidecars("c").await, ["one and more", "two"]);
}
