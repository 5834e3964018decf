//! `get` and `grep` on a session that is only in the bucket.

use session_hoarder::{Error, Grep, SessionFilter};

use crate::{
    helpers::remove,
    machine::{Machine, OUTPUT},
};

#[tokio::test]
async fn grep_downloads_nothing_and_get_fetches_an_entry_with_its_sidecar() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    let hoarder = machine.hoarder();
    let steps = hoarder.conversation("a").await.unwrap().steps;
    let id = steps.into_iter().find(|it| it.entry.sidecar().is_some()).unwrap().entry.id;
    machine.upload().await;
    machine.prune().await;
    remove(&machine.agent().join("sessions"));
    machine.bucket.take_requests();

    let filter = SessionFilter::default();
    let found = hoarder.grep(Grep { pattern: "*".into(), session: None, filter, limit: 9 }).await;
    assert!(matches!(found.unwrap().unread[..], [Error::ObjectRemote { .. }]));
    assert_eq!(machine.bucket.take_verbs(), []);

    let sidecar = hoarder.entries("a", &[id]).await.unwrap().remove(0).sidecar.unwrap();
    let catalog = hoarder.catalog("a").await.unwrap();
    assert_eq!(
        hoarder.write_sidecar(&catalog, sidecar, Vec::new()).await.unwrap(),
        OUTPUT.as_bytes()
    );
}
