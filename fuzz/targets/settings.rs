//! Any bytes as the user's, a project's or the search's settings.
#![no_main]

use std::path::Path;

use hoarder_domain::settings::{
    Assignment, Edit, ProjectSettings, SearchSettings, Settings, TargetDraft, Timings,
};
use hoarder_fuzz::json;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|text: &[u8]| check(Path::new("settings.json"), text));
fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    json::mutate(data, size, max, seed)
});

fn check(file: &Path, text: &[u8]) {
    let timings = ProjectSettings::parse(file, text).adjust(Timings::default());
    assert!((1..=300).contains(&timings.debounce.as_secs()));
    assert!((1..=30).contains(&timings.shutdown_timeout.as_secs()));

    let (search, _) = SearchSettings::parse(file, Some(text));
    assert!(search.extra_roots.iter().all(|root| root.path.is_absolute()));

    if let Ok(settings) = Settings::parse(file, Some(text)) {
        edits_keep_the_rest(file, text, &settings);
    }
}

fn edits_keep_the_rest(file: &Path, text: &[u8], settings: &Settings) {
    let edited =
        |edit: Edit| Settings::parse(file, Some(&edit.apply(file, Some(text)).unwrap())).unwrap();
    let mut values = settings.values();
    for (key, value) in values.as_object().unwrap() {
        let typed = value.as_str().map_or_else(|| value.to_string(), Into::into);
        if let Ok(assignment) = Assignment::parse(key, &typed) {
            assert_eq!(edited(Edit::Set(assignment)).values(), values, "{key}");
        }
    }
    values["storageTarget"] = "local".into();
    assert_eq!(edited(Edit::SelectLocal).values(), values);

    let Some(target) = &settings.target else { return assert!(!settings.s3_selected) };
    assert!(
        target
            .plain_layout()
            .objects_prefix()
            .split_terminator('/')
            .all(|it| !matches!(it, "" | "." | ".."))
    );
    assert_eq!(TargetDraft::from(target).finish().as_ref(), Ok(target));
    assert_eq!(edited(Edit::SelectS3(target.clone())).selected_target(), Some(target));
}
