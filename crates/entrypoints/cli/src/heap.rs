//! Returns freed memory to the system. glibc keeps it for the thread that freed it, so a long import
//! would grow, and a watcher or a server would stay as large as it ever was.

use std::{convert::Infallible, time::Duration};

const INTERVAL: Duration = Duration::from_secs(5);

pub async fn keep_trimming() -> Infallible {
    loop {
        tokio::time::sleep(INTERVAL).await;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[expect(unsafe_code, reason = "no safe wrapper exists")]
        // SAFETY: it has no preconditions, and takes the allocator's own locks.
        unsafe {
            libc::malloc_trim(0);
        }
    }
}
