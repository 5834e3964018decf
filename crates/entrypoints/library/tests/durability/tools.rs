//! What the tests do to an archive from the outside.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use hoarder_failpoints::{Failpoints, Unsynced};
use session_hoarder::{Digest, Hoarder};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::support::World;

pub fn wait<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

/// A world that is quick to run thousands of checkpoints in.
pub fn quick_world() -> World {
    // The power-cut model stands in for the disk, so waiting for real syncs would prove nothing.
    if tempfile::tempdir_in("/dev/shm").is_ok() {
        let _ = tempfile::env::override_temp_dir(Path::new("/dev/shm"));
    }
    let world = World::new();
    // Nobody asks `git` about a project whose folder is gone.
    fs::remove_dir(world.project()).unwrap();
    world
}

/// A new handle, as of a new process, whose I/O goes through `failpoints`.
pub fn process(world: &World, failpoints: &Failpoints) -> Hoarder {
    world.builder().failpoints(failpoints.clone()).open().unwrap()
}

/// Failpoints that take the archive as it is for durable, and from now on only what is synced.
pub fn tracking(world: &World) -> Failpoints {
    let failpoints = Failpoints::new();
    // The folder above the archive, since the archive's own name has to be synced too.
    failpoints.track_durability(&world.agent()).unwrap();
    failpoints
}

/// An archive's files, kept aside. Session files are no part of it, so they keep their stamps.
pub struct Image(TempDir);

impl Image {
    pub fn of(world: &World) -> Self {
        Self::after_power_cut(&tracking(world), Unsynced::Dropped)
    }

    pub fn after_power_cut(failpoints: &Failpoints, unsynced: Unsynced) -> Self {
        let folder = tempfile::tempdir().unwrap();
        failpoints.after_power_cut(folder.path(), unsynced).unwrap();
        Self(folder)
    }

    /// Puts these files in the place of the world's archive.
    pub fn install(&self, world: &World) {
        let archive = world.archive();
        let image = self.0.path().join(archive.file_name().unwrap());
        remove_folder(&archive);
        if image.exists() {
            copy_folder(&image, &archive);
        }
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for path in paths_in(from) {
        let copy = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy_folder(&path, &copy);
        } else {
            fs::copy(path, copy).unwrap();
        }
    }
}

pub fn remove_folder(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
}

/// What is directly in `folder`, if that exists, in order.
pub fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        entries => entries.unwrap().map(|entry| entry.unwrap().path()).collect(),
    };
    paths.sort();
    paths
}

pub fn temp_files(world: &World) -> Vec<PathBuf> {
    paths_in(&world.archive().join("tmp"))
}

/// The file of the object that holds `bytes`.
pub fn object_file(world: &World, bytes: impl AsRef<[u8]>) -> PathBuf {
    world.archive().join(format!("objects/sha256/{}.gz", Digest::of(bytes)))
}
