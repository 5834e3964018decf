//! Hands a session's work to another agent.

use std::path::{Path, PathBuf};

use hoarder_domain::{
    archive::{Catalog, Provider},
    compaction::{Branch, Origin, brief},
};

use crate::{
    Error, Result,
    archive::{self, Archive, shell},
    conversation::Viewed,
    index::Indexer,
    search::{self, Within},
};

/// A brief of a session, made only of what a model may see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handoff {
    /// The brief, in Markdown.
    pub text: String,
    /// The session's working folder on this machine, or else a clone of its repository.
    pub folder: Option<PathBuf>,
    /// The program and arguments that start the chosen agent on the brief.
    pub command: Option<Vec<String>>,
}

/// Who takes over, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HandoffOptions {
    /// The agent to write the brief for.
    pub to: Option<Provider>,
    /// The absolute path of the folder to work in, if that is not the session's own.
    pub cwd: Option<PathBuf>,
}

/// Archives what the session's files have gained, and writes its brief. It downloads nothing.
pub fn handoff(indexer: &Indexer, catalog: &Catalog, options: &HandoffOptions) -> Result<Handoff> {
    let _span = tracing::debug_span!("handoff").entered();
    let archive = &indexer.archive;
    let catalog = &archive::checkpoint_live_files(archive, catalog)?;
    search::check_visible(indexer, catalog)?;
    search::check_fork_is_known(indexer, catalog)?;
    let folder = archive::folder_here(archive, catalog, options.cwd.as_deref())?;
    let text = write(indexer, catalog, options.to == Some(Provider::pi()), folder.as_deref())?;
    let command = options.to.as_ref().map(|to| start_command(archive, to, &text)).transpose()?;
    Ok(Handoff { text, folder, command })
}

fn write(
    indexer: &Indexer,
    catalog: &Catalog,
    is_for_pi: bool,
    folder: Option<&Path>,
) -> Result<String> {
    let viewed = search::view(indexer, catalog)?;
    let entries = viewed.branch(None);
    if !entries.iter().any(|seen| seen.is_request() || seen.is_reply()) {
        return Err(Error::Refused("that session has no messages to hand over".into()));
    }
    let within = Within { session: Some(catalog.key().clone()), ..Within::default() };
    let (indexed, _) = search::recent(indexer, &within, true, 1)?;
    let name = archive::unique_name(&indexer.archive, catalog);
    let origin = Origin {
        name: &name,
        agent: &indexer.archive.sources.title_of(&catalog.session().provider),
        title: indexed.first().and_then(|session| session.title.as_deref()),
        opening: &viewed.conversation.opening,
        folder_here: folder.and_then(Path::to_str),
    };
    let branch = Branch { entries: &entries, dropped: entries.len(), cwd: viewed.cwd() };
    Ok(brief(branch, origin, &reading_more(&viewed, &name, is_for_pi)))
}

fn reading_more(viewed: &Viewed, name: &str, is_for_pi: bool) -> String {
    let (get, search) = match is_for_pi {
        true => ("goose_get", "goose_search"),
        false => ("read_session", "search_history"),
    };
    // An export is made for people, so it has what the user has kept only from models.
    let export = shell::quoted(name).filter(|_| !viewed.hides_entries());
    let export = export.map(|name| {
        format!(" Without those tools, `hoarder export {name}` prints all of it, which is long.")
    });
    format!(
        "Each [id] is an entry. Given the session above, Hoarder's tool {get} gives entries whole, \
         and {search} finds others.{}",
        export.unwrap_or_default()
    )
}

fn start_command(archive: &Archive, to: &Provider, brief: &str) -> Result<Vec<String>> {
    let source = archive.sources.named(to)?;
    // Several agents attach the file that a prompt names as `@path`. No argument can hold a NUL.
    let prompt = brief.replace('@', r"\@").replace('\0', "");
    source.resumer().start_command(&prompt).ok_or_else(|| {
        Error::Refused(format!(
            "Hoarder cannot start {} on a brief. Leave out --to, and paste the brief into it",
            source.title()
        ))
    })
}
