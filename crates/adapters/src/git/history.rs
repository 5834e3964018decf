//! Asks Git for the history of a file, a line or a commit.

use std::{collections::HashMap, io::Read, ops::RangeInclusive, path::Path};

use hoarder_application::{
    Error, Result,
    blame::ports::{Additions, CodeHistory, FileCommit, MAX_TEXT_BYTES, Origin},
};
use hoarder_domain::{
    Time,
    blame::{Commit, CommitTimes},
};

use super::{GitProjects, command, diff, worktrees::CATALOGS};
use crate::filesystem::open_regular;

/// Settings that would run a program, or change what is printed.
const PLAIN: [&str; 11] = [
    "--literal-pathspecs",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
    "-c",
    "log.showSignature=false",
    "-c",
    "i18n.logOutputEncoding=UTF-8",
    "-c",
    "diff.suppressBlankEmpty=false",
];

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let output = command::output(root, &[&PLAIN, arguments].concat(), MAX_TEXT_BYTES + 1)?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// Compares a commit with its first parent, and fails if a shallow clone lacks that. Unlike `git show`,
/// it ignores the user's `diff` settings.
fn changes(root: &Path, hash: &str, options: &[&str]) -> Option<String> {
    let commit = git(root, &["cat-file", "commit", hash])?;
    let parent = commit.lines().nth(1).and_then(|line| line.strip_prefix("parent "));
    let start = ["diff-tree", "-r", "--no-commit-id", parent.unwrap_or("--root"), hash];
    git(root, &[&start, options].concat())
}

impl CodeHistory for GitProjects {
    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn text(&self, path: &Path) -> Result<Option<String>> {
        if !path.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read =
            open_regular(path).and_then(|it| it.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes));
        let fits = read.map_err(Error::io("read", path))? as u64 <= MAX_TEXT_BYTES;
        Ok(fits.then(|| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn text_at(&self, root: &Path, name: &str, revision: &str) -> Option<String> {
        let text = git(root, &["cat-file", "blob", &format!("{revision}:{name}")]);
        text.filter(|text| text.len() as u64 <= MAX_TEXT_BYTES)
    }

    fn log(&self, root: &Path, name: &str) -> Option<Vec<FileCommit>> {
        // `--ignore-missing` allows for a repository that has no commit yet.
        let options =
            ["--follow", "--name-status", "-z", "--format=%x01%H %at %ct", "--ignore-missing"];
        let text = git(root, &[&["log"], &options[..], &["HEAD", "--", name]].concat())?;
        let mut commits = Vec::new();
        for record in text.split('\x01').skip(1) {
            let mut fields = record.split('\0');
            let Some((hash, times)) = fields.next().and_then(heading) else { continue };
            let (status, from) = (fields.next().unwrap_or_default().trim(), fields.next());
            let renamed_from = from.filter(|_| status.starts_with('R')).map(Into::into);
            commits.push(FileCommit { hash, times, renamed_from, deletes: status == "D" });
            // Git follows a copy too, but its source is another file.
            if status.starts_with('C') {
                break;
            }
        }
        Some(commits)
    }

    fn origins(
        &self,
        root: &Path,
        name: &str,
        revision: Option<&str>,
        lines: Option<&RangeInclusive<usize>>,
    ) -> Option<Vec<Origin>> {
        let range = lines.map(|lines| format!("-L{},{}", lines.start(), lines.end()));
        let options = ["blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"];
        let arguments = options.into_iter().chain(range.as_deref()).chain(revision);
        Some(origins(&git(root, &arguments.chain(["--", name]).collect::<Vec<_>>())?))
    }

    fn commit(&self, root: &Path, revision: &str) -> Option<Commit> {
        let revision = (!revision.contains("..") && !revision.is_empty())
            .then(|| format!("{revision}^{{commit}}"))?;
        let text = git(
            root,
            &["log", "-1", "--format=%H %at %ct%n%B", "--end-of-options", &revision, "--"],
        )?;
        let (first, message) = text.split_once('\n')?;
        heading(first).map(|(hash, times)| Commit { hash, times, message: message.trim().into() })
    }

    fn additions(&self, root: &Path, hash: &str) -> Option<Additions> {
        let text = changes(root, hash, &["-M", "-w", "--patch", "--unified=10"])?;
        let mut files = diff::additions(&text);
        files.retain(|file| !file.names[0].contains(CATALOGS));
        Some(Additions { files, is_cut: text.len() as u64 > MAX_TEXT_BYTES })
    }

    fn catalogs(&self, root: &Path, hash: &str) -> Vec<String> {
        let options = ["--name-only", "-z", "--diff-filter=AM", "--", CATALOGS];
        let text = changes(root, hash, &options).unwrap_or_default();
        let name = |path: &str| Some(path.rsplit('/').next()?.strip_suffix(".json")?.into());
        text.split('\0').filter_map(name).collect()
    }
}

/// Reads `HASH AUTHOR-DATE COMMIT-DATE`.
fn heading(line: &str) -> Option<(String, CommitTimes)> {
    let [hash, authored, committed] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((hash.into(), CommitTimes { authored: time(authored)?, committed: time(committed)? }))
}

fn time(seconds: &str) -> Option<Time> {
    Some(Time::from_millis(seconds.parse::<i64>().ok()?.checked_mul(1000)?))
}

/// Reads `git blame --incremental`. An entry starts with `HASH OLD-LINE LINE COUNT` and ends with its
/// `filename`. Only a commit's first entry has its dates.
fn origins(text: &str) -> Vec<Origin> {
    let (mut origins, mut entry) = (Vec::new(), None);
    let mut dates = HashMap::<_, (Option<Time>, Option<Time>)>::new();
    for (key, value) in text.lines().filter_map(|line| line.split_once(' ')) {
        let (hash, numbers) = *entry.get_or_insert((key, value));
        let (authored, committed) = dates.entry(hash).or_default();
        match key {
            "author-time" => *authored = time(value),
            "committer-time" => *committed = time(value),
            "filename" => {
                let numbers: Vec<usize> = numbers.split(' ').flat_map(str::parse).collect();
                let is_committed = hash.bytes().any(|c| c != b'0');
                if let (&[_, line @ (1..), count], Some(authored), Some(committed), true) =
                    (&numbers[..], *authored, *committed, is_committed)
                {
                    let (lines, times) =
                        (line - 1..line - 1 + count, CommitTimes { authored, committed });
                    origins.push(Origin {
                        lines,
                        hash: hash.into(),
                        times,
                        name: diff::unquoted(value),
                    });
                }
                entry = None;
            }
            _ => {}
        }
    }
    origins
}
