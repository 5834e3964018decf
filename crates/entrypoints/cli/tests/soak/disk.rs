//! A disk that can be full: a tmpfs where the test may mount one, and otherwise a file-size limit.

use std::{
    env,
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::say;

/// Set for the run that has its own mount namespace.
const INSIDE: &str = "HOARDER_SOAK_IN_NAMESPACE";

/// Runs this test binary again in a private mount namespace, if the system allows one. Whatever is
/// mounted there goes with the processes, however they end.
pub fn ran_in_own_namespace() -> bool {
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]).env(INSIDE, "1");
        command
    };
    if env::var_os(INSIDE).is_some() || !succeeds(unshare().arg("true")) {
        return false;
    }
    let status = unshare().arg(env::current_exe().unwrap()).args(env::args_os().skip(1)).status();
    assert!(status.unwrap().success(), "the run above failed");
    true
}

fn succeeds(command: &mut Command) -> bool {
    command.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

pub struct Disk {
    mount: Option<PathBuf>,
    /// The bytes that are left, while it is full.
    room: Option<u64>,
}

impl Disk {
    pub fn at(folder: &Path, bytes: u64) -> Self {
        fs::create_dir_all(folder).unwrap();
        let options = format!("size={bytes},mode=0700");
        let mounted = env::var_os(INSIDE).is_some()
            && succeeds(
                Command::new("mount").args(["-t", "tmpfs", "-o", &options, "soak"]).arg(folder),
            );
        if !mounted {
            say(
                "The soak test may not mount a tmpfs, so a file-size limit stands for a full disk.",
            );
        }
        Self { mount: mounted.then(|| folder.to_owned()), room: None }
    }

    pub fn fill(&mut self, room: u64) {
        self.room = Some(room);
        let Some(path) = self.filler() else { return };
        let (mut filler, block) = (File::create(path).unwrap(), vec![0; 1 << 20]);
        let error = std::iter::repeat_with(|| filler.write_all(&block)).find_map(Result::err);
        assert_eq!(error.unwrap().kind(), ErrorKind::StorageFull);
        filler.set_len(filler.metadata().unwrap().len().saturating_sub(room)).unwrap();
    }

    pub fn free(&mut self) {
        if let Some(path) = self.room.take().and(self.filler()) {
            fs::remove_file(path).unwrap();
        }
    }

    pub fn is_full(&self) -> bool {
        self.room.is_some()
    }

    /// The size that no file of a command which starts now may exceed.
    pub fn file_size_limit(&self) -> Option<u64> {
        self.room.filter(|_| self.mount.is_none())
    }

    pub fn kind(&self) -> &'static str {
        if self.mount.is_some() { "tmpfs" } else { "file-size limit" }
    }

    fn filler(&self) -> Option<PathBuf> {
        self.mount.as_ref().map(|folder| folder.join("filler"))
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        if let Some(folder) = &self.mount {
            succeeds(Command::new("umount").arg(folder));
        }
    }
}
