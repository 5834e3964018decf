//! Archiving the session that Pi has open.

use napi::{
    Result,
    bindgen_prelude::{Function, within_runtime_if_available},
    threadsafe_function::ThreadsafeFunctionCallMode,
};
use napi_derive::napi;
use session_hoarder::{self as core, GitCatalogs};

use crate::{
    archive::{Checkpoint, Session},
    hoarder::{Gate, Hoarder},
    replica::{Replica, Upload},
    values::{Failure, number, text, texts},
};

#[napi]
impl Hoarder {
    /// Archives a session as Pi writes it, and sweeps up all others, in the background.
    /// It does not keep the process alive, and whatever `onEvent` throws is dropped.
    #[napi(
        catch_unwind,
        ts_args_type = "following: Following, onEvent: (event: LiveEvent) => void"
    )]
    pub fn follow(
        &self,
        following: Following,
        on_event: Function<'_, LiveEvent, napi::Unknown<'static>>,
    ) -> Result<LiveSession> {
        self.core.log_to_file();
        LiveSession::start(self, following, &on_event)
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

/// Something to show: a new state, a few words on what is damaged, or a message that comes only once.
#[napi(discriminant = "type", discriminant_case = "camelCase")]
pub enum LiveEvent {
    State {
        #[napi(ts_type = "'current' | 'pending' | 'running' | 'failed' | 'off'")]
        state: String,
    },
    Damage {
        text: Option<String>,
    },
    Message {
        #[napi(ts_type = "'info' | 'warning' | 'error'")]
        level: String,
        text: String,
    },
}

/// How a live session and its archive stand.
#[napi(object)]
pub struct LiveStatus {
    #[napi(ts_type = "'current' | 'pending' | 'running' | 'failed' | 'off'")]
    pub state: String,
    /// Why the session's archiving is off or failing.
    pub reason: Option<String>,
    pub file: Option<String>,
    /// The session as archived, once it is.
    pub session: Option<Session>,
    pub stored_bytes: f64,
    pub uncaptured_sidecars: f64,
    #[napi(ts_type = "'on' | 'off' | 'unconfirmed'")]
    pub git_catalogs: String,
    pub archive: String,
    /// An archive that pi-session-hoarder left at its fixed place.
    pub old_archive: Option<String>,
    pub sessions: f64,
    /// How the bucket stands, if one is configured.
    pub replica: Option<Replica>,
    /// The session's latest revision that is in the bucket.
    pub uploaded_revision: Option<u32>,
    pub sweep: Sweep,
    /// What is missing or known to be damaged in the whole archive.
    pub damage: Vec<KnownDamage>,
    /// Every session that was here at this time has been verified since.
    pub verified_at: Option<String>,
    /// The files and folders that could not be archived, longest failing first.
    pub failures: Vec<Failure>,
    /// The latest failure, even if a checkpoint has since succeeded.
    pub last_failure: Option<Failure>,
    pub settings_problems: Vec<String>,
}

/// Something damaged that has not been mended.
#[napi(object)]
pub struct KnownDamage {
    /// The session that it affects, if it affects one.
    pub id: Option<String>,
    pub message: String,
    pub hint: String,
}

/// How the archiving of the other sessions stands.
#[napi(discriminant = "type", discriminant_case = "camelCase")]
pub enum Sweep {
    Idle,
    Elsewhere,
    Running { done: f64, total: f64 },
    Done,
    Failed { reason: String },
}

/// Archives one session as it changes.
#[napi]
pub struct LiveSession {
    core: core::LiveSession,
    hoarder: core::Hoarder,
    gate: Gate,
}

impl LiveSession {
    fn start(
        hoarder: &Hoarder,
        following: Following,
        on_event: &Function<'_, LiveEvent, napi::Unknown<'static>>,
    ) -> Result<Self> {
        let on_event = on_event.build_threadsafe_function().weak::<true>().build()?;
        let send = move |event: core::LiveEvent| {
            // Taking the result makes a throw ours to drop, and not an uncaught exception.
            let mode = ThreadsafeFunctionCallMode::NonBlocking;
            on_event.call_with_return_value(event.into(), mode, |_, _| Ok(()));
        };
        let Following { file, cwd, trusted } = following;
        let following = core::Following { file: file.map(Into::into), cwd: cwd.into(), trusted };
        let core = within_runtime_if_available(|| hoarder.core.follow(following, send));
        Ok(Self { core, hoarder: hoarder.core.clone(), gate: hoarder.gate.clone() })
    }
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
    pub async fn sync(&self) -> Result<Option<Checkpoint>> {
        Ok(self.gate.pass(self.core.sync()).await?.as_ref().map(Into::into))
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
    pub async fn upload(&self) -> Result<Option<Upload>> {
        Ok(self.gate.pass(self.core.upload()).await?.map(Into::into))
    }

    #[napi(catch_unwind)]
    pub async fn status(&self) -> Result<LiveStatus> {
        let status = self.gate.pass(self.core.status()).await?;
        Ok(LiveStatus {
            state: state_name(status.state),
            reason: status.reason,
            file: status.file.as_deref().map(text),
            session: status.session.map(Into::into),
            stored_bytes: number(status.stored_bytes),
            uncaptured_sidecars: number(status.uncaptured_sidecars),
            git_catalogs: match status.git_catalogs {
                GitCatalogs::On(_) => "on".into(),
                GitCatalogs::Off => "off".into(),
                GitCatalogs::Unconfirmed => "unconfirmed".into(),
            },
            archive: text(self.hoarder.root()),
            old_archive: self.hoarder.archive_at_old_place().as_deref().map(text),
            sessions: number(status.sessions),
            replica: status.replica.map(Into::into),
            uploaded_revision: status.uploaded_revision,
            sweep: match status.sweep {
                core::Sweep::Idle => Sweep::Idle,
                core::Sweep::Elsewhere => Sweep::Elsewhere,
                core::Sweep::Running(now) => {
                    Sweep::Running { done: number(now.done), total: number(now.total) }
                }
                core::Sweep::Done => Sweep::Done,
                core::Sweep::Failed(reason) => Sweep::Failed { reason },
            },
            damage: status.damage.into_iter().map(Into::into).collect(),
            verified_at: status.verified_at.map(Into::into),
            failures: status.failures.into_iter().map(Into::into).collect(),
            last_failure: status.last_failure.map(Into::into),
            settings_problems: texts(&status.problems),
        })
    }

    /// Makes a last checkpoint and upload, which are cancelled at the shutdown timeout, and stops all work.
    #[napi(catch_unwind)]
    pub async fn close(&self) {
        self.core.close().await;
    }
}

impl From<core::KnownDamage> for KnownDamage {
    fn from(core::KnownDamage { id, message, hint, .. }: core::KnownDamage) -> Self {
        Self { id, message, hint }
    }
}

fn state_name(state: core::LiveState) -> String {
    match state {
        core::LiveState::Current => "current",
        core::LiveState::Pending => "pending",
        core::LiveState::Running => "running",
        core::LiveState::Failed => "failed",
        core::LiveState::Off => "off",
    }
    .into()
}

impl From<core::LiveEvent> for LiveEvent {
    fn from(event: core::LiveEvent) -> Self {
        match event {
            core::LiveEvent::State(state) => Self::State { state: state_name(state) },
            core::LiveEvent::Damage(text) => Self::Damage { text },
            core::LiveEvent::Message(level, text) => {
                let level = match level {
                    core::Level::Info => "info",
                    core::Level::Warning => "warning",
                    core::Level::Error => "error",
                };
                Self::Message { level: level.into(), text }
            }
        }
    }
}
