//! `hoarder index semantic`, and the process that embeds in the background.

use std::{
    env, io,
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use session_hoarder::{
    Coverage, Hoarder, ModelChoice, ModelSource, Result, SemanticGap, SemanticStatus, report,
    words::number,
};

use crate::{
    Exit,
    output::{Output, with_download_progress, with_progress},
};

/// How long a command embeds before it leaves the rest to a background process.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Subcommand)]
pub enum Args {
    /// Download two small models from Hugging Face (182 MB), and search by meaning from now on
    Enable(Enable),
    /// Go back to matching only words, and remove the models and the vectors
    Disable,
    /// Show whether it is on, and how much has been embedded
    Status,
    /// Embed what is waiting, and return when that is done
    Update {
        /// Run at low priority, and give up if another process is embedding
        #[arg(long, hide = true)]
        background: bool,
    },
}

#[derive(clap::Args)]
pub struct Enable {
    /// Copy the embedding model from this folder, and download nothing
    #[arg(value_name = "DIR")]
    model: Option<PathBuf>,
    /// Copy the re-ranking model from this folder
    #[arg(long, value_name = "DIR")]
    reranker: Option<PathBuf>,
    /// Do without the re-ranking model, which halves the download
    #[arg(long, conflicts_with = "reranker")]
    no_reranker: bool,
    /// Return only when everything is embedded
    #[arg(long)]
    wait: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let mut is_handed_over = false;
    match args {
        Args::Enable(args) => {
            with_download_progress(hoarder).enable_semantic(choice(&args)).await?;
            with_progress(hoarder, "Indexing").catch_up().await?;
            match args.wait {
                true => embed_all(hoarder).await?,
                false => is_handed_over = keep_up(hoarder).await?,
            }
        }
        Args::Disable => hoarder.disable_semantic().await?,
        Args::Status => {}
        Args::Update { background: true } => {
            #[cfg(unix)]
            rustix::process::nice(19).map_err(io::Error::from)?;
            return hoarder.embed(Duration::MAX).await.map(|()| Exit::Done);
        }
        Args::Update { .. } => {
            with_progress(hoarder, "Indexing").catch_up().await?;
            embed_all(hoarder).await?;
        }
    }
    let mut status = hoarder.semantic_status().await?;
    status.iter_mut().for_each(|status| status.is_embedding |= is_handed_over);
    output.report(|| report::Semantic::of(status.as_ref()), to_text(status.as_ref()))?;
    Ok(Exit::Done)
}

fn choice(Enable { model, reranker, no_reranker, .. }: &Enable) -> ModelChoice {
    let hub = || ModelSource::Hub(env::var("HF_ENDPOINT").ok().filter(|url| !url.is_empty()));
    let usual_reranker = (model.is_none() && !no_reranker).then(hub);
    ModelChoice {
        embedder: model.clone().map_or_else(hub, ModelSource::Folder),
        reranker: reranker.clone().map(ModelSource::Folder).or(usual_reranker),
    }
}

/// Embeds, or waits for the process that is doing so.
async fn embed_all(hoarder: &Hoarder) -> Result<()> {
    let hoarder = with_progress(hoarder, "Embedding");
    loop {
        hoarder.embed(Duration::MAX).await?;
        match hoarder.semantic_status().await?.map(|status| status.coverage) {
            Some(Coverage { waiting: waiting @ 1.., total }) => {
                hoarder.show(total - waiting, total);
            }
            _ => return Ok(()),
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

/// For a command that has added to the index, and has succeeded even if this does not.
pub async fn keep_up_or_warn(hoarder: &Hoarder, output: &Output) {
    match keep_up(hoarder).await {
        Ok(true) => output.note("the text is being embedded for semantic search in the background"),
        Ok(false) => {}
        Err(error) => output.warn(error.explained()),
    }
}

/// Says what a search could not look at, and has that embedded.
pub async fn report_gap(hoarder: &Hoarder, gap: Option<&SemanticGap>, output: &Output) {
    match gap {
        Some(gap @ SemanticGap::Unembedded(_)) => {
            output.note(gap);
            if let Err(error) = embed_in_background(hoarder).await {
                output.warn(error.explained());
            }
        }
        Some(gap) => output.warn(gap),
        None => {}
    }
}

/// Embeds for a moment if anything is waiting. Returns whether it left the rest to a new process.
async fn keep_up(hoarder: &Hoarder) -> Result<bool> {
    with_progress(hoarder, "Embedding").embed(PATIENCE).await?;
    embed_in_background(hoarder).await
}

/// Starts a process that embeds what is waiting and then ends, unless that is needless. Returns
/// whether it did.
async fn embed_in_background(hoarder: &Hoarder) -> Result<bool> {
    let status = hoarder.semantic_status().await?;
    let is_needed = status.is_some_and(|it| it.coverage.waiting > 0 && !it.is_embedding);
    if is_needed {
        let program = env::current_exe()?;
        start_detached(Command::new(&program).args([
            "index",
            "semantic",
            "update",
            "--background",
        ]))
        .map_err(session_hoarder::Error::io("start", &program))?;
    }
    Ok(is_needed)
}

fn start_detached(command: &mut Command) -> io::Result<()> {
    // In a process group of its own, it gets neither the terminal's Ctrl-C nor its hangup.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        // With a hidden console of its own, it outlasts the user's.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        const IDLE_PRIORITY_CLASS: u32 = 0x40;
        let flags = CREATE_NO_WINDOW | IDLE_PRIORITY_CLASS;
        std::os::windows::process::CommandExt::creation_flags(command, flags);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

fn to_text(status: Option<&SemanticStatus>) -> Vec<String> {
    let Some(SemanticStatus { models, coverage, is_embedding }) = status else {
        return vec![
            "Semantic search is off. To turn it on, run `hoarder index semantic enable`".into(),
        ];
    };
    let (done, total) = (number(coverage.total - coverage.waiting), number(coverage.total));
    let rest = match (coverage.waiting, is_embedding) {
        (0, _) => "",
        (_, true) => "; the rest is being embedded in the background",
        (_, false) => "; `hoarder index semantic update` embeds the rest",
    };
    vec![
        "Semantic search is on".into(),
        format!("Model      {}", models.embedder.name),
        format!("Re-ranker  {}", models.reranker.as_ref().map_or("none", |model| &model.name)),
        format!("Embedded   {done} of {total} messages ({}%){rest}", coverage.percent()),
    ]
}
