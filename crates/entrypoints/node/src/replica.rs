//! The archive's copy in a bucket.

use napi::Result;
use napi_derive::napi;
use session_hoarder::{
    self as core,
    words::{count, size},
};

use crate::{
    dialog::{Ask, JsDialog},
    hoarder::Hoarder,
    values::{Failure, number, session_failure, texts},
};

#[napi]
impl Hoarder {
    /// Runs the wizard that selects a bucket. Gives null if the user cancels.
    #[napi(catch_unwind)]
    pub async fn select_s3(
        &self,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Ask,
        live_file: Option<String>,
    ) -> Result<Option<Setup>> {
        let options = core::SetupOptions { live: live_file.map(Into::into), ..Default::default() };
        let setup =
            self.gate.pass(self.core.inside_pi().select_s3(&JsDialog(ask), options)).await?;
        Ok(setup.map(|it| Setup {
            target: it.target.to_string(),
            tested: it.tested,
            sources: names(&it.sources),
            local: it.local,
        }))
    }

    /// Agrees to upload the sessions of `sources` to the configured bucket, or takes that back.
    #[napi(catch_unwind)]
    pub async fn allow_uploads(&self, sources: Vec<String>, allow: bool) -> Result<ConsentChange> {
        let change = self.gate.pass(async {
            let sources = sources.into_iter().map(provider).collect::<core::Result<_>>()?;
            self.core.allow_uploads(sources, allow).await
        });
        let core::ConsentChange { sources, lines, .. } = change.await?;
        Ok(ConsentChange { sources: names(&sources), lines })
    }

    /// The names of the supported agents.
    #[napi(catch_unwind)]
    pub fn providers(&self) -> Vec<String> {
        names(&core::Hoarder::providers())
    }

    /// Selects local storage. Queued and running uploads end, in every process.
    #[napi(catch_unwind)]
    pub async fn select_local(&self) -> Result<()> {
        self.gate.pass(self.core.select_local()).await
    }

    /// Uploads every archived revision that the bucket lacks, but for the sources that stay local.
    #[napi(catch_unwind)]
    pub async fn upload(&self) -> Result<Upload> {
        Ok(self.gate.pass(self.core.upload()).await?.into())
    }

    /// Brings every session in the bucket into the archive, and learns from all sessions.
    #[napi(catch_unwind)]
    pub async fn pull(&self) -> Result<Pull> {
        Ok(self.gate.pass(self.core.pull(false)).await?.into())
    }

    /// Frees the local objects that the bucket is shown to hold, if `ask` agrees to the preview.
    /// Without `ask`, it gives only the preview.
    #[napi(catch_unwind)]
    pub async fn prune(
        &self,
        #[napi(ts_arg_type = "(question: Question) => Promise<string | undefined>")] ask: Option<
            Ask,
        >,
    ) -> Result<Prune> {
        self.gate.pass(confirmed_prune(&self.core, ask.map(JsDialog))).await
    }
}

fn provider(name: String) -> core::Result<core::Provider> {
    let known = || names(&core::Hoarder::providers());
    name.clone().try_into().map_err(|_| core::Error::UnknownSource { name, known: known() })
}

fn names(sources: &[core::Provider]) -> Vec<String> {
    sources.iter().map(|source| source.as_str().into()).collect()
}

/// How the bucket stands after some sources were allowed or denied.
#[napi(object)]
pub struct ConsentChange {
    /// All sources whose sessions may go to it now.
    pub sources: Vec<String>,
    /// What follows from the change, in sentences.
    pub lines: Vec<String>,
}

/// The bucket that is now selected.
#[napi(object)]
pub struct Setup {
    pub target: String,
    /// Whether a test upload to it was verified.
    pub tested: bool,
    /// The sources whose sessions go to it.
    pub sources: Vec<String>,
    /// A sentence for each source that stays local.
    pub local: Vec<String>,
}

/// How the configured bucket stands.
#[napi(object)]
pub struct Replica {
    /// Its address, as `s3://bucket/prefix`.
    pub target: String,
    pub target_id: String,
    pub selected: bool,
    /// The sources whose sessions may go to it.
    pub sources: Vec<String>,
    /// A sentence for each other source of which it lacks something.
    pub local: Vec<String>,
    /// What goes up in the background.
    pub waiting: Backlog,
    /// What goes up only when the user confirms the target.
    pub unconfirmed: Backlog,
    /// How many notes and tombstones the bucket lacks.
    pub memory_records: f64,
    pub failure: Option<Failure>,
    /// When the bucket was last compared with the receipts.
    pub checked_at: Option<String>,
}

#[napi(object)]
pub struct Backlog {
    pub sessions: f64,
    pub bytes: f64,
}

impl From<core::ReplicaStatus> for Replica {
    fn from(status: core::ReplicaStatus) -> Self {
        let backlog =
            |it: core::Backlog| Backlog { sessions: number(it.sessions), bytes: number(it.bytes) };
        Self {
            target: status.target.to_string(),
            target_id: status.target.id,
            selected: status.selected,
            sources: names(&status.sources),
            local: texts(&status.local),
            waiting: backlog(status.waiting),
            unconfirmed: backlog(status.unconfirmed),
            memory_records: number(status.memory_records),
            failure: status.failure.map(Into::into),
            checked_at: status.checked_at.map(Into::into),
        }
    }
}

#[napi(object)]
pub struct Upload {
    pub revisions: f64,
    pub bytes: f64,
    /// A sentence for each source of which something stays local.
    pub local: Vec<String>,
    pub failures: Vec<String>,
}

impl From<core::Upload> for Upload {
    fn from(upload: core::Upload) -> Self {
        Self {
            revisions: number(upload.revisions),
            bytes: number(upload.bytes),
            local: texts(&upload.local),
            failures: failures(&upload.failures, &upload.memory),
        }
    }
}

#[napi(object)]
pub struct Pull {
    /// How many sessions the bucket has.
    pub found: f64,
    /// How many revisions were new here.
    pub revisions: f64,
    pub bytes: f64,
    /// How many notes and tombstones were new here.
    pub memory_records: f64,
    /// How many new memories were learned from the sessions.
    pub learned: f64,
    pub failures: Vec<String>,
}

impl From<core::Pull> for Pull {
    fn from(pull: core::Pull) -> Self {
        let unlearned = pull.learning.failures.iter().map(session_failure);
        let unlearned = unlearned.chain(pull.learning_failure.iter().map(core::Error::explained));
        let mut failures = failures(&pull.failures, &pull.memory);
        failures.extend(pull.unreadable.iter().map(core::Error::explained));
        failures.extend(unlearned.map(|why| format!("nothing was learned: {why}")));
        Self {
            found: number(pull.found),
            revisions: number(pull.revisions),
            bytes: number(pull.bytes),
            memory_records: number(pull.memory.records),
            learned: number(pull.learning.new),
            failures,
        }
    }
}

fn failures(
    failures: &[(core::CatalogKey, core::Error)],
    memory: &core::MemoryTransfer,
) -> Vec<String> {
    let named = failures.iter().map(session_failure);
    named.chain(memory.failures.iter().map(core::Error::explained)).collect()
}

#[napi(object)]
pub struct Prune {
    /// Whether it was carried out. If not, the numbers are those of the preview.
    pub pruned: bool,
    pub target: String,
    pub objects: f64,
    pub bytes: f64,
    /// What the bucket turned out to lack, and the next sync uploads again.
    pub requeued: Vec<String>,
    /// A sentence for each reason why objects stay although the bucket has them.
    pub kept: Vec<String>,
}

async fn confirmed_prune(hoarder: &core::Hoarder, dialog: Option<JsDialog>) -> core::Result<Prune> {
    let preview = hoarder.preview_prune().await?;
    let (target, objects, bytes) = (preview.target.to_string(), preview.objects, preview.bytes);
    let question = format!(
        "Remove {} ({}) from this machine? {target} has them",
        count(objects as u64, "object"),
        size(bytes)
    );
    let agreed = match dialog.filter(|_| objects > 0) {
        Some(dialog) => dialog.confirm(question).await,
        None => false,
    };
    let done = match agreed {
        true => hoarder.prune(preview).await?,
        false => core::Pruned { objects, bytes, ..Default::default() },
    };
    Ok(Prune {
        pruned: agreed,
        target,
        objects: number(done.objects),
        bytes: number(done.bytes),
        requeued: texts(&done.requeued),
        kept: texts(&done.kept),
    })
}
