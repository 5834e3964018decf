//! Finds and masks secrets: by their own shape, or by the name, command or URL that carries them.
//!
//! No pattern is compiled at run time. One pass finds the cues: short texts that hint at a secret.
//! At each cue, a reader examines a bounded number of bytes. A secret that has been found is not
//! read again, so time is linear.

mod commands;
mod cookies;
mod cues;
mod formats;
mod kubernetes;
mod literals;
mod mentions;
mod names;
mod private_keys;
mod sentences;
mod separators;
mod settings;
mod tables;
mod text;
mod tokens;
mod urls;
mod values;
mod words;

use std::ops::Range;

use cues::CueKind;

/// The text that replaces a secret.
pub const MASK: &str = "[secret]";

/// Masking one secret can move another close enough to a cue to be found, so the scan is repeated.
/// Only contrived text needs many rounds, and this limit keeps the time linear.
const MAX_ROUNDS: usize = 8;

/// A secret in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The secret's byte range in the text.
    pub range: Range<usize>,
    /// What it is, such as `github-token` or `password`.
    pub kind: &'static str,
}

/// The secrets in `text`, in order and without overlaps. Masking them leaves no secret to find.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = scan(text);
    if found.is_empty() {
        return found;
    }
    for _ in 1..MAX_ROUNDS {
        let more = scan(&mask(text, &found));
        if more.is_empty() {
            break;
        }
        found.extend(in_unmasked_text(more, &found));
        found = merged(found);
    }
    found
}

/// `text` with [`MASK`] in place of each of the `secrets` that [`find`] gave for it.
pub fn mask(text: &str, secrets: &[Secret]) -> String {
    let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.extend([&text[end..secret.range.start], MASK]);
        end = secret.range.end;
    }
    masked + &text[end..]
}

fn scan(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let (mut found, mut from_context) = (Vec::<Secret>::new(), Vec::new());
    let (mut mentions_end, mut has_key, mut has_manifest) = (0, false, false);
    cues::each(bytes, |start, cue| {
        let end = start + cue.text.len();
        match cue.kind {
            CueKind::Token(_) if found.last().is_some_and(|token| start < token.range.end) => {}
            CueKind::Token(format) => found.extend(tokens::read(bytes, start..end, format)),
            CueKind::Name if start < mentions_end => {}
            CueKind::Name => mentions_end = mentions::read(bytes, start..end, &mut from_context),
            CueKind::Command(program) => commands::read(bytes, start, program, &mut from_context),
            CueKind::Pipe => from_context.extend(commands::piped_password(bytes, end - 1)),
            CueKind::Url => urls::read(bytes, end, &mut from_context),
            CueKind::BareUrl => from_context.extend(urls::password_before(bytes, start)),
            CueKind::Pgpass => from_context.extend(urls::pgpass_password(bytes, start, end)),
            CueKind::PrivateKey => has_key = true,
            CueKind::Kubernetes => has_manifest = true,
        }
    });
    if has_key {
        private_keys::find(text, &mut found);
    }
    found.append(&mut from_context);
    if has_manifest {
        kubernetes::find(text, &mut found);
    }
    for Secret { range, .. } in &mut found {
        *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    }
    merged(found)
}

/// Sorts secrets and merges overlaps. If several start at the same byte, the first one found gives
/// the kind: that is the one matched by a token format, which names the vendor.
fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, first| {
        let overlaps = next.range.start < first.range.end;
        if overlaps {
            first.range.end = first.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// Converts the ranges of `secrets` from the text with `masked` masked to the original text.
fn in_unmasked_text(mut secrets: Vec<Secret>, masked: &[Secret]) -> Vec<Secret> {
    let (mut masked, mut removed, mut added) = (masked.iter().peekable(), 0, 0);
    for Secret { range, .. } in &mut secrets {
        for at in [&mut range.start, &mut range.end] {
            while let Some(before) =
                masked.next_if(|secret| secret.range.start + added < *at + removed)
            {
                removed += before.range.len();
                added += MASK.len();
            }
            *at = (*at + removed).saturating_sub(added);
        }
    }
    secrets
}
