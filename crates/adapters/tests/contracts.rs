//! Every storage adapter keeps the promises of its port.

use std::{path::Path, sync::Arc};

use hoarder_adapters::{
    filesystem::{Disk, FsCatalogs, FsObjects},
    in_memory::{MemoryCatalogs, MemoryObjects},
};
use hoarder_failpoints::Failpoints;
use hoarder_test_contracts::{erasing_contract, object_store_contract, unit_of_work_contract};

fn disk(folder: &Path) -> Arc<Disk> {
    Disk::new(folder.join("archive"), Failpoints::default())
}

object_store_contract!(filesystem_objects, |folder| FsObjects(disk(folder)));
object_store_contract!(memory_objects, |_| MemoryObjects::default());

unit_of_work_contract!(filesystem_work, |it| (FsCatalogs(disk(it)), FsObjects(disk(it))));
unit_of_work_contract!(memory_work, |_| (MemoryCatalogs::default(), MemoryObjects::default()));

erasing_contract!(filesystem_erasing, |it| (FsCatalogs(disk(it)), FsObjects(disk(it))));
erasing_contract!(memory_erasing, |_| (MemoryCatalogs::default(), MemoryObjects::default()));
