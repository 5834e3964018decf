//! Sessions go to a bucket only by consent, and come back on another machine.

use std::sync::Arc;

use futures_util::StreamExt;
use session_hoarder::{
    RestoreOptions,
    Standing::Active,
    object_store::{ObjectStore, memory::InMemory},
};

use crate::{
    forms::Form,
    looking::{for_forms, price, said},
    support::World,
};

for_forms!([is_uploaded_after_consent_and_restored_elsewhere]:
    OPENCODE_1 GEMINI GOOSE CRUSH COPILOT CURSOR_EDITOR CLINE QWEN OMP CHATGPT CLAUDE_AI TAKEOUT_JSON NOTEBOOKLM);

async fn is_uploaded_after_consent_and_restored_elsewhere(world: &World, form: &Form) {
    let (store, other, third) = (Arc::new(InMemory::new()), World::new(), World::new());
    let [here, there] =
        [world, &other].map(|it| it.builder().replica("shelf", store.clone()).open().unwrap());
    world.save(form, &world.chat(&[1])).await;
    here.upload().await.unwrap();
    assert_eq!(store.list(None).count().await, 0);
    here.allow_uploads(vec![form.source.to_owned().try_into().unwrap()], true).await.unwrap();
    assert_eq!(here.upload().await.unwrap().sessions, 1);

    assert_eq!(there.pull(false).await.unwrap().sessions, 1);
    assert_eq!(other.spent().await, price(form, 1));
    let restored = there.restore(&form.name(), None, RestoreOptions::default()).await.unwrap();
    assert!(restored.path.starts_with(&other.home), "{restored:?}");
    third.import_path(&restored.path).await;
    assert_eq!(said(&third.read(form).await, Active), "quokka1 walrus1");
}
