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

/// Folders that people keep many projects in.
const COLLECTIONS: &str = "code desktop dev development documents git github projects repos \
    repositories source src tmp work workspace workspaces";

/// What is known about a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It is this user's home.
    Home,
    Unknown,
    /// Sessions began in it.
    Used,
    /// Sessions began in it, and it is in a Git repository.
    InGit,
}

/// The nearest repository above `path`, or the project whose worktrees a folder above `path` holds.
pub fn project_above(path: &str, standing: impl Fn(&str) -> Standing) -> Option<&str> {
    let may_be_project = |folder: &&str| !is_home(folder) && standing(folder) != Standing::Home;
    let above = std::iter::successors(parent(path), |path| parent(path));
    above.take_while(may_be_project).find_map(|folder| {
        let used_owner = parent(folder).filter(|owner| {
            parts(folder).next() == Some("worktrees") && standing(owner) >= Standing::Used
        });
        let owner = owner_of_worktrees(folder).or(used_owner).filter(may_be_project);
        let owner =
            owner.filter(|owner| standing(owner) == Standing::InGit || !is_collection(owner));
        owner.or((standing(folder) == Standing::InGit).then_some(folder))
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
        ("worktrees", Some(".claude" | ".git" | ".pi"), _) => parent(parent(folder)?),
        // Some apps keep all worktrees together, in a folder for each repository.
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

fn is_collection(folder: &str) -> bool {
    let name = parts(folder).next().unwrap_or_default();
    COLLECTIONS.split(' ').any(|usual| usual.eq_ignore_ascii_case(name))
}

/// A home folder holds unrelated projects, even if it is a repository of dotfiles.
fn is_home(folder: &str) -> bool {
    let names: Vec<_> = parts(folder).filter(|name| !name.ends_with(':')).take(4).collect();
    matches!(names[..], [] | ["root"] | [_, "home" | "Users"] | [_, "home" | "Users", _])
}
