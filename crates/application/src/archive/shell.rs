//! Quotes the commands that the user is told to run. Ids and folders come from a session's text, so
//! they are untrusted.

use hoarder_domain::{affects_terminal, archive::Catalog};
use itertools::Itertools;

/// The shell that a command is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shell {
    /// A POSIX shell, or fish.
    Posix,
    /// PowerShell, from version 5.1, which comes with Windows.
    Power,
}

const HERE: Shell = if cfg!(windows) { Shell::Power } else { Shell::Posix };

/// `word` as one argument, or `None` if it has control or bidirectional characters, or if this
/// system's shell may not pass it on as it is.
pub fn quoted(word: &str) -> Option<String> {
    HERE.argument(word)
}

/// A program and its arguments as one line, or `None` if a word cannot be [`quoted`].
pub(crate) fn line(words: &[String]) -> Option<String> {
    HERE.command(words)
}

/// One line that goes to `folder` and runs each command, until one fails.
pub(crate) fn line_in(folder: Option<&str>, commands: &[Vec<String>]) -> Option<String> {
    HERE.commands(folder, commands)
}

/// A session's id as an argument for `hoarder`, or a placeholder if it cannot be one.
pub fn session_argument(id: &str) -> String {
    id_argument(id).unwrap_or_else(|| "SESSION".into())
}

/// The command that prints a whole entry, with a placeholder for an id that cannot be an argument.
pub fn entry_command(session: &str, entry: &str) -> String {
    let entry = id_argument(entry).unwrap_or_else(|| "ENTRY".into());
    format!("hoarder get {} {entry}", session_argument(session))
}

fn id_argument(id: &str) -> Option<String> {
    quoted(id).filter(|_| !id.starts_with('-'))
}

/// The [`session_argument`] of a catalog's session.
pub(crate) fn name_of(catalog: &Catalog) -> String {
    session_argument(&catalog.session().id)
}

impl Shell {
    fn commands(self, folder: Option<&str>, commands: &[Vec<String>]) -> Option<String> {
        let cd = folder.and_then(|folder| self.string(folder)).map(|folder| match self {
            Self::Posix => format!("cd {folder}"),
            Self::Power => format!("cd -LiteralPath {folder}"),
        });
        let commands: Option<Vec<_>> = commands.iter().map(|words| self.command(words)).collect();
        cd.into_iter().chain(commands?).rev().reduce(|rest, first| match self {
            Self::Posix => format!("{first} && {rest}"),
            // `&&` came with version 7.
            Self::Power => format!("{first}; if ($?) {{ {rest} }}"),
        })
    }

    fn command(self, words: &[String]) -> Option<String> {
        let words: Option<Vec<_>> = words.iter().map(|word| self.argument(word)).collect();
        let line = words?.join(" ");
        Some(if self == Self::Power && line.starts_with('\'') { format!("& {line}") } else { line })
    }

    /// PowerShell 5.1 drops an empty argument, and escapes neither a `"` nor a last `\` when it puts
    /// quotes around one. If the program is a batch file, `cmd` then reads the arguments again.
    fn argument(self, word: &str) -> Option<String> {
        let changes = word.is_empty()
            || word.contains(['"', '%', '&', '<', '>', '^', '|'])
            || (word.ends_with('\\') && word.contains(char::is_whitespace));
        self.string(word).filter(|_| self == Self::Posix || !changes)
    }

    /// `text` as the shell itself reads it back.
    fn string(self, text: &str) -> Option<String> {
        if text.contains(affects_terminal) {
            return None;
        }
        let is_plain = !text.is_empty()
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
        // PowerShell takes `--` for itself, and splits `-a.b` in two.
        let is_option = text == "--" || (text.starts_with('-') && text.contains('.'));
        if is_plain && !(self == Self::Power && is_option) {
            return Some(text.into());
        }
        let escaped = match self {
            // In fish a backslash escapes even between single quotes.
            Self::Posix => text.split('\'').map(|part| part.replace('\\', r"'\\'")).join(r"'\''"),
            // Curly quotes end a string too.
            Self::Power => ['\'', '‘', '’', '‚', '‛']
                .iter()
                .fold(text.to_owned(), |text, &mark| text.replace(mark, &format!("{mark}{mark}"))),
        };
        Some(format!("'{escaped}'"))
    }
}

#[cfg(test)]
mod tests {
    use super::Shell;

    fn words(words: &[&str]) -> Vec<String> {
        words.iter().copied().map(Into::into).collect()
    }

    #[cfg(unix)]
    #[test]
    fn a_posix_shell_reads_each_word_back_as_it_was() {
        for word in ["plain-1", "", "a b", "it's", r"a\'b\", "$(echo x) `y` $Z; *", "~", "é!"] {
            let line = Shell::Posix.command(&words(&["printf", "[%s]", word])).unwrap();
            let ran = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
            assert_eq!(String::from_utf8(ran.stdout).unwrap(), format!("[{word}]"));
        }
    }

    #[test]
    fn powershell_gets_its_own_quotes_and_stops_at_a_failure() {
        let commands = [
            words(&["codex", "unarchive", "it's ‘a’ $b"]),
            words(&[r"C:\my tools\codex.exe", "--", "-a.b", "-C", r"C:\"]),
        ];
        assert_eq!(
            Shell::Power.commands(Some(r"C:\R&D [1]"), &commands).unwrap(),
            concat!(
                r"cd -LiteralPath 'C:\R&D [1]'; if ($?) { codex unarchive 'it''s ‘‘a’’ $b'; ",
                r"if ($?) { & 'C:\my tools\codex.exe' '--' '-a.b' -C 'C:\' } }",
            )
        );
    }

    #[test]
    fn a_word_that_would_hide_or_change_is_refused() {
        for word in ["a\nb", "a\u{202e}b"] {
            assert_eq!([Shell::Posix, Shell::Power].map(|it| it.argument(word)), [None, None]);
        }
        for word in ["", "a\"b", "a&b", "%PATH%", r"C:\a b\"] {
            assert!(Shell::Power.argument(word).is_none() && Shell::Posix.argument(word).is_some());
        }
    }
}
