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

/// The steps of a command, each with the operator before it. A here-document stays with the last
/// step of the line that opens it.
pub fn steps(command: &str) -> Vec<(&str, &str)> {
    let (bytes, mut steps) = (command.as_bytes(), Vec::new());
    let (mut start, mut at, mut before, mut quote, mut closing) = (0, 0, "", None, None);
    while let Some(&byte) = bytes.get(at) {
        let operator = match (byte, bytes.get(at + 1)) {
            (b'&', Some(b'&')) | (b'|', Some(b'|')) => Some(&command[at..at + 2]),
            (b'|' | b';' | b'\n', _) => Some(&command[at..=at]),
            _ => None,
        };
        match (quote, operator) {
            _ if byte == b'\\' => at += 1,
            _ if byte == b'\n' && closing.is_some() => {
                at += document(&command[at..], closing.take()) - 1;
            }
            (None, _) if bytes[at..].starts_with(b"<<<") => at += 2,
            // Between double quotes, `<<` opens a document only in `$(cat <<EOF`.
            (None | Some(b'"'), _)
                if bytes[at..].starts_with(b"<<")
                    && (quote.is_none() || bytes[..at].trim_ascii_end().ends_with(b"$(cat")) =>
            {
                let opened = command[at..].trim_start_matches(['<', '-', ' ', '\'', '"', '\\']);
                closing =
                    opened.split(|c: char| c.is_whitespace() || "'\");|&<>".contains(c)).next();
                let rest = opened[closing.map_or(0, str::len)..].trim_start_matches(['\'', '"']);
                at = command.len() - rest.len() - 1;
            }
            (Some(open), _) => quote = Some(open).filter(|open| *open != byte),
            (None, Some(operator)) => {
                steps.push((before, &command[start..at]));
                before = if operator == "\n" { ";" } else { operator };
                start = at + operator.len();
                at = start - 1;
            }
            // A comment may have a quote that is never closed.
            (None, None)
                if byte == b'#' && (at == start || bytes[at - 1].is_ascii_whitespace()) =>
            {
                at += command[at..].find('\n').unwrap_or(command.len() - at) - 1;
            }
            (None, None) => quote = Some(byte).filter(|byte| b"\"'".contains(byte)),
        }
        at += 1;
    }
    steps.push((before, &command[start..]));
    steps.retain(|(_, step)| !step.trim().is_empty() && !step.trim_start().starts_with('#'));
    steps
}

/// The length of the here-document that `text` begins with, up to the end of its `closing` word.
fn document(text: &str, closing: Option<&str>) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && Some(line.trim()) == closing {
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
    fn a_comment_or_a_here_document_hides_no_later_step() {
        let found = steps("# don't\na # won't; b\ncat <<'E' && c\nd; e\nE\nf");
        let expected =
            [(";", "a # won't; b"), (";", "cat <<'E' "), ("&&", " c\nd; e\nE"), (";", "f")];
        assert_eq!(found, expected);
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
