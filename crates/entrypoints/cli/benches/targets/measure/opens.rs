//! Counts the files that a piece of work opens.

use std::path::PathBuf;

/// How often `work` opened a file directly in one of `folders`.
#[cfg(target_os = "linux")]
pub fn files_opened(folders: &[PathBuf], work: impl FnOnce()) -> Option<usize> {
    use std::mem::MaybeUninit;

    use rustix::{
        fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags},
        io::Errno,
    };

    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    for folder in folders {
        inotify::add_watch(&watcher, folder, WatchFlags::OPEN).unwrap();
    }
    work();
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let (mut events, mut opened) = (Reader::new(&watcher, &mut buffer), 0);
    loop {
        match events.next() {
            Ok(event) => opened += usize::from(!event.events().contains(ReadFlags::ISDIR)),
            Err(Errno::AGAIN) => return Some(opened),
            Err(error) => panic!("cannot read the watcher's events: {error}"),
        }
    }
}

/// Only Linux can tell.
#[cfg(not(target_os = "linux"))]
pub fn files_opened(_: &[PathBuf], work: impl FnOnce()) -> Option<usize> {
    work();
    None
}
