//! What must hold for a set whose bucket the machines `laptop` and `desktop` shared.

use std::collections::BTreeMap;

use session_hoarder::{Digest, SessionFilter};

use crate::{
    promises::found,
    set::{Set, digest},
};

pub async fn each_session_names_the_machine_that_it_came_from(set: Set) {
    let own = machines(&set).await;
    assert_eq!((own["visitor"].as_deref(), own["grown"].as_deref()), (Some("desktop"), None));

    let other = set.empty_machine();
    other.hoarder().pull(false).await.unwrap();
    for (session, machine) in machines(&other).await {
        let expected = if session == "visitor" { "desktop" } else { "laptop" };
        assert_eq!(machine.as_deref(), Some(expected), "{session}");
    }
}

pub async fn a_session_that_was_purged_elsewhere_waits_for_the_user(set: Set) {
    let hoarder = set.hoarder();
    let notices = hoarder.purged_elsewhere().await.unwrap();
    let notices: Vec<_> = notices.iter().map(|it| (&*it.session_id, &*it.machine)).collect();
    assert_eq!(notices, [("withdrawn", "desktop")]);
    assert_eq!(found(&set, "quagga").await, [""; 0]);
    let (bytes, _) = hoarder.cat("withdrawn", None, Vec::new()).await.unwrap();
    assert_eq!(Digest::of(bytes), digest(&set.expected["withdrawn"]));

    hoarder.purge(hoarder.preview_purge("withdrawn").await.unwrap()).await.unwrap();
    assert!(hoarder.purged_elsewhere().await.unwrap().is_empty());
}

pub async fn an_empty_machine_gets_what_was_announced_but_no_purged_session(set: Set) {
    let other = set.empty_machine();
    let pull = other.hoarder().pull_new().await.unwrap().unwrap();
    assert!(pull.failures.is_empty() && pull.unreadable.is_empty(), "{pull:?}");
    // The bucket still has the keys of `purged`, so only its notice keeps it out.
    assert_eq!(other.hoarder().pull(false).await.unwrap().purged, 1);

    let mut expected: Vec<_> = set.sessions().filter_map(|(it, _)| it.split(':').nth(1)).collect();
    expected.sort_unstable();
    assert_eq!(machines(&other).await.into_keys().collect::<Vec<_>>(), expected);
    assert_eq!(pull.sessions, expected.len());
    assert_eq!(found(&other, "ibex").await, ["visitor"]);
}

/// The id of each session, with the machine that it came from.
async fn machines(set: &Set) -> BTreeMap<String, Option<String>> {
    let sessions = set.hoarder().sessions(SessionFilter::default()).await.unwrap().sessions;
    sessions.into_iter().map(|summary| (summary.session.id, summary.machine)).collect()
}
