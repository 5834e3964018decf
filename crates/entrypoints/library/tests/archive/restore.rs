//! Bringing sessions back: where they go, and what is never replaced.

use std::{fs::File, path::Path, time::UNIX_EPOCH};

use session_hoarder::{Digest, Environment, Error, Hoarder, Notice, Placement, RestoreOptions};

use crate::{
    helpers::{assert_all_unchanged, remove, snapshot, text, to},
    support::{World, append, bash_result, header, prompt, read, write},
};

const PARTIAL: RestoreOptions = RestoreOptions { to: None, cwd: None, partial: true };

#[tokio::test]
async fn a_session_goes_back_where_pi_finds_it_and_continues_from_there() {
    for cached in [true, false] {
        let world = World::new();
        let (path, states) = world.three_revisions("a").await;
        remove(&world.agent().join("sessions"));
        if !cached {
            world.lose_cache();
        }
        let restored = world.restore("a").await;
        assert_eq!((&restored.path, restored.placement), (&path, Placement::Written));
        assert_eq!(read(&path), states[2]);
        assert_all_unchanged(&world.import().await);

        append(&path, prompt("more"));
        let checkpoint = world.checkpoint(&path).await;
        assert_eq!(checkpoint.saved().unwrap().added_bytes, prompt("more").len() as u64);
    }
}

#[tokio::test]
async fn a_session_from_elsewhere_goes_to_pis_folder_or_its_custom_one() {
    let world = World::new();
    let source = world.home.join("backup/s.txt");
    write(&source, header("a", &world.project()));
    world.checkpoint(&source).await;

    let custom = world.home.join("custom");
    let environment = Environment { session_dir: Some(custom.clone()), ..world.environment() };
    let hoarder = Hoarder::builder(environment).open().unwrap();
    let restored = hoarder.restore("a", None, RestoreOptions::default()).await.unwrap();
    assert_eq!(restored.path, custom.join("s.txt.jsonl"));
    let usual = world.path_in(&world.project(), "a").with_file_name("s.txt.jsonl");
    assert_eq!(world.restore("a").await.path, usual);
}

#[tokio::test]
async fn any_revision_can_go_to_another_folder() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let out = world.home.join("new/out");
    let restored = world.hoarder().restore("a", Some(2), to(&out)).await.unwrap();

    assert_eq!(restored.path, out.join(path.file_name().unwrap()));
    assert_eq!(snapshot(&out).into_values().collect::<Vec<_>>(), [states[1].clone()]);
}

#[tokio::test]
async fn a_different_file_in_the_way_gets_a_sibling_once() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    assert_eq!(world.restore("a").await.placement, Placement::Present);

    write(&path, "something else");
    let sibling = world.restore("a").await;
    assert_eq!(sibling.placement, Placement::Beside(path.clone()));
    assert_eq!(sibling.path, path.with_extension("revision-3.jsonl"));
    assert_eq!((read(&sibling.path), text(&path)), (states[2].clone(), "something else".into()));

    let again = world.restore("a").await;
    assert_eq!((again.path, again.placement), (sibling.path, Placement::Present));
}

#[tokio::test]
async fn a_dangling_link_in_the_way_is_not_written_through() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let target = world.home.join("target");
    remove(&path);
    std::os::unix::fs::symlink(&target, &path).unwrap();

    assert_eq!(read(&world.restore("a").await.path), states[2]);
    assert!(path.is_symlink() && !target.exists());
}

#[tokio::test]
async fn an_old_revision_restored_beside_the_live_file_does_not_become_the_latest() {
    let world = World::new();
    let (path, _) = world.three_revisions("a").await;
    write(&path, header("a", &world.project()) + &prompt(&"rewritten ".repeat(99)));
    world.import().await;
    world.hoarder().restore("a", Some(2), RestoreOptions::default()).await.unwrap();

    assert_all_unchanged(&world.import().await);
    world.lose_cache();
    assert_all_unchanged(&world.import().await);
    assert_eq!(world.cat("a", None).await, read(&path));
}

#[tokio::test]
async fn sidecars_go_beside_the_session_and_never_to_the_path_in_its_text() {
    let world = World::new();
    let (path, spill) = (world.session("a"), world.spill(1, "output"));
    append(&path, bash_result("e1", &spill));
    world.import().await;
    remove(&path);
    remove(&spill);

    let beside = path.with_extension("sidecars").join(spill.file_name().unwrap());
    assert_eq!(world.restore("a").await.sidecars, std::slice::from_ref(&beside));
    assert_eq!(text(&beside), "output");
    assert!(!spill.exists());
}

#[tokio::test]
async fn a_header_cannot_steer_a_restore_out_of_the_sessions_folder() {
    let world = World::new();
    let long = "/x".repeat(300);
    for (index, cwd) in ["../../..", "/../..", "..", "", r"C:\..\x", &long].iter().enumerate() {
        let (id, source) = (format!("../{index}"), world.home.join(format!("{index}.jsonl")));
        write(&source, header(&id, Path::new(cwd)));
        world.checkpoint(&source).await;

        let path = world.restore(&id).await.path.canonicalize().unwrap();
        assert_eq!(path.ancestors().nth(2), Some(&*world.agent().join("sessions")), "{cwd}");
    }
}

#[tokio::test]
async fn a_damaged_session_is_not_restored_as_if_it_were_whole() {
    for harm in [remove, |object: &Path| write(object, "not gzip")] {
        let world = World::new();
        let (path, states) = world.three_revisions("a").await;
        harm(&world.segment("a", 2).await);
        remove(&path);

        let error =
            world.hoarder().restore("a", None, RestoreOptions::default()).await.unwrap_err();
        assert!(error.is_damage(), "{error}");
        assert!(snapshot(path.parent().unwrap()).is_empty());
        assert!(world.hoarder().cat("a", None, Vec::new()).await.unwrap_err().is_damage());
        assert_eq!(world.cat("a", Some(1)).await, states[0]);
    }
}

#[tokio::test]
async fn a_partial_restore_saves_what_is_intact_and_names_the_gap() {
    let world = World::new();
    let (path, [first, second, third]) = world.three_revisions("a").await;
    write(&world.segment("a", 2).await, "not gzip");
    remove(&path);

    let restored = world.hoarder().restore("a", None, PARTIAL).await.unwrap();
    assert_eq!(restored.path, path.with_extension("partial.jsonl"));
    assert_eq!(read(&restored.path), [&first[..], &third[second.len()..]].concat());
    let [gap] = &restored.gaps[..] else { panic!("{:?}", restored.gaps) };
    assert_eq!(gap.bytes, first.len() as u64..second.len() as u64);
    assert_all_unchanged(&world.import().await);
}

#[tokio::test]
async fn a_lost_sidecar_is_a_gap_and_its_session_still_comes_back() {
    let world = World::new();
    let path = world.session("a");
    append(&path, bash_result("e1", &world.spill(1, "lost")));
    append(&path, bash_result("e2", &world.spill(2, "kept")));
    world.import().await;
    remove(&world.object(Digest::of("lost")));

    let restored = world.hoarder().restore("a", None, to(&world.folder("out"))).await.unwrap();
    assert_eq!(read(&restored.path), read(&path));
    assert_eq!(restored.sidecars.iter().map(|it| text(it)).collect::<Vec<_>>(), ["kept"]);
    assert_eq!(restored.gaps[0].sidecar.as_deref(), Some("pi-bash-0000000000000001.log"));
}

#[tokio::test]
async fn restoring_all_rebuilds_pis_tree_with_every_line_of_history() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let diverged = [&states[0][..], prompt("elsewhere").as_bytes()].concat();
    write(&path.with_file_name("copy.jsonl"), diverged);
    write(&path.with_extension("").join("run-0/session.jsonl"), header("b", &world.project()));
    world.session_in(&world.folder("other"), "c");
    world.import().await;
    let sessions = world.agent().join("sessions");
    let before = snapshot(&sessions);
    assert_eq!(world.restore("a").await.notices, [Notice::OtherLine(3)]);
    remove(&sessions);
    world.lose_cache();

    for _ in 0..2 {
        let restoration = world.hoarder().restore_all(RestoreOptions::default()).await.unwrap();
        assert!(restoration.failures.is_empty(), "{restoration:?}");
        assert_eq!(snapshot(&sessions), before);
    }
}

#[tokio::test]
async fn restoring_all_passes_over_a_growing_file_and_goes_on_after_a_damaged_session() {
    let world = World::new();
    let [damaged, growing, lost] = ["damaged", "growing", "lost"].map(|id| world.session(id));
    world.import().await;
    remove(&world.segment("damaged", 1).await);
    remove(&damaged);
    remove(&lost);
    append(&growing, prompt("more"));

    let restoration = world.hoarder().restore_all(RestoreOptions::default()).await.unwrap();
    assert!(matches!(restoration.failures[..], [(_, Error::ObjectMissing(_))]));
    let placed: Vec<_> =
        restoration.restored.into_iter().map(|it| (it.path, it.placement)).collect();
    assert_eq!(placed, [(growing, Placement::Ahead), (lost, Placement::Written)]);
}

#[tokio::test]
async fn a_session_imported_by_a_path_with_dots_goes_back_where_pi_finds_it() {
    let world = World::new();
    let usual = world.session("a").with_file_name("b.jsonl");
    write(&world.agent().join("b.jsonl"), header("b", &world.project()));
    world.checkpoint(&usual.with_file_name("../../b.jsonl")).await;

    assert_eq!(world.restore("b").await.path, usual);
}

#[tokio::test]
async fn a_restored_copy_without_a_header_stays_its_session_after_the_cache_is_lost() {
    let world = World::new();
    let (path, _) = world.three_revisions("a").await;
    write(&path, prompt("no header"));
    world.import().await;
    append(&path, prompt("more"));
    world.hoarder().restore("a", Some(4), RestoreOptions::default()).await.unwrap();
    remove(&world.segment("a", 1).await);
    world.hoarder().restore("a", Some(3), PARTIAL).await.unwrap();

    world.lose_cache();
    world.import().await;
    assert_eq!(world.ids().await, ["a"]);
}

#[tokio::test]
async fn an_old_backup_that_is_imported_late_does_not_take_the_sessions_place() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    let backup = world.home.join("backup").join(path.file_name().unwrap());
    write(&backup, header("a", &world.project()) + &prompt("before a migration"));
    File::open(&backup).unwrap().set_modified(UNIX_EPOCH).unwrap();
    world.checkpoint(&backup).await;

    assert_eq!(world.sessions().await[0].revision, 3);
    assert_eq!(world.restore("a").await.notices, [Notice::OtherLine(4)]);
    remove(&path);
    world.hoarder().restore_all(RestoreOptions::default()).await.unwrap();
    assert_eq!(read(&path), states[2]);
    assert_eq!(read(&path.with_extension("revision-4.jsonl")), read(&backup));
}

#[tokio::test]
async fn a_session_goes_back_to_its_projects_own_session_folder_from_anywhere() {
    let world = World::new();
    write(&world.project().join(".pi/settings.json"), r#"{"sessionDir":".pi/sessions"}"#);
    let path = world.project().join(".pi/sessions/a.jsonl");
    write(&path, crate::support::header("a", &world.project()));
    let inside =
        session_hoarder::Environment { current_dir: world.project(), ..world.environment() };
    let hoarder = session_hoarder::Hoarder::builder(inside).open().unwrap();
    hoarder.import(Default::default()).await.unwrap();

    std::fs::remove_file(&path).unwrap();
    assert_eq!(world.restore("a").await.path, path);
}
