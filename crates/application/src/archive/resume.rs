//! Prepares a session to be resumed in its own agent, and builds the commands for that.

use std::path::{Path, PathBuf};

use hoarder_domain::archive::Catalog;

use super::{
    Advice, Ancestry, Archive, Input, Notice, RestoreOptions,
    delete::live_files,
    restore::{
        self,
        folder::{Folder, Folders},
        place::Places,
        put::{self, resume_advice},
        write::match_file,
    },
    shell,
};
use crate::{Error, Result, sources::WorksIn};

/// The shell command that resumes a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resumption {
    /// The session's file is present and up to date. The command resumes it.
    Resume(String),
    /// Something has to be restored first. The command restores it and resumes the session.
    Restore(String),
}

/// How a session would be resumed. Making a plan changes nothing.
#[derive(Clone, Debug)]
pub struct ResumePlan {
    /// The session.
    pub catalog: Catalog,
    /// The program that would be started.
    pub program: String,
    folder: Folder,
    chosen: Option<PathBuf>,
}

/// A session that is ready to be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resume {
    /// The file that the agent opens.
    pub path: PathBuf,
    /// The folder to start the agent in, if one is known.
    pub folder: Option<PathBuf>,
    /// The programs to run in `folder`, in order, with their arguments. The last is the agent.
    pub commands: Vec<Vec<String>>,
    /// What to know before resuming the session.
    pub advice: Vec<Advice>,
}

impl ResumePlan {
    /// Whether the session's working folder is known. If it is pruned, that may need a download.
    pub fn knows_own_folder(&self) -> bool {
        self.folder.own.is_some()
    }

    /// The local folder to resume the session in. If there is none, the error says what to do.
    pub fn folder(&self) -> Result<&Path> {
        self.folder.here.as_deref().ok_or_else(|| {
            let own = self.folder.own.as_deref().unwrap_or("unknown");
            Error::Refused(format!(
                "the session's folder ({own:.300}) is not on this machine. Run this in a clone of \
                 its repository, or name a folder with --cwd DIR"
            ))
        })
    }
}

impl Resume {
    /// The `cd` and the commands, as one line for a POSIX shell or fish, or on Windows PowerShell.
    pub fn line(&self) -> Result<String> {
        shell::line_in(self.folder.as_deref().and_then(Path::to_str), &self.commands).ok_or_else(
            || Error::Refused(format!("cannot print a shell command for {}", self.path.display())),
        )
    }
}

/// Finds the agent and the working folder. Without `cwd`, it picks the folder as a restore does.
pub fn plan_resume(archive: &Archive, catalog: &Catalog, cwd: Option<&Path>) -> Result<ResumePlan> {
    let (source, id) = (archive.source_of(catalog)?, &catalog.session().id);
    let command =
        source.resumer().resume_command(id, Path::new("")).filter(|_| !id.starts_with('-'));
    let Some(program) = command.and_then(|words| words.into_iter().next()) else {
        let title = source.title();
        return Err(Error::Refused(match source.is_export() {
            true => format!("{title} cannot take a conversation back; read it with `hoarder show`"),
            false => format!(
                "{title} cannot resume {id} by itself; if it is a subagent, resume its parent"
            ),
        }));
    };
    let folder = find_folder(archive, catalog, cwd)?;
    Ok(ResumePlan { catalog: catalog.clone(), program, folder, chosen: cwd.map(Path::to_owned) })
}

/// The folder on this machine in which the session would be resumed.
pub(crate) fn folder_here(
    archive: &Archive,
    catalog: &Catalog,
    cwd: Option<&Path>,
) -> Result<Option<PathBuf>> {
    Ok(find_folder(archive, catalog, cwd)?.here)
}

fn find_folder(archive: &Archive, catalog: &Catalog, cwd: Option<&Path>) -> Result<Folder> {
    Folders::new(archive, cwd)?.of(archive, catalog, catalog.current())
}

/// Archives the session's local files, and returns how to resume it if no restore is needed.
pub fn resume_in_place(archive: &Archive, plan: &mut ResumePlan) -> Result<Option<Resume>> {
    plan.catalog = restore::checkpoint_live_files(archive, &plan.catalog)?;
    let Some(path) = ready_file(archive, plan)? else { return Ok(None) };
    let source = archive.source_of(&plan.catalog)?;
    let sidecars = plan.catalog.sidecars(plan.catalog.current()).into_iter();
    let sidecars =
        sidecars.filter_map(|sidecar| source.layout().sidecar_place(&path, sidecar.name.as_ref()?));
    let files: Vec<_> = sidecars.chain([path.clone()]).collect();
    if !files.iter().all(|file| archive.sources.exists(file)) {
        return Ok(None);
    }
    put::remember_folder(archive, &path, &plan.folder);
    restore::age::refresh_mtimes(archive, source, &files)?;
    resume_commands(archive, plan, path, Vec::new()).map(Some)
}

/// Restores what is missing or stale, and returns how to resume the session.
pub fn resume(archive: &Archive, plan: &ResumePlan) -> Result<Resume> {
    // An existing file is updated where it is, whichever folder was chosen.
    let is_gone = || live_files(archive, &plan.catalog).is_ok_and(|files| files.is_empty());
    let cwd = plan.chosen.clone().filter(|_| is_gone());
    let options = RestoreOptions { cwd, ..RestoreOptions::default() };
    let restored = restore::restore(archive, &plan.catalog, None, &options)?;
    if !restored.openable {
        let path = restored.path.display();
        return Err(Error::Refused(format!("{path} has no header, so its agent cannot open it")));
    }
    let (mut path, mut advice) = (restored.path, restored.advice);
    advice.retain(|advice| {
        use Advice::{AncestorDiffers, Diverged, MissingAncestor};
        matches!(advice, Diverged { .. } | MissingAncestor { .. } | AncestorDiffers { .. })
    });
    if let Some(Advice::Diverged { own, opens_copy: false, .. }) = advice.last() {
        path.clone_from(own);
    }
    put::remember_folder(archive, &path, &plan.folder);
    resume_commands(archive, plan, path, advice)
}

/// The command that resumes a session, if there is one. Nothing is restored.
pub fn resumption(archive: &Archive, catalog: &Catalog) -> Result<Option<Resumption>> {
    let name = shell::quoted(&catalog.key().handle(catalog.session()));
    let by_hoarder = |command| {
        name.as_ref().map(|name| Resumption::Restore(format!("hoarder {command} {name}")))
    };
    let plan = match plan_resume(archive, catalog, None) {
        Err(Error::Refused(_)) if live_files(archive, catalog)?.is_empty() => {
            return Ok(by_hoarder("restore"));
        }
        Err(Error::Refused(_)) => return Ok(None),
        plan => plan?,
    };
    let line = ready_file(archive, &plan)?
        .map(|path| resume_commands(archive, &plan, path, Vec::new())?.line());
    Ok(match line {
        Some(Ok(line)) => Some(Resumption::Resume(line)),
        Some(Err(_)) | None => by_hoarder("resume"),
    })
}

/// The file that the agent would open, if it is up to date and its ancestors are on this machine.
fn ready_file(archive: &Archive, plan: &ResumePlan) -> Result<Option<PathBuf>> {
    if let Some(path) = restore::export::in_container(archive, &plan.catalog)? {
        return Ok(Some(path));
    }
    let (catalog, places) = (&plan.catalog, Places::for_one(archive, &RestoreOptions::default())?);
    let (source, current) = (archive.source_of(catalog)?, catalog.current());
    let to = places.of(archive, catalog, current, &plan.folder)?;
    let copies = if source.resumer().habits().opens_any_file { to.others } else { Vec::new() };
    let is_current = |path: &PathBuf| {
        match_file(archive, path, (current.digest, current.bytes)).is_some()
            && Input::header(archive, source, path).is_some()
    };
    let Some(path) = [to.path].into_iter().chain(copies).find(is_current) else { return Ok(None) };

    let Ancestry { ancestors, missing, unreadable } = Ancestry::of(archive, catalog, current)?;
    for ancestor in &ancestors {
        let file =
            places.of(archive, &ancestor.catalog, ancestor.revision(), &Folder::default())?.path;
        if !ancestor.is_in(archive, &file) {
            return Ok(None);
        }
    }
    let lacks_one = missing.and_then(|base| put::missing_ancestor(archive, source, base)).is_some();
    Ok((!lacks_one && unreadable.is_none()).then_some(path))
}

fn resume_commands(
    archive: &Archive,
    plan: &ResumePlan,
    path: PathBuf,
    mut advice: Vec<Advice>,
) -> Result<Resume> {
    let (catalog, folder) = (&plan.catalog, plan.folder.here.clone());
    let (source, id) = (archive.source_of(catalog)?, &catalog.session().id);
    advice.extend(resume_advice(source, catalog, &path, &plan.folder));
    if let Some(obstacle) = advice.iter().find(|advice| advice.prevents_resuming()) {
        return Err(Error::Refused(obstacle.to_string()));
    }
    advice.retain(|advice| !matches!(advice, Advice::RunFirst { .. }));
    if !advice.iter().any(|advice| matches!(advice, Advice::Diverged { .. })) {
        let others = Notice::all(catalog, catalog.current()).into_iter();
        let others = others.filter(|notice| matches!(notice, Notice::OtherLine(_)));
        let name = shell::name_of(catalog);
        let revisions = others.map(Notice::revision);
        advice.extend(
            revisions.map(|revision| Advice::OtherVersion { name: name.clone(), revision }),
        );
    }

    let unusable =
        || Error::Refused(format!("{} cannot resume {}", source.title(), path.display()));
    let mut start = source.resumer().resume_command(id, &path).ok_or_else(unusable)?;
    if let (WorksIn::Option(option), Some(folder)) = (source.resumer().habits().works_in, &folder) {
        start.extend([option.into(), folder.to_string_lossy().into_owned()]);
    }
    let commands = source.resumer().before_resume(id, &path).into_iter().chain([start]).collect();
    Ok(Resume { path, folder, commands, advice })
}
