//! Archiving, and the sources that are archived.

use super::*;
use crate::{Hoarder, Outcome, Provider, Saved, SourceStatus};

reports! {
    /// What happened to one file.
    struct Checkpoint(checkpoint: &crate::Checkpoint) {
        path: String = path_text(&checkpoint.path),
        #[schemars(with = "String", extend("enum" = ["archived", "unchanged", "skipped"]))]
        outcome: Outcome = checkpoint.outcome.clone(),
        /// The revision that holds the file's bytes, unless it was skipped.
        revision: Option<u32> = checkpoint.saved().map(|saved| saved.revision),
        /// Why it was skipped.
        reason: Option<String> = match &checkpoint.outcome {
            Outcome::Skipped(skip) => Some(skip.to_string()),
            _ => None,
        },
        warnings: Vec<String> = texts(&checkpoint.warnings),
    }

    struct Import(hoarder: &Hoarder, import: &crate::Import) {
        archive: String = path_text(hoarder.root()),
        archived: usize = import.archived().count(),
        unchanged: usize =
            import.checkpoints.len() - import.archived().count() - import.skipped().count(),
        skipped: usize = import.skipped().count(),
        failed: usize = import.failures.len(),
        added_bytes: u64 = import.archived().map(|(_, saved)| saved.added_bytes).sum(),
        added_sidecars: usize = import.archived().map(|(_, saved)| saved.added_sidecars).sum(),
        revisions: Vec<NewRevision> =
            each(import.archived(), |(path, saved)| NewRevision::of(path, saved)),
        skips: Vec<FileMessage> =
            each(import.skipped(), |(path, skip)| FileMessage::of(path, skip.to_string())),
        warnings: Vec<FileMessage> =
            each(import.warnings(), |(path, warning)| FileMessage::of(path, warning.to_string())),
        index: Index = Index::of(&import.index, import.index_failure.as_ref()),
        project_failures: Vec<String> = explained(&import.project_failures),
        /// The files that could not be archived, and why.
        failures: Worded<FileMessage> = Dual {
            json: each(&import.failures, |(path, error)| FileMessage::of(path, error.explained())),
            node: each(&import.failures, |(path, error)| {
                format!("{}: {}", path.display(), error.explained())
            }),
        },
    } node {
        checkpoints: Vec<Checkpoint> = each(&import.checkpoints, Checkpoint::of),
    }

    struct NewRevision(path: &Path, saved: &Saved) {
        path: String = path_text(path),
        id: String = saved.session.id.clone(),
        provider: Provider = saved.session.provider.clone(),
        revision: u32 = saved.revision,
        added_bytes: u64 = saved.added_bytes,
    }

    /// An import, and the installed sources that it left out because they are off.
    struct ImportAndSources(import: Import, off: &[&SourceStatus]) {
        #[serde(flatten)]
        import: Import = import,
        sources_off: Vec<Provider> = each(off, |source| source.provider.clone()),
    }

    struct Sources(auto: bool, sources: &[SourceStatus]) {
        auto: bool = auto,
        sources: Vec<Source> = each(sources, Source::of),
    }

    struct Source(source: &SourceStatus) {
        provider: Provider = source.provider.clone(),
        title: &'static str = source.title,
        enabled: bool = source.enabled,
        uploaded: Option<bool> = source.uploaded,
        installed: bool = source.installed,
        export: bool = source.export,
        folders: Vec<String> = each(&source.folders, path_text),
    }
}
