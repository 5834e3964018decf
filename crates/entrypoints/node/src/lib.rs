//! Session Hoarder as an N-API addon. `index.d.cts` is generated from these modules.
//!
//! It only translates. Nothing here blocks JavaScript's thread or can end its process: work runs on
//! the addon's own threads, and every failure, a panic included, is a rejected promise or a throw.
#![allow(missing_docs, reason = "napi generates undocumented items")]
#![allow(clippy::needless_pass_by_value, reason = "JavaScript's arguments arrive by value")]

pub mod archive;
pub mod compaction;
mod dialog;
mod hoarder;
pub mod json;
pub mod live;
pub mod memory;
pub mod replica;
pub mod search;
pub mod tools;

use napi_derive::napi;

#[napi_derive::module_init]
fn init() {
    // A panic reaches the caller as an error. Printed too, it would scramble the host's screen.
    std::panic::set_hook(Box::new(|_| {}));
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    #[cfg(target_os = "linux")]
    runtime.on_thread_start(never_preempt);
    if let Ok(runtime) = runtime.worker_threads(2).thread_name("hoarder").enable_all().build() {
        napi::bindgen_prelude::create_custom_tokio_runtime(runtime);
    }
}

/// Linux may give a thread that wakes the core of its waker, which stalls JavaScript for some
/// milliseconds. A batch thread keeps its share of the processor, but waits for its turn.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "neither std nor rustix sets a scheduling policy")]
fn never_preempt() {
    // SAFETY: the thread is this one, and the parameters are integers, of which the priority must be 0.
    unsafe {
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_BATCH, &std::mem::zeroed())
    };
}

/// The addon's version. A host keeps an addon loaded even after its file has been replaced.
#[napi(catch_unwind)]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

/// A JavaScript error whose message gives the cause and the next step.
fn thrown(error: session_hoarder::Error) -> napi::Error {
    napi::Error::from_reason(error.explained())
}
