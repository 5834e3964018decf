//! The replica keeps the promises of its port.

use std::sync::Arc;

use hoarder_adapters::s3::StoreBucket;
use hoarder_test_contracts::replica_contract;
use session_hoarder::{
    TargetDraft,
    object_store::{ObjectStore, memory::InMemory},
};

use crate::{agent::PATIENCE, bucket::empty_store};

fn replica(store: Arc<dyn ObjectStore>) -> StoreBucket {
    let draft =
        TargetDraft { bucket: Some("b".into()), region: Some("r".into()), ..Default::default() };
    StoreBucket::new(store, &draft.finish().unwrap(), PATIENCE)
}

replica_contract!(in_memory, |_| replica(Arc::new(InMemory::new())));
replica_contract!(on_a_server_if_installed, |_| replica(empty_store()));
