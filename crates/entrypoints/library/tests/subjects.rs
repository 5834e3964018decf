//! A subject of the application uses only the subjects before it, and only their errors.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;

fn source(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../application/src").join(relative)
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    let ascii = regex::bytes::RegexBuilder::new(pattern).unicode(false).build().unwrap();
    ascii
        .captures_iter(text.as_bytes())
        .map(|found| String::from_utf8_lossy(&found[1]).into())
        .collect()
}

/// The order is that of the table in the crate's own documentation.
fn subjects() -> Vec<String> {
    captures(r"(?m)^//! \| \[`(\w+)`\]", &fs::read_to_string(source("lib.rs")).unwrap())
}

/// Each file of a subject, without its comments.
fn code_of(subject: &str) -> Vec<(PathBuf, String)> {
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let files = [source(subject), source(&format!("{subject}.rs"))]
        .into_iter()
        .flat_map(walkdir::WalkDir::new);
    let files = files
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let read = |path: PathBuf| {
        let code = comment.replace_all(&fs::read_to_string(&path).unwrap(), "").into_owned();
        (path, code)
    };
    files.map(read).collect()
}

/// The modules at the crate's root that `code` names.
fn modules_in(code: &str) -> BTreeSet<String> {
    let mut modules = captures(r"crate::(\w+)", code);
    let braces = Regex::new(r"\{[^{}]*\}").unwrap();
    for mut list in captures(r"use crate::\{([^;]*)\};", code) {
        while braces.is_match(&list) {
            list = braces.replace_all(&list, "").into_owned();
        }
        modules.extend(captures(r"(?:^|,)\s*(\w+)", &list));
    }
    modules.into_iter().collect()
}

#[test]
fn every_subject_has_a_place_in_the_order() {
    let modules = captures(r"(?m)^pub mod (\w+);", &fs::read_to_string(source("lib.rs")).unwrap());
    let shared = ["decisions", "words"].map(String::from);
    assert_eq!(BTreeSet::from_iter(modules), subjects().into_iter().chain(shared).collect());
}

#[test]
fn a_subject_uses_only_those_before_it() {
    assert_eq!(
        modules_in("use crate::{a::{b, c::{d}}, e};\ncrate::f::g()"),
        ["a", "e", "f"].map(String::from).into()
    );
    let subjects = subjects();
    for (place, subject) in subjects.iter().enumerate() {
        assert!(!code_of(subject).is_empty(), "{subject} has no code");
        for (file, code) in code_of(subject) {
            let later = modules_in(&code).into_iter().find(|it| subjects[place + 1..].contains(it));
            assert_eq!(later, None, "in {}", file.display());
        }
    }
}

#[test]
fn a_subject_names_no_error_of_a_later_one() {
    let subjects = subjects();
    for (place, owner) in subjects.iter().enumerate() {
        let Ok(errors) = fs::read_to_string(source(&format!("{owner}/error.rs"))) else { continue };
        let variants = captures(r"(?m)^ {8}([A-Z]\w+)", &errors);
        assert!(!variants.is_empty(), "{owner} declares no error");
        for (file, code) in subjects[..place].iter().flat_map(|earlier| code_of(earlier)) {
            let named =
                captures(r"\bError::(\w+)", &code).into_iter().find(|it| variants.contains(it));
            assert_eq!(named, None, "in {}", file.display());
        }
    }
}
