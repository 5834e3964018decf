//! What must hold for a set whose bucket is encrypted.

use serde_json::Value;
use session_hoarder::Error;

use crate::{
    set::{SETTINGS, Set},
    support::{read, write},
};

pub async fn the_key_counts_as_saved_and_the_receipts_allow_a_prune(set: Set) {
    let hoarder = set.hoarder();
    let key = hoarder.status().await.unwrap().replica.unwrap().key.unwrap();
    assert_eq!((key.saved, key.problem), (true, None));

    // The bucket in memory has other ETags, so a real prune would keep every object.
    let local = hoarder.verify().await.unwrap().objects;
    let of_withdrawn = 1;
    assert_eq!(hoarder.preview_prune().await.unwrap().objects, local - of_withdrawn);
}

pub async fn a_machine_without_the_key_is_refused(set: Set) {
    let other = set.empty_machine();
    let file = other.world.agent().join(SETTINGS);
    let mut settings: Value = serde_json::from_slice(&read(&file)).unwrap();
    settings["s3"].as_object_mut().unwrap().remove("keyFile").unwrap();
    write(&file, settings.to_string());
    let refusal = other.hoarder().pull(false).await.unwrap_err();
    assert!(matches!(refusal, Error::KeyNeeded(_)), "{refusal}");
}
