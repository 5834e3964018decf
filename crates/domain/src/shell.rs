//! Splits shell commands into steps and words, in linear time and whatever their syntax errors.
//!
//! `shlex` reads the words, but knows no operators. The crates that parse whole scripts refuse one
//! that was cut off and recurse on nested input, so the steps are found here.

use shlex::Shlex;

/// The words of one step, without their quotes. They end at a comment or at an unclosed quote.
pub fn words(step: &str) -> impl Iterator<Item = String> {
    // On one line, the backslash that continued a line reads as an escaped space.
    Shlex::new(step).map(|word| if word.starts_with(' ') { word.trim_start().into() } else { word })
}

/// The steps of a command, each with the operator before it. A here-document stays with its step,
/// and so does the rest of the line that opens it.
pub fn steps(command: &str) -> Vec<(&str, &str)> {
    let (bytes, mut steps) = (command.as_bytes(), Vec::new());
    let (mut start, mut at, mut before, mut quote) = (0, 0, "", None);
    while let Some(&byte) = bytes.get(at) {
        let operator = match (byte, bytes.get(at + 1)) {
            (b'&', Some(b'&')) | (b'|', Some(b'|')) => Some(&command[at..at + 2]),
            (b'|' | b';' | b'\n', _) => Some(&command[at..=at]),
            _ => None,
        };
        match (quote, operator) {
            _ if byte == b'\\' => at += 1,
            // Between double quotes, `<<` opens a document only in `$(cat <<EOF`.
            (None | Some(b'"'), _)
                if bytes[at..].starts_with(b"<<")
                    && (quote.is_none() || bytes[..at].trim_ascii_end().ends_with(b"$(cat")) =>
            {
                at += here_document(&command[at..]) - 1;
            }
            (Some(open), _) => quote = Some(open).filter(|open| *open != byte),
            (None, Some(operator)) => {
                steps.push((before, &command[start..at]));
                before = if operator == "\n" { ";" } else { operator };
                start = at + operator.len();
                at = start - 1;
            }
            (None, None) => quote = Some(byte).filter(|byte| b"\"'".contains(byte)),
        }
        at += 1;
    }
    steps.push((before, &command[start..]));
    steps.retain(|(_, step)| !step.trim().is_empty() && !step.trim_start().starts_with('#'));
    steps
}

/// The length of the here-document that `text` opens, up to the end of its closing word.
fn here_document(text: &str) -> usize {
    if text.starts_with("<<<") {
        return 3;
    }
    let opened = text.trim_start_matches(['<', '-', ' ', '\'', '"', '\\']);
    let word = opened.split(|c: char| c.is_whitespace() || "'\");|&>".contains(c)).next();
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && Some(line.trim()) == word {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}

/// Every piece of a command that could be a step, even in a subshell, a string or a here-document.
pub fn possible_steps(command: &str) -> impl Iterator<Item = &str> {
    command.split(['|', ';', '&', '(', '\n'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_end_a_step_unless_they_are_quoted() {
        let found = steps("cd a&&echo 'b;\nc' \\| d|wc\n# note\ncat <<E\nf; g\nE");
        let expected =
            [("", "cd a"), ("&&", "echo 'b;\nc' \\| d"), ("|", "wc"), (";", "cat <<E\nf; g\nE")];
        assert_eq!(found, expected);
    }

    #[test]
    fn steps_go_on_after_a_here_document() {
        let commit = "git commit -m \"$(cat <<'EOF'\nSay \"a; b\nEOF\n)\" ";
        let command = format!("cat <<-E >f\na && b\n\tE\n{commit}&& wc <<<x; ls");
        let found = steps(&command).into_iter().map(|(_, step)| step).collect::<Vec<_>>();
        assert_eq!(found, ["cat <<-E >f\na && b\n\tE", commit, " wc <<<x", " ls"]);
    }

    #[test]
    fn a_command_that_was_cut_off_keeps_what_came_before() {
        assert_eq!(steps("a; b \"c; d"), [("", "a"), (";", " b \"c; d")]);
        assert_eq!(
            words("A='b c' make \\ test \"d").collect::<Vec<_>>(),
            ["A=b c", "make", "test"]
        );
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let nested = "$(".repeat(200_000);
        assert_eq!((steps(&nested).len(), words(&nested).count()), (1, 1));
    }
}
