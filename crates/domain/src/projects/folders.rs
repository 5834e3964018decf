//! What a folder's path says about its project. The path may be from another operating system.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// `path` without a separator at its end.
pub fn trimmed(path: &str) -> &str {
    Some(path.trim_end_matches(SEPARATORS)).filter(|rest| !rest.is_empty()).unwrap_or(path)
}

/// The names in `path`, last first.
pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(SEPARATORS).filter(|part| !part.is_empty())
}

/// The nearest folder above `path` that `is_project`, or that tools keep worktrees for.
pub fn project_above(path: &str, is_project: impl Fn(&str) -> bool) -> Option<&str> {
    let mut above =
        std::iter::successors(parent(path), |path| parent(path)).take_while(|it| !is_home(it));
    above.find_map(|folder| {
        let owner = owner_of_worktrees(folder).filter(|owner| !is_home(owner));
        owner.or(is_project(folder).then_some(folder))
    })
}

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once(SEPARATORS).map(|(parent, _)| parent).filter(|parent| !parent.is_empty())
}

/// The repository whose worktrees are in `folder`, by the usual names of such folders.
fn owner_of_worktrees(folder: &str) -> Option<&str> {
    let mut names = parts(folder);
    match (names.next()?, names.next(), names.next()) {
        (".worktrees" | ".conductor", ..) => parent(folder),
        ("worktrees", Some(hidden), _) if hidden.starts_with('.') => parent(parent(folder)?),
        // Some apps keep them together, in a folder for each repository.
        (_, Some("workspaces"), Some("conductor")) | (_, Some("worktrees"), Some(".cursor")) => {
            Some(folder)
        }
        (name, ..) => {
            let suffix = [".worktrees", "-worktrees", "__worktrees"]
                .into_iter()
                .find(|it| name.ends_with(it))?;
            folder.strip_suffix(suffix).filter(|_| !name.starts_with('.'))
        }
    }
}

/// A home folder holds unrelated projects, even if it is a repository of dotfiles.
fn is_home(folder: &str) -> bool {
    let names: Vec<_> = parts(folder).filter(|name| !name.ends_with(':')).take(3).collect();
    matches!(names[..], [] | ["root"] | [_, "home" | "Users"])
}
