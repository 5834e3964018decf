//! The names by which a person can ask for a session.

use session_hoarder::{Candidate, Error};

use crate::{
    helpers::remove,
    support::{World, read},
};

async fn candidates(world: &World, query: &str) -> Vec<Candidate> {
    match world.hoarder().catalog(query).await {
        Err(Error::AmbiguousSession { candidates, .. }) => candidates,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_session_is_named_by_its_id_a_unique_start_or_end_or_its_path() {
    let world = World::new();
    let path = world.session("0199-aaaa-1111");
    world.session("0199-bbbb-2222");
    world.session("0199-aaaa-1111-longer");
    world.import().await;

    let relative = path.strip_prefix(world.agent()).unwrap();
    for (query, id) in [
        ("0199-aaaa-1111", "0199-aaaa-1111"),
        ("pi:0199-aaaa-1111", "0199-aaaa-1111"),
        ("0199-b", "0199-bbbb-2222"),
        ("pi:2222", "0199-bbbb-2222"),
        ("longer", "0199-aaaa-1111-longer"),
        (path.to_str().unwrap(), "0199-aaaa-1111"),
        (relative.to_str().unwrap(), "0199-aaaa-1111"),
    ] {
        assert_eq!(world.catalog(query).await.session().id, id, "{query}");
    }
}

#[tokio::test]
async fn the_path_of_a_deleted_file_still_names_its_session() {
    let world = World::new();
    let path = world.session("a");
    world.import().await;
    remove(&path);

    assert_eq!(world.catalog(path.to_str().unwrap()).await.session().id, "a");
    world.lose_cache();
    assert_eq!(world.catalog(path.to_str().unwrap()).await.session().id, "a");
}

#[tokio::test]
async fn a_name_or_revision_that_matches_nothing_is_an_error() {
    let world = World::new();
    world.session("abcd");
    world.import().await;
    let unarchived = world.session("other");

    for query in ["", "pi:", "@", "bc", "ABCD", "codex:abcd", unarchived.to_str().unwrap()] {
        let result = world.hoarder().catalog(query).await;
        assert!(matches!(result, Err(Error::UnknownSession(_))), "{query:?}: {result:?}");
    }
    let result = world.hoarder().cat("abcd", Some(2), Vec::new()).await;
    assert!(matches!(result, Err(Error::UnknownRevision { revision: 2, .. })), "{result:?}");
}

#[tokio::test]
async fn an_ambiguous_name_lists_the_candidates() {
    let world = World::new();
    for id in ["0199-a", "0199-b", "0200-c"] {
        world.session(id);
    }
    world.import().await;
    let names: Vec<_> = candidates(&world, "0199").await.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["0199-a", "0199-b"]);
}

#[tokio::test]
async fn one_id_in_unrelated_projects_is_two_sessions_each_with_a_name_that_works() {
    let world = World::new();
    for project in ["one", "two"] {
        world.checkpoint(&world.session_in(&world.folder(project), "same")).await;
    }
    let candidates = candidates(&world, "same").await;
    assert_eq!(candidates.len(), 2);
    for Candidate { name, project } in candidates {
        let path = world.path_in(&world.home.join(project.unwrap()), "same");
        assert_eq!(world.cat(&name, None).await, read(&path));
        assert_eq!(world.cat(path.to_str().unwrap(), None).await, read(&path));
    }
}
