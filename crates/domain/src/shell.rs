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

/// The steps of a command, each with the operator before it. A here-document stays with its step.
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
            (Some(open), _) => quote = Some(open).filter(|open| *open != byte),
            (None, Some(operator)) => {
                steps.push((before, &command[start..at]));
                before = if operator == "\n" { ";" } else { operator };
                start = at + operator.len();
                at = start - 1;
            }
            (None, None) if bytes[at..].starts_with(b"<<") => break,
            (None, None) => quote = Some(byte).filter(|byte| b"\"'".contains(byte)),
        }
        at += 1;
    }
    steps.push((before, &command[start..]));
    steps.retain(|(_, step)| !step.trim().is_empty() && !step.trim_start().starts_with('#'));
    steps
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
