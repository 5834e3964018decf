//! Reads the lines that a patch of Git's adds.

use hoarder_application::blame::ports::FileAdditions;

/// Stands between two hunks, so that no text seems to run from one into the next.
const GAP: &str = "\0";

pub fn additions(patch: &str) -> Vec<FileAdditions> {
    let (mut files, mut count, mut in_hunk) = (Vec::<FileAdditions>::new(), 0, false);
    for line in patch.lines() {
        if line.starts_with("diff --git ") {
            files.push(FileAdditions::default());
            (count, in_hunk) = (0, false);
        }
        let Some(file) = files.last_mut() else { continue };
        let text = match line.split_at_checked(1) {
            Some(("@", _)) => GAP,
            Some(("+" | " ", text)) if in_hunk => text,
            _ if in_hunk => continue,
            _ => {
                let path = line.strip_prefix("--- ").or_else(|| line.strip_prefix("+++ "));
                let path = path.map(unquoted).unwrap_or_default();
                let name = path.strip_prefix("a/").or_else(|| path.strip_prefix("b/"));
                file.names.splice(..0, name.map(Into::into));
                file.names.dedup();
                continue;
            }
        };
        file.added.extend(line.starts_with('+').then_some(count));
        file.text.extend([text, "\n"]);
        (count, in_hunk) = (count + 1, true);
    }
    files.retain(|file| !file.added.is_empty() && !file.names.is_empty());
    files
}

/// Git ends a path that has a space with a tab, and quotes one that has a quote or a control character.
pub fn unquoted(path: &str) -> String {
    let path = path.trim_end_matches('\t');
    serde_json::from_str(path).unwrap_or_else(|_| path.into())
}
