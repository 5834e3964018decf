//! Links each session to its project and to its parent, which takes a look at all sessions.

use std::collections::HashMap;

use hoarder_domain::{Repository, projects};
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
    let sessions = shared.with(|writer| writer.commit().and_then(|()| writer.unlinked()))?;
    if sessions.is_empty() {
        return Ok(());
    }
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
    let filed = |session: &IndexedSession| {
        let id = session.key.repository();
        Repository { id, name: session.project.clone().unwrap_or_else(|| id.short()) }
    };
    let place = |session: &IndexedSession| {
        let cwd = session.opening.cwd.clone().filter(|cwd| !cwd.is_empty());
        Some((session.key.repository(), cwd?))
    };
    let places = sessions.iter().filter_map(|(_, session)| Some((place(session)?, filed(session))));
    let places: Vec<_> = places.unique_by(|(place, _)| place.clone()).collect();
    let found =
        archive.task.each(&places, |((_, cwd), filed)| archive.projects.evidence(filed, cwd))?;
    let found = places.into_iter().zip(found).map(|((place, _), found)| Ok((place, found?)));
    let found: HashMap<_, _> = found.collect::<Result<_>>()?;

    let evidence = |(_, session): &(i64, IndexedSession)| {
        let opening = &session.opening;
        let mut evidence =
            place(session).map_or_else(Default::default, |place| found[&place].clone());
        let without_folder = evidence.folder.is_none() && session.project.is_some();
        // What Git printed may be of another repository that the session visited.
        let seen = session.seen_remote.clone().filter(|_| evidence.is_gone);
        evidence.remote = (opening.remote.clone().or(evidence.remote).or(seen))
            .or_else(|| without_folder.then(|| filed(session)));
        evidence.in_git |= evidence.is_gone
            && (evidence.remote.is_some()
                || opening.branch.as_ref().is_some_and(|it| it != "HEAD"));
        projects::Evidence { commit: opening.commit.clone(), at: opening.started_at, ..evidence }
    };
    Ok(projects::group(&sessions.iter().map(evidence).collect::<Vec<_>>()))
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
