//! Archiving the session that Pi has open.

use napi::{
    Result,
    bindgen_prelude::{Function, within_runtime_if_available},
    threadsafe_function::ThreadsafeFunctionCallMode,
};
use napi_derive::napi;
use session_hoarder::{
    self as core,
    report::{Checkpoint, LiveEvent, LiveStatus, Upload},
};

use crate::{
    hoarder::{Gate, Hoarder},
    json::{Json, json},
};

#[napi]
impl Hoarder {
    /// Archives a session as Pi writes it, and all other sessions once, in the background.
    /// It does not keep the process alive, and whatever `onEvent` throws is dropped.
    #[napi(
        catch_unwind,
        ts_args_type = "following: Following, onEvent: (event: LiveEvent) => void"
    )]
    pub fn follow(
        &self,
        following: Following,
        on_event: Function<'_, Json<LiveEvent>, napi::Unknown<'static>>,
    ) -> Result<LiveSession> {
        self.core.log_to_file();
        let on_event = on_event.build_threadsafe_function().weak::<true>().build()?;
        let send = move |event: core::LiveEvent| {
            // Taking the result makes a throw ours to drop, and not an uncaught exception.
            let mode = ThreadsafeFunctionCallMode::NonBlocking;
            if let Ok(event) = json(LiveEvent::of(event)) {
                on_event.call_with_return_value(event, mode, |_, _| Ok(()));
            }
        };
        let Following { file, cwd, trusted } = following;
        let following = core::Following { file: file.map(Into::into), cwd: cwd.into(), trusted };
        let core = within_runtime_if_available(|| self.core.follow(following, send));
        Ok(LiveSession { core, hoarder: self.core.clone(), gate: self.gate.clone() })
    }
}

/// The session that Pi has open.
#[napi(object)]
pub struct Following {
    /// Its file, which need not exist yet. A session that is not persisted has none.
    pub file: Option<String>,
    pub cwd: String,
    /// Whether Pi trusts the project in this run.
    pub trusted: bool,
}

/// Archives one session as it changes.
#[napi]
pub struct LiveSession {
    core: core::LiveSession,
    hoarder: core::Hoarder,
    gate: Gate,
}

#[napi]
impl LiveSession {
    /// Says that the file may have changed. Changes are also found without this, within a second.
    #[napi(catch_unwind)]
    pub fn touch(&self) {
        self.core.touch();
    }

    /// Asks for a checkpoint now, without waiting for it.
    #[napi(catch_unwind)]
    pub fn save(&self) {
        self.core.save();
    }

    /// Makes a checkpoint now. Gives null if the session has no file yet.
    #[napi(catch_unwind)]
    pub async fn sync(&self) -> Result<Option<Json<Checkpoint>>> {
        self.gate.pass(self.core.sync()).await?.as_ref().map(Checkpoint::of).map(json).transpose()
    }

    /// Archives and indexes what has just been said, so that a search finds it.
    #[napi(catch_unwind)]
    pub async fn refresh(&self) -> Result<()> {
        self.gate
            .pass(async {
                self.core.refresh().await;
                Ok(())
            })
            .await
    }

    /// Uploads this session's revisions now. Gives null if the settings allow no upload.
    #[napi(catch_unwind)]
    pub async fn upload(&self) -> Result<Option<Json<Upload>>> {
        self.gate.pass(self.core.upload()).await?.as_ref().map(Upload::of).map(json).transpose()
    }

    #[napi(catch_unwind)]
    pub async fn status(&self) -> Result<Json<LiveStatus>> {
        json(LiveStatus::of(&self.hoarder, &self.gate.pass(self.core.status()).await?))
    }

    /// Makes a last checkpoint and upload, which are cancelled at the shutdown timeout, and stops all work.
    #[napi(catch_unwind)]
    pub async fn close(&self) {
        self.core.close().await;
    }
}
