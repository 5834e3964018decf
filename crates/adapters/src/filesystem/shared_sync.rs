//! Lets threads that need the same sync share one, as a database's group commit does.

use std::{
    io,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use crate::locked;

/// The syncs of one thing, such as a folder.
#[derive(Debug, Default)]
pub struct SharedSync {
    /// How many threads have asked.
    asked: AtomicU64,
    /// It is locked while a sync runs.
    ended: Mutex<Ended>,
}

#[derive(Debug, Default)]
struct Ended {
    /// How many had asked when the last sync began.
    served: u64,
    /// The same for the last sync that failed, with its error.
    failed: Option<(u64, io::ErrorKind, String)>,
}

impl SharedSync {
    /// Returns once a sync that began after this call has ended. That is `sync`, or another thread's.
    pub fn run(&self, sync: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let number = self.asked.fetch_add(1, SeqCst) + 1;
        let mut ended = locked(&self.ended);
        // After a failure the system may have dropped the data, so a later success proves nothing.
        if let Some((_, kind, text)) = ended.failed.as_ref().filter(|failed| failed.0 >= number) {
            return Err(io::Error::new(*kind, text.clone()));
        } else if ended.served >= number {
            return Ok(());
        }
        let served = self.asked.load(SeqCst);
        let result = sync();
        match &result {
            Ok(()) => ended.served = served,
            Err(error) => ended.failed = Some((served, error.kind(), error.to_string())),
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Four threads ask while a first sync runs. Gives how many succeed, and how many syncs they run.
    fn during_a_sync(result: fn() -> io::Result<()>) -> (usize, u64) {
        let (shared, runs) = (&SharedSync::default(), &AtomicU64::new(0));
        let sync = move || {
            runs.fetch_add(1, SeqCst);
            result()
        };
        thread::scope(|scope| {
            let mut others = Vec::new();
            let first = shared.run(|| {
                others.extend([(); 4].map(|()| scope.spawn(move || shared.run(sync))));
                while shared.asked.load(SeqCst) < 5 {
                    thread::yield_now();
                }
                Ok(())
            });
            first.unwrap();
            let succeeded = others.into_iter().filter_map(|it| it.join().unwrap().ok()).count();
            (succeeded, runs.load(SeqCst))
        })
    }

    #[test]
    fn those_who_ask_during_a_sync_share_the_next_one_and_its_failure() {
        assert_eq!(during_a_sync(|| Ok(())), (4, 1));
        assert_eq!(during_a_sync(|| Err(io::ErrorKind::StorageFull.into())), (0, 1));
    }

    #[test]
    fn a_failure_does_not_outlast_those_who_waited_for_it() {
        let shared = SharedSync::default();
        shared.run(|| Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        shared.run(|| Ok(())).unwrap();
    }
}
