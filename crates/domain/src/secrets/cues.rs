//! Finds, in one pass, every place where a secret may be. The tables are built at compile time.

use super::{
    commands::{PROGRAMS, Program},
    formats::{FORMATS, Format},
    kubernetes, names, private_keys,
};

/// A few bytes that are a sign of a secret nearby.
#[derive(Clone, Copy)]
pub struct Cue {
    pub text: &'static str,
    pub kind: CueKind,
}

/// What to look for at a cue.
#[derive(Clone, Copy)]
pub enum CueKind {
    /// Part of a secret's name. These are the only case-insensitive cues.
    Name,
    Token(&'static Format),
    Command(&'static Program),
    Pipe,
    Url,
    BareUrl,
    Pgpass,
    PrivateKey,
    Kubernetes,
}

const OTHERS: &[(&[&str], CueKind)] = &[
    (names::CUES, CueKind::Name),
    (&["echo ", "printf "], CueKind::Pipe),
    (&["://", ":\\/\\/"], CueKind::Url),
    (&["@tcp(", "@unix("], CueKind::BareUrl),
    (&[":5432:", ":5433:", ":6432:", ":*:"], CueKind::Pgpass),
    (&[private_keys::PEM, private_keys::PUTTY], CueKind::PrivateKey),
    (&kubernetes::KINDS, CueKind::Kubernetes),
];

/// Calls `visit` with the offset of each cue in `text` and the cue, in order. The last three bytes
/// are skipped, because no secret could follow a cue that starts there.
pub fn each(text: &[u8], mut visit: impl FnMut(usize, &Cue)) {
    for (at, &[first, second, third, fourth]) in text.array_windows().enumerate() {
        if TABLE.thirds[pair(first, second)] & bit(third) != 0
            && TABLE.fourths[list(first, second)] & bit(fourth) != 0
        {
            visit_at(text, at, &mut visit);
        }
    }
}

// Kept out of the loop above, which then fits in registers.
#[inline(never)]
fn visit_at(text: &[u8], at: usize, visit: &mut impl FnMut(usize, &Cue)) {
    let mut link = TABLE.first[list(text[at], text[at + 1])];
    while let Some((cue, next)) = &TABLE.cues[usize::from(link)] {
        let (wanted, found) = (cue.text.as_bytes(), text.get(at..at + cue.text.len()));
        let matches = found.is_some_and(|found| match cue.kind {
            _ if bit(found[found.len() - 1]) != bit(wanted[wanted.len() - 1]) => false,
            CueKind::Name => found.eq_ignore_ascii_case(wanted),
            _ => found == wanted,
        });
        if matches {
            visit(at, cue);
        }
        link = *next;
    }
}

struct Table {
    /// For each [`pair`] of bytes, the [`bit`]s of the bytes that follow it in some cue.
    thirds: [u32; 1 << 15],
    /// For each [`list`], the bits of the fourth bytes of its cues.
    fourths: [u32; 1 << 10],
    /// Where in `cues` each [`list`] starts.
    first: [u16; 1 << 10],
    /// Each cue, and the index of the next cue in its list. Lists end at index 0.
    cues: [Option<(Cue, u16)>; 512],
    count: u16,
}

const fn pair(first: u8, second: u8) -> usize {
    u16::from_le_bytes([first, second]) as usize & 0x7f7f
}

/// Uses the low five bits, which are the same for both cases of a letter.
const fn bit(byte: u8) -> u32 {
    1 << (byte & 31)
}

const fn list(first: u8, second: u8) -> usize {
    (first as usize & 31) << 5 | second as usize & 31
}

static TABLE: Table = {
    let mut table =
        Table { thirds: [0; _], fourths: [0; _], first: [0; _], cues: [None; _], count: 0 };
    // Lists are read last-added first, so add the formats in reverse to keep their order.
    let mut index = FORMATS.len();
    while index > 0 {
        index -= 1;
        table.add(FORMATS[index].marks, CueKind::Token(&FORMATS[index]));
    }
    while index < PROGRAMS.len() {
        table.add(&[PROGRAMS[index].name], CueKind::Command(&PROGRAMS[index]));
        index += 1;
    }
    let mut others = OTHERS;
    while let [(texts, kind), rest @ ..] = others {
        table.add(texts, *kind);
        others = rest;
    }
    table
};

impl Table {
    const fn add(&mut self, mut texts: &[&'static str], kind: CueKind) {
        while let [text, rest @ ..] = texts {
            let bytes = text.as_bytes();
            let (first, second) = (bytes[0], bytes[1]);
            let thirds = if bytes.len() > 2 { bit(bytes[2]) } else { u32::MAX };
            self.thirds[pair(first, second)] |= thirds;
            if matches!(kind, CueKind::Name) {
                let capital = first.to_ascii_uppercase();
                self.thirds[pair(capital, second)] |= thirds;
                self.thirds[pair(capital, second.to_ascii_uppercase())] |= thirds;
            }
            self.fourths[list(first, second)] |=
                if bytes.len() > 3 { bit(bytes[3]) } else { u32::MAX };
            self.count += 1;
            let start = &mut self.first[list(first, second)];
            self.cues[self.count as usize] = Some((Cue { text, kind }, *start));
            *start = self.count;
            texts = rest;
        }
    }
}
