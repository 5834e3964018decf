//! What the archive relies on in a [`Source`].

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::sources::{Header, Item, LineReader, Recognition, Source};
use hoarder_domain::{
    conversation::Entry,
    search::{RequiredWords, Searchable},
};

/// A session as its agent writes it, or the log of one that is in a container.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The whole file. It has no fault, and is best with several replies and a tool call.
    pub text: &'static str,
    /// Its id.
    pub id: &'static str,
    /// Its working folder, if its text has that.
    pub cwd: Option<&'static str>,
    /// Something that the user typed in it.
    pub prompt: &'static str,
}

/// The start of the sessions of the most common agents.
const OPENINGS: [(&str, &str); 3] = [
    (
        "pi",
        r#"{"type":"session","version":3,"id":"a","timestamp":"2026-01-02T03:04:05.000Z","cwd":"/w"}"#,
    ),
    (
        "claude",
        r#"{"parentUuid":null,"isSidechain":false,"cwd":"/w","sessionId":"a","version":"2.1.0","type":"user","message":{"role":"user","content":"hi"},"uuid":"b","timestamp":"2026-01-02T03:04:05.000Z"}"#,
    ),
    (
        "codex",
        r#"{"timestamp":"2026-01-02T03:04:05.000Z","type":"session_meta","payload":{"id":"a","timestamp":"2026-01-02T03:04:05.000Z","cwd":"/w"}}"#,
    ),
];

/// Checks one promise on the agent that `open` builds in a scratch folder.
pub fn run(
    open: impl FnOnce(&Path) -> (Arc<dyn Source>, Sample),
    promise: fn(&dyn Source, Sample),
) {
    crate::in_scratch_folder(|folder| {
        let (source, sample) = open(folder);
        assert!(source.folders().iter().all(|it| it.path.starts_with(folder)));
        promise(&*source, sample);
    });
}

/// `auto` follows an agent from its first session on.
pub fn it_is_installed_once_it_has_a_session(source: &dyn Source, sample: Sample) {
    assert!(!source.is_installed());
    let path = place(source, &header(source, sample.text));
    let is_in_folders = source.folders().iter().any(|folder| folder.holds(&path));
    fs::create_dir_all(path.parent().expect("a file has a folder")).expect("it can be made");
    fs::write(path, sample.text).expect("it can be written");
    assert_eq!(source.is_installed(), is_in_folders);
}

/// The header has the id that files the session, and the folder that may have opted out.
pub fn it_recognises_its_own_session(source: &dyn Source, sample: Sample) {
    let header = header(source, sample.text);
    assert_eq!((header.id.as_str(), header.cwd.as_deref()), (sample.id, sample.cwd));
    assert!(header.started_at.is_some());
}

/// A file outside every agent's folders is told by its content alone.
pub fn it_takes_no_other_file_for_a_session(source: &dyn Source, _: Sample) {
    let others = OPENINGS.into_iter().filter(|(name, _)| *name != dialect(source));
    for text in others.map(|(_, text)| text).chain(["", "\n", "notes", "{}", "[1]", "\0\u{1}{"]) {
        let recognition = recognise(source, format!("{text}\n").as_bytes());
        assert!(matches!(recognition, Recognition::Foreign(_)), "{text}: {recognition:?}");
    }
}

/// A checkpoint can come at any byte.
pub fn a_header_does_not_change_as_the_file_grows(source: &dyn Source, sample: Sample) {
    let (whole, mut seen) = (header(source, sample.text), false);
    let ends = sample.text.match_indices('\n').map(|(end, _)| end);
    for end in ends.flat_map(|end| [end.saturating_sub(5), end, end + 1]) {
        match recognise(source, &sample.text.as_bytes()[..end]) {
            Recognition::Session(header) => {
                assert_eq!(header, whole, "at byte {end}");
                seen = true;
            }
            other => assert!(!seen, "at byte {end}: {other:?}"),
        }
    }
}

/// What is restored can be resumed, and is not archived again under another name.
pub fn a_placed_session_is_found_again_under_its_name(source: &dyn Source, sample: Sample) {
    let header = header(source, sample.text);
    let path = place(source, &header);
    assert!(
        header.is_log || source.folders().iter().any(|it| it.live && it.holds(&path)),
        "{path:?}"
    );
    assert!(header.is_log || source.layout().may_be_session(&path), "{path:?}");
    assert!(!source.layout().needs_remembering(&path), "{path:?}");
    assert_eq!(
        source.layout().place_for(header.cwd.as_deref(), &source.layout().file_name(&path)),
        path
    );
    assert!(source.layout().header_from_path(&path).is_none_or(|it| it.id == header.id));
}

/// Anyone may have written a header.
pub fn no_header_leads_out_of_its_folders(source: &dyn Source, sample: Sample) {
    let own = header(source, sample.text);
    let usual = place(source, &own);
    for text in ["..", "../../x", "/etc/x", r"..\x", "", "a\0b", &"x".repeat(1000)] {
        for cwd in [None, Some(text.to_owned())] {
            let path = place(source, &Header { id: text.into(), cwd, ..own.clone() });
            let is_in_folders = source.folders().iter().any(|folder| folder.holds(&path));
            assert!(is_in_folders || (own.is_log && path.parent() == usual.parent()), "{path:?}");
            assert!(path.iter().all(|part| part.len() <= 255), "{path:?}");
        }
    }
}

/// A command that resumes a session names it, by its id or by its file. A session that is in a file
/// of its agent's has such a command.
pub fn a_session_can_be_resumed(source: &dyn Source, sample: Sample) {
    let header = header(source, sample.text);
    let path = place(source, &header);
    match source.resumer().resume_command(sample.id, &path) {
        Some(command) => assert!(
            command[1..].iter().any(|it| it == sample.id || Path::new(it) == path),
            "{command:?}"
        ),
        None => assert!(header.is_log),
    }
}

/// The index takes a session's project from the reader's header.
pub fn its_reader_gives_the_header_and_the_prompt(source: &dyn Source, sample: Sample) {
    let items = read(&mut *source.format().reader(None), sample.text.lines());
    let opens = |it: &Item<'_>| matches!(it, Item::Opening(it) if it.cwd.as_deref() == sample.cwd);
    assert!(items.iter().any(opens), "{items:?}");
    assert!(!items.iter().any(|it| matches!(it, Item::Problem(_))), "{items:?}");
    assert!(entries(items).iter().any(|entry| entry.text().contains(sample.prompt)));
}

/// The index reads only what was appended, and must come to the same entries and usage.
pub fn a_reader_can_go_on_from_any_line(source: &dyn Source, sample: Sample) {
    let whole = read(&mut *source.format().reader(None), sample.text.lines());
    for cut in 0..sample.text.lines().count() {
        let mut first = source.format().reader(None);
        let mut items = read(&mut *first, sample.text.lines().take(cut));
        items.extend(read(
            &mut *source.format().reader(Some(&first.state())),
            sample.text.lines().skip(cut),
        ));
        assert_eq!(items, whole, "after line {cut}");
    }
}

/// A reader reports what it cannot read, and goes on.
pub fn a_broken_line_hides_no_other(source: &dyn Source, sample: Sample) {
    let texts = |items| entries(items).iter().map(|it| it.text().to_string()).collect::<Vec<_>>();
    let whole = read(&mut *source.format().reader(None), sample.text.lines());
    let broken = sample.text.lines().flat_map(|line| [line, r#"{"type":"user","mess"#]);
    let items = read(&mut *source.format().reader(None), broken);
    assert!(items.iter().any(|it| matches!(it, Item::Problem(_))));
    assert_eq!(texts(items), texts(whole));
}

/// `grep` passes over a session whose bytes lack a word.
pub fn its_reader_keeps_to_its_spelling(source: &dyn Source, sample: Sample) {
    let Some(spelling) = source.format().spelling() else { return };
    let lines = || sample.text.lines().filter(|line| !(spelling.may_hide_word)(line.as_bytes()));
    for entry in entries(read(&mut *source.format().reader(None), lines())) {
        let Searchable { conversation, output } = Searchable::with_echoes(&entry);
        for word in format!("{conversation} {output}").split(|c| !RequiredWords::can_have(c)) {
            assert!(sample.text.contains(word) || spelling.added.contains(word), "{word}");
        }
    }
}

/// Older files of oh-my-pi are just like Pi's.
fn dialect(source: &dyn Source) -> String {
    source.name().as_str().replace("omp", "pi")
}

fn recognise(source: &dyn Source, mut bytes: &[u8]) -> Recognition {
    source.format().recognise(&mut bytes).expect("bytes in memory can be read")
}

fn header(source: &dyn Source, text: &str) -> Header {
    match recognise(source, text.as_bytes()) {
        Recognition::Session(header) => header,
        other => panic!("the sample is {other:?}"),
    }
}

fn place(source: &dyn Source, header: &Header) -> PathBuf {
    source.layout().place_for(header.cwd.as_deref(), &source.layout().default_file_name(header))
}

fn read<'a>(
    reader: &mut dyn LineReader,
    lines: impl Iterator<Item = &'a str>,
) -> Vec<Item<'static>> {
    let mut items = Vec::new();
    for line in lines {
        reader.line(line.as_bytes(), &mut |item| {
            items.push(match item {
                Item::Opening(opening) => Item::Opening(opening),
                Item::Entry(entry, _) => Item::Entry(entry, ""),
                Item::Problem(text) => Item::Problem(text),
            });
        });
    }
    items
}

fn entries(items: Vec<Item<'_>>) -> Vec<Entry> {
    let entry = |item| if let Item::Entry(entry, _) = item { Some(entry) } else { None };
    items.into_iter().filter_map(entry).collect()
}
