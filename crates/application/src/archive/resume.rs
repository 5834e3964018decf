//! The command that resumes a session in its own agent.

use std::path::Path;

use hoarder_domain::archive::Catalog;

use super::{Run, live_file};
use crate::{Error, Result};

/// The next step for someone who wants to go on with a session, as a line for a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resumption {
    /// Its file is there, and this resumes it.
    Resume(String),
    /// It is not in the agent's folders, and this puts it there.
    Restore(String),
}

/// How to go on with a session, unless no line can say so. Nothing is restored.
pub fn resumption(run: &Run, catalog: &Catalog) -> Result<Option<Resumption>> {
    let Some(file) = live_file(run, catalog)? else {
        let name = catalog.key().handle(catalog.session());
        return Ok(quoted(&name).map(|it| Resumption::Restore(format!("hoarder restore {it}"))));
    };
    match resume_command(run, catalog, &file) {
        Err(Error::Refused(_)) => Ok(None),
        command => command.map(|it| Some(Resumption::Resume(it))),
    }
}

/// A line for a POSIX shell or fish that resumes the session in `file`, in its working folder if
/// that exists. The id and the folder come from the session's text, so anyone may have written them.
pub fn resume_command(run: &Run, catalog: &Catalog, file: &Path) -> Result<String> {
    let (agent, id) = (run.agents.named(&catalog.session().provider)?, &catalog.session().id);
    let words = agent.resume_command(id, file).filter(|_| !id.starts_with('-'));
    let words = words.and_then(|it| it.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>());
    let command = words.map(|words| words.join(" ")).ok_or_else(|| {
        Error::Refused(format!("{} cannot resume {}", agent.title(), file.display()))
    })?;
    let is_here = |cwd: &String| Path::new(cwd).is_absolute() && run.projects.exists(cwd.as_ref());
    Ok(match run.cwd_of(catalog)?.filter(is_here).as_deref().and_then(quoted) {
        Some(folder) => format!("cd {folder} && {command}"),
        None => command,
    })
}

/// `word` as one argument, unless a terminal would not show it as it is.
fn quoted(word: &str) -> Option<String> {
    let hides =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if word.contains(hides) {
        return None;
    }
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return Some(word.into());
    }
    // In fish a backslash escapes even between single quotes.
    Some(format!(
        "'{}'",
        word.split('\'').map(|it| it.replace('\\', r"'\\'")).collect::<Vec<_>>().join(r"'\''")
    ))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::quoted;

    #[test]
    fn a_shell_reads_each_word_back_as_it_was() {
        for word in ["plain-1", "", "a b", "it's", r"a\'b\", "$(echo x) `y` $Z; *", "~", "é!"] {
            let line = format!("printf '[%s]' {}", quoted(word).unwrap());
            let printed = Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
            assert_eq!(String::from_utf8(printed).unwrap(), format!("[{word}]"));
        }
        assert_eq!([quoted("a\nb"), quoted("a\u{202e}b")], [None, None]);
    }
}
