//! What is remembered of session files outside Pi's usual folders.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use session_hoarder::{Environment, Hoarder, ImportOptions};

use crate::{
    helpers::{below, mentions, remove},
    support::{World, header, prompt, write},
};

#[tokio::test]
async fn a_stray_file_is_forgotten_a_month_after_its_last_use_if_nothing_can_come_back_there() {
    let world = World::new();
    let names = ["present", "restorable", "folderless", "purged"];
    let [_, restorable, folderless, purged] = names.map(|id| {
        let path = world.home.join(id).join("s.jsonl");
        write(&path, header(id, &world.project()) + &prompt(id));
        path
    });
    for name in names {
        let session_dir = Some(world.home.join(name));
        let hoarder = Hoarder::builder(Environment { session_dir, ..world.environment() });
        hoarder.open().unwrap().import(ImportOptions::default()).await.unwrap();
    }
    [&*restorable, folderless.parent().unwrap(), &purged].into_iter().for_each(remove);
    let hoarder = world.hoarder();
    hoarder.purge(hoarder.preview_purge("purged").await.unwrap()).await.unwrap();

    let strays = world.archive().join("cache/strays");
    for (days, kept) in [(29, [true; 4]), (31, [true, true, false, false])] {
        let used = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        below(&strays).iter().for_each(|it| File::open(it).unwrap().set_modified(used).unwrap());
        world.import().await;
        assert_eq!(names.map(|name| mentions(&strays, name)), kept, "after {days} days");
    }
    assert_eq!(world.restore("restorable").await.path, restorable);
}
