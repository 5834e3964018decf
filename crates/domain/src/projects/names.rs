//! Names projects, and finds one by what a person typed.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use super::{Identity, folders};
use crate::{Digest, search::compose};

/// How many names are suggested for an unknown one.
const SUGGESTIONS: usize = 5;

/// A unique name for each project. A folder's name grows by the folders above it, as in
/// `client/app`. If names still clash, each project but the one with most sessions gets `@` and the
/// start of its id.
pub(super) fn distinct<'a>(
    projects: impl Iterator<Item = &'a Identity<'a>>,
) -> HashMap<Digest, String> {
    let mut sessions = HashMap::<_, usize>::new();
    let counted = projects.inspect(|project| *sessions.entry(project.id()).or_default() += 1);
    let projects: BTreeMap<_, _> = counted.map(|project| (project.id(), *project)).collect();
    let name = |project: &Identity<'_>, length: usize| match project {
        Identity::Remote(repository) => repository.name.clone(),
        Identity::Folder(_, path) => {
            let mut parts: Vec<_> = folders::parts(path).take(length).collect();
            parts.reverse();
            if parts.is_empty() { "root".into() } else { compose(&parts.join("/")).into_owned() }
        }
    };
    let mut names: HashMap<_, _> = projects.iter().map(|(id, it)| (*id, name(it, 1))).collect();
    for length in 2.. {
        let (shared, mut has_grown) = (shared(&names), false);
        for id in shared.iter().flatten() {
            let longer = name(&projects[id], length);
            has_grown |= names.insert(*id, longer.clone()) != Some(longer);
        }
        if !has_grown {
            for mut ids in shared {
                ids.sort_by_key(|id| (Reverse(sessions[id]), *id));
                for id in ids.into_iter().skip(1) {
                    names.entry(id).and_modify(|name| *name = format!("{name}@{}", id.short()));
                }
            }
            break;
        }
    }
    names
}

/// The groups of projects that have the same name.
fn shared(names: &HashMap<Digest, String>) -> Vec<Vec<Digest>> {
    let mut holders = HashMap::<_, Vec<_>>::new();
    names.iter().for_each(|(id, name)| holders.entry(name).or_default().push(*id));
    holders.into_values().filter(|ids| ids.len() > 1).collect()
}

/// Whether `typed` is a project's name, or the end of it, in any case.
pub fn matches_name(typed: &str, name: &str) -> bool {
    let (typed, name) = (compose(typed).to_lowercase(), compose(name).to_lowercase());
    name.strip_suffix(&typed).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// The few of `names` that are most like `typed`, best first.
pub fn suggestions<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let typed = letters(last_part(typed));
    let likeness = |name: &str| {
        let holds = f64::from(u8::from(letters(name).contains(&typed)));
        holds + strsim::jaro_winkler(&typed, &letters(last_part(name)))
    };
    let mut scored: Vec<_> = names.map(|name| (likeness(name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let close = scored.iter().take_while(|(likeness, _)| *likeness > 0.75).count();
    let count = if close > 0 { close.min(SUGGESTIONS) } else { SUGGESTIONS };
    scored.into_iter().take(count).map(|(_, name)| name.into()).collect()
}

fn last_part(name: &str) -> &str {
    folders::parts(name).next().unwrap_or(name)
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
