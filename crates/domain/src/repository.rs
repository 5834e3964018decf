use serde::{Deserialize, Serialize};
use url::Url;

use crate::Digest;

/// The project that a session belongs to. Ids equal those of pi-session-hoarder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// Stands for the project in paths and records.
    pub id: Digest,
    /// What people call the project. Never holds a credential.
    pub name: String,
}

impl Repository {
    /// A Git repository known by its origin URL, checked out in or above `folder`.
    pub fn with_origin(url: &str, folder: &str) -> Self {
        let url = url.trim();
        let (value, name) = match scp_like(url).or_else(|| whatwg(url)) {
            Some((host, path)) => {
                let path = without_git(path.trim_matches('/'));
                (format!("{}/{path}", host.to_lowercase()), owner_and_name(path, &host))
            }
            None => {
                let text = url.replace('\\', "/");
                let text = without_git(text.trim_end_matches('/'));
                (text.to_owned(), last_part(text).to_owned())
            }
        };
        // A URL that does not split cleanly can leave its user and password in any part.
        let plain = !name.is_empty() && !name.contains(['@', ':', '?', '#']);
        Self {
            id: Digest::of_pair("git-remote", &value),
            name: if plain { name } else { last_part(folder).to_owned() },
        }
    }

    /// A Git worktree that has no origin, known by the real path of its top level.
    pub fn at_root(root: &str) -> Self {
        Self { id: Digest::of_pair("git-root", root), name: last_part(root).to_owned() }
    }

    /// A folder outside Git, known by its real path.
    pub fn outside_git(folder: &str) -> Self {
        Self { id: Digest::of_pair("cwd", folder), name: last_part(folder).to_owned() }
    }
}

/// Splits `[user@]host:path`.
fn scp_like(url: &str) -> Option<(String, String)> {
    if url.contains("://") {
        return None;
    }
    let split = |text: &str| {
        let (host, path) = text.split_once(':')?;
        let valid = !host.is_empty() && !host.contains('/') && !path.is_empty();
        valid.then(|| (host.to_owned(), path.to_owned()))
    };
    let after_user = url.split_once('@').filter(|(user, _)| !user.contains('/'));
    after_user.and_then(|(_, rest)| split(rest)).or_else(|| split(url))
}

fn whatwg(url: &str) -> Option<(String, String)> {
    let url = Url::parse(url).ok().filter(|url| !url.path().trim_matches('/').is_empty())?;
    Some((url.host_str().unwrap_or_default().to_owned(), url.path().to_owned()))
}

fn without_git(path: &str) -> &str {
    path.strip_suffix(".git").unwrap_or(path)
}

/// `acme/widget` on a server. On this machine only the last folder, as the rest is a local path.
fn owner_and_name(path: &str, host: &str) -> String {
    let mut parts = path.rsplit('/');
    match (parts.next(), parts.next()) {
        (Some(name), Some(owner)) if host.len() > 1 => format!("{owner}/{name}"),
        _ => last_part(path).to_owned(),
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("root")
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDGET: &str = "73a2d08d543a12cd588957bc35f7086e3c4effe21f3820273d3f35bf7d39a295";

    #[test]
    fn ids_equal_those_of_pi_session_hoarder() {
        let vectors = [
            ("https://example.com/acme/widget.git", WIDGET),
            ("git@example.com:acme/widget.git", WIDGET),
            ("ssh://git@Example.COM:2222/acme/widget.git/", WIDGET),
            ("https://user:dummy@example.com/acme/widget?x=1#y", WIDGET),
            (
                "https://example.com/Acme/Widget.GIT",
                "a32ffe72e1cbad4753c6a5295a22c9c16c0c2af788e491c99f94a190adbde0a5",
            ),
            (
                "https://example.com/acme/my répo.git",
                "3e2e4e65dd23f6d7bd5414df2552aea22a4ae50981139511dd6e410fcfd0b0d5",
            ),
            (
                "git@example.com:acme/my répo.git",
                "3e9522889c7b8335d56c259bdbc6e4953d0393ca28baa196bc2f55de849a7877",
            ),
            (
                "file:///srv/git/widget.git",
                "e4346573b0ae2a43c7b89e352d981049e8b883a764261bbf117069dd052cbd9c",
            ),
            ("../widget.git", "bbdda322d29af3fb0ee15b6a0eb9b44911d596ccbbe193597179f66346eefb4a"),
            (
                r"C:\repos\widget.git",
                "5cc5de3e65f5cfe895220eb985ef6601389c660ad9d969b0baa852c168850227",
            ),
        ];
        for (url, id) in vectors {
            assert_eq!(Repository::with_origin(url, "/w").id.to_string(), id, "{url}");
        }
        assert_eq!(
            Repository::at_root("/tmp/demo-project").id.to_string(),
            "0ecbfddad42841a7cb0af20bb56bb6667bc427e320df533206b6ea5951d0c5d0"
        );
        assert_eq!(
            Repository::outside_git("/tmp/demo-notes").id.to_string(),
            "2183b7e9950c535c0e7ed36ce9d15164e473e6f5bd7db591c5c998975b3ff543"
        );
    }

    #[test]
    fn names_are_readable_and_hold_no_credential_or_local_path() {
        for (url, name) in [
            ("https://user:secret@example.com/group/acme/widget.git?token=secret", "acme/widget"),
            ("user:secret@example.com:widget.git", "widget"),
            ("https://user:secret@example.com", "checkout"),
            ("https://user:sec/ret@example.com", "checkout"),
            ("file:///home/me/widget.git", "widget"),
            (r"C:\repos\widget.git", "widget"),
        ] {
            assert_eq!(Repository::with_origin(url, "/work/checkout").name, name, "{url}");
        }
    }
}
