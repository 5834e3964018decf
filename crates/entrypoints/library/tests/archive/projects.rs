//! Which project a session belongs to, asked of the real `git`.

use std::{fs, os::unix::fs::symlink, path::Path};

use session_hoarder::{Digest, SessionFilter};

use crate::{
    helpers::{assert_all_unchanged, git, mentions, remove},
    support::{World, append, header, prompt, read, write},
};

const ORIGIN: &str = "https://example.com/acme/widget.git";
/// pi-session-hoarder's id for [`ORIGIN`].
const WIDGET: &str = "73a2d08d543a12cd588957bc35f7086e3c4effe21f3820273d3f35bf7d39a295";

fn init(folder: &Path, origin: &str) {
    git(folder, &["init"]);
    git(folder, &["remote", "add", "origin", origin]);
}

/// The id and the name of the project under which a new session in `cwd` is filed.
async fn project_of(world: &World, cwd: &Path) -> (String, String) {
    let id = Digest::of(cwd.to_str().unwrap()).short();
    world.checkpoint(&world.session_in(cwd, &id)).await;
    let summary = world.sessions().await.into_iter().find(|it| it.session.id == id).unwrap();
    (summary.key.repository().to_string(), summary.project.unwrap())
}

fn by_path(kind: &str, folder: &Path, name: &str) -> (String, String) {
    (Digest::of(format!("{kind}\0{}", folder.display())).to_string(), name.into())
}

async fn ids_in(world: &World, folder: &Path) -> Vec<String> {
    let filter = SessionFilter { project: Some(folder.to_owned()), ..SessionFilter::default() };
    let sessions = world.hoarder().sessions(filter).await.unwrap().sessions;
    sessions.into_iter().map(|it| it.session.id).collect()
}

#[tokio::test]
async fn clones_worktrees_and_subfolders_of_one_origin_are_one_project() {
    let world = World::new();
    init(&world.project(), ORIGIN);
    init(&world.folder("clone"), "git@example.com:acme/widget.git");
    git(&world.project(), &["commit", "--allow-empty", "-m", "Start"]);
    git(&world.project(), &["worktree", "add", "../feature"]);

    for name in ["widget", "widget/src", "clone", "feature"] {
        let project = project_of(&world, &world.folder(name)).await;
        assert_eq!(project, (WIDGET.into(), "acme/widget".into()), "{name}");
    }
    assert_eq!(ids_in(&world, &world.folder("clone")).await.len(), 4);
}

#[tokio::test]
async fn an_origin_counts_after_git_has_applied_instead_of() {
    let world = World::new();
    init(&world.project(), "short:widget");
    git(&world.project(), &["config", "url.https://example.com/acme/.insteadOf", "short:"]);
    assert_eq!(project_of(&world, &world.project()).await.0, WIDGET);
}

#[tokio::test]
async fn a_credential_in_the_origin_is_never_stored() {
    let world = World::new();
    init(&world.project(), "https://someone:hunter2@example.com/acme/widget?token=hunter2");
    assert_eq!(project_of(&world, &world.project()).await.0, WIDGET);
    assert!(!mentions(&world.archive(), "hunter2") && !mentions(&world.archive(), "someone"));
}

#[tokio::test]
async fn without_an_origin_the_real_path_of_the_worktree_or_folder_counts() {
    let world = World::new();
    git(&world.project(), &["init"]);
    let project = project_of(&world, &world.folder("widget/src")).await;
    assert_eq!(project, by_path("git-root", &world.project(), "widget"));

    let (notes, link, gone) =
        (world.folder("notes"), world.home.join("ln"), world.home.join("gone"));
    symlink(&notes, &link).unwrap();
    assert_eq!(project_of(&world, &link).await, by_path("cwd", &notes, "notes"));
    assert_eq!(project_of(&world, &gone).await, by_path("cwd", &gone, "gone"));
}

#[tokio::test]
async fn two_projects_that_share_a_pi_folder_stay_apart() {
    let world = World::new();
    let (one, two) = (world.folder("a/b-c"), world.folder("a-b/c"));
    assert_eq!(world.session_in(&one, "one").parent(), world.session_in(&two, "two").parent());
    world.import().await;
    assert_eq!(ids_in(&world, &one).await, ["one"]);
    assert_eq!(ids_in(&world, &two).await, ["two"]);
}

#[tokio::test]
async fn a_session_keeps_its_catalog_whatever_becomes_of_its_project() {
    let changes: [fn(&Path); 4] = [
        remove,
        |project| fs::rename(project, project.with_file_name("moved")).unwrap(),
        |project| git(project, &["remote", "remove", "origin"]),
        |project| git(project, &["remote", "set-url", "origin", "https://example.com/new/name"]),
    ];
    for change in changes {
        let world = World::new();
        init(&world.project(), ORIGIN);
        let path = world.session("a");
        world.import().await;
        change(&world.project());
        world.lose_cache();
        append(&path, prompt("more"));
        world.import().await;

        let [session] = &world.sessions().await[..] else { panic!("there is a second copy") };
        assert_eq!((session.key.repository().to_string().as_str(), session.revision), (WIDGET, 2));
        assert_eq!(ids_in(&world, &world.project()).await, ["a"]);
    }
}

#[tokio::test]
async fn a_session_file_that_moved_is_not_stored_again() {
    let world = World::new();
    let (path, _) = world.three_revisions("a").await;
    write(&world.agent().join("sessions-archive/renamed.jsonl"), read(&path));
    remove(&path);
    assert_all_unchanged(&world.import().await);
}

#[tokio::test]
async fn one_id_in_two_clones_is_one_session_with_both_files() {
    let world = World::new();
    let clones = [world.folder("one"), world.folder("two")];
    for clone in &clones {
        init(clone, ORIGIN);
        write(&world.path_in(clone, "a"), header("a", clone));
    }
    world.import().await;
    assert_all_unchanged(&world.import().await);

    let kept = [world.cat("a", Some(1)).await, world.cat("a", Some(2)).await];
    assert!(clones.iter().all(|clone| kept.contains(&header("a", clone).into_bytes())));
}
