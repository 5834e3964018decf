//! Links each session to its project and to its parent, which takes a look at all sessions.

use std::{collections::HashMap, path::Path};

use hoarder_domain::{
    Digest, Repository, Time,
    conversation::Opening,
    projects::{self, Evidence},
};
use itertools::Itertools;

use super::{
    pass::SharedWriter,
    ports::{IndexedSession, Links},
};
use crate::{Result, archive::Archive};

/// How many generations of subagents are followed, which also ends a cycle.
const MAX_DEPTH: usize = 32;

type Sessions = [(i64, IndexedSession)];

/// Links all sessions again if any is new or has changed its header. The index is not locked while
/// Git is asked.
pub fn update(archive: &Archive, shared: &SharedWriter) -> Result<()> {
    let mut sessions = shared.with(|writer| writer.commit().and_then(|()| writer.unlinked()))?;
    if sessions.is_empty() {
        return Ok(());
    }
    sessions.sort_by(|(_, a), (_, b)| a.key.cmp(&b.key));
    let (projects, parents) = (projects_of(archive, &sessions)?, parents_of(archive, &sessions));
    let subagent_of = |at: &usize| parents[*at].1.filter(|_| sessions[*at].1.opening.subagent);
    let links = |(at, project): (usize, Option<Repository>)| {
        let (number, session) = &sessions[at];
        let ancestors = std::iter::successors(subagent_of(&at), subagent_of).take(MAX_DEPTH);
        let top = ancestors.last().filter(|top| subagent_of(top).is_none());
        let links = Links {
            project_id: project.as_ref().map_or(session.key.repository(), |project| project.id),
            project: project.map(|project| project.name),
            parent_id: parents[at].0.clone(),
            subagent_of: subagent_of(&at).map(|parent| sessions[parent].0),
            folded_under: top.map(|top| sessions[top].0),
        };
        (*number, links)
    };
    let links: Vec<_> = projects.into_iter().enumerate().map(links).collect();
    shared.with(|writer| writer.link(&links))
}

fn projects_of(archive: &Archive, sessions: &Sessions) -> Result<Vec<Option<Repository>>> {
    let sessions = || sessions.iter().map(|(_, session)| session);
    let mut latest = HashMap::<_, Option<Time>>::new();
    for session in sessions() {
        let time = latest.entry(session.key.repository()).or_default();
        *time = session.opening.started_at.max(*time);
    }
    let distinct: Vec<_> =
        sessions().filter(|it| cwd(it).is_some()).unique_by(|it| place_key(it)).collect();
    let look = |session: &&IndexedSession| {
        let (filed, cwd) = (filed_under(session), cwd(session).unwrap_or_default());
        archive.projects.place(&filed, cwd, latest[&filed.id])
    };
    let places = distinct.iter().zip(archive.task.each(&distinct, look)?);
    let places: HashMap<_, _> =
        places.map(|(it, place)| Ok((place_key(it), place?))).collect::<Result<_>>()?;

    let mut renamed = HashMap::new();
    let evidence = |session: &IndexedSession| {
        let Opening { remote: recorded, commit, branch, started_at, .. } = &session.opening;
        let found = places.get(&place_key(session)).map(|place| place.at(*started_at));
        let Some(mut evidence) = found else {
            let filed = session.project.is_some().then(|| filed_under(session));
            return Evidence { remote: recorded.clone().or(filed), ..Evidence::default() };
        };
        // A clone that has the session's commit under another remote was renamed, and not replaced.
        let is_renamed = match (recorded, &evidence.remote, commit, &evidence.folder) {
            (Some(old), Some(new), Some(commit), Some(folder))
                if old.id != new.id && !evidence.is_gone =>
            {
                let has_commit = || archive.projects.folders.has_commit(Path::new(folder), commit);
                *renamed.entry((old.id, new.id)).or_insert_with(has_commit)
            }
            _ => false,
        };
        // What Git printed may be of another repository that the session visited.
        let seen = session.seen_remote.as_ref().filter(|_| evidence.is_gone);
        evidence.moved = seen.and_then(|seen| Some((seen.repository.id, seen.moved_to?)));
        let seen = seen.map(|seen| seen.repository.clone());
        evidence.remote = recorded.clone().filter(|_| !is_renamed).or(evidence.remote).or(seen);
        let is_on_branch = branch.as_ref().is_some_and(|branch| branch != "HEAD");
        evidence.in_git |= evidence.is_gone && (evidence.remote.is_some() || is_on_branch);
        Evidence { commit: commit.clone(), ..evidence }
    };
    let home = archive.projects.host.home().and_then(Path::to_str);
    Ok(projects::group(&sessions().map(evidence).collect::<Vec<_>>(), home))
}

fn filed_under(session: &IndexedSession) -> Repository {
    let id = session.key.repository();
    Repository { id, name: session.project.clone().unwrap_or_else(|| id.short()) }
}

fn cwd(session: &IndexedSession) -> Option<&str> {
    session.opening.cwd.as_deref().filter(|cwd| !cwd.is_empty())
}

fn place_key(session: &IndexedSession) -> (Digest, Option<&str>) {
    (session.key.repository(), cwd(session))
}

/// For each session, its parent's id, and its parent's place in `sessions` if it is there.
fn parents_of(archive: &Archive, sessions: &Sessions) -> Vec<(Option<String>, Option<usize>)> {
    let mut named = HashMap::new();
    for (at, (_, session)) in sessions.iter().enumerate() {
        for name in session.file.iter().chain([&session.session.id]) {
            named.insert((&session.session.provider, name.as_str()), at);
        }
    }
    let parent = |(_, session): &(i64, IndexedSession)| {
        let (provider, name) = (&session.session.provider, session.opening.parent.as_deref()?);
        let id = archive.sources.named(provider).ok()?.format().parent_id(name);
        let found = [Some(name), id.as_deref()]
            .into_iter()
            .flatten()
            .find_map(|name| named.get(&(provider, name)).copied());
        let id = found.map(|at| sessions[at].1.session.id.clone()).or(id);
        (id.as_ref() != Some(&session.session.id)).then_some((id, found))
    };
    sessions.iter().map(|session| parent(session).unwrap_or_default()).collect()
}
