//! Glob patterns over lines of text.

use std::ops::Range;

/// `*` stands for any characters, `?` for one and `[a-z]` or `[!a-z]` for one of a set; a backslash
/// makes the next one plain. It matches anywhere in a line, and ignores case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    /// What stands between the stars. Each is found after the one before, so time stays linear.
    pieces: Vec<Vec<Atom>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Atom {
    Plain(char),
    Any,
    Set { ranges: Vec<(char, char)>, negated: bool },
}

impl Glob {
    /// Never fails: a bracket that is not closed is a plain one.
    pub fn new(pattern: &str) -> Self {
        let characters: Vec<_> = pattern.chars().map(lower).collect();
        let (mut pieces, mut rest) = (vec![Vec::new()], characters.as_slice());
        let unclosed = characters.iter().rev().take_while(|c| **c != ']').count();
        while let [first, after @ ..] = rest {
            let (atom, next) = match (first, after) {
                ('*', _) => (None, after),
                ('?', _) => (Some(Atom::Any), after),
                ('\\', [plain, after @ ..]) => (Some(Atom::Plain(*plain)), after),
                ('[', _) if after.len() > unclosed => set(after)
                    .map_or((Some(Atom::Plain('[')), after), |(set, after)| (Some(set), after)),
                _ => (Some(Atom::Plain(*first)), after),
            };
            match (atom, pieces.last_mut()) {
                (Some(atom), Some(piece)) => piece.push(atom),
                _ => pieces.push(Vec::new()),
            }
            rest = next;
        }
        pieces.retain(|piece| !piece.is_empty());
        Self { pieces }
    }

    /// The bytes of `line` from the first character that it matches to the last.
    pub fn find(&self, line: &str) -> Option<Range<usize>> {
        let (mut first, mut end) = (None, 0);
        for piece in &self.pieces {
            let at = |start: usize| Some((start, length_at(piece, line.get(start..)?)?));
            let bytes = line.bytes().enumerate().skip(end);
            let mut starts = bytes.filter(|(_, byte)| may_start(piece, *byte)).map(|it| it.0);
            let (start, length) = starts.find_map(at)?;
            first.get_or_insert(start);
            end = start + length;
        }
        Some(first.unwrap_or(0)..end)
    }
}

/// Rules out most places by one byte, which is far quicker than decoding them.
fn may_start(piece: &[Atom], byte: u8) -> bool {
    match piece.first() {
        Some(Atom::Plain(first)) if byte.is_ascii() => *first == byte.to_ascii_lowercase() as char,
        _ => true,
    }
}

fn length_at(piece: &[Atom], text: &str) -> Option<usize> {
    let mut characters = text.chars();
    for atom in piece {
        let c = lower(characters.next()?);
        let fits = match atom {
            Atom::Plain(plain) => *plain == c,
            Atom::Any => true,
            Atom::Set { ranges, negated } => {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&c)) != *negated
            }
        };
        fits.then_some(())?;
    }
    Some(text.len() - characters.as_str().len())
}

/// The set that `pattern` starts with after its `[`, and what follows its `]`.
fn set(pattern: &[char]) -> Option<(Atom, &[char])> {
    let negated = matches!(pattern.first()?, '!' | '^');
    let pattern = &pattern[usize::from(negated)..];
    let end = 1 + pattern.get(1..)?.iter().position(|c| *c == ']')?;
    let (mut members, mut ranges) = (&pattern[..end], Vec::new());
    loop {
        members = match members {
            [low, '-', high, rest @ ..] => (ranges.push((*low, *high)), rest).1,
            [only, rest @ ..] => (ranges.push((*only, *only)), rest).1,
            [] => return Some((Atom::Set { ranges, negated }, &pattern[end + 1..])),
        };
    }
}

fn lower(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}
