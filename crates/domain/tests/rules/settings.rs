use std::{path::Path, time::Duration};

use hoarder_domain::{
    replica::Target,
    settings::{Edit, Effect, Problem, ProjectSettings, Settings, TargetDraft, Timings},
};
use serde_json::{Value, json};

fn global(json: &Value) -> Result<Settings, Problem> {
    Settings::parse(Path::new("global.json"), Some(json.to_string().as_bytes()))
}

fn project(json: &Value) -> ProjectSettings {
    ProjectSettings::parse(Path::new("project.json"), json.to_string().as_bytes())
}

fn timings([debounce, shutdown]: [u64; 2]) -> Timings {
    Timings {
        debounce: Duration::from_millis(debounce),
        shutdown_timeout: Duration::from_millis(shutdown),
    }
}

fn with_s3(key: &str, value: Value) -> Settings {
    let mut s3 = json!({ "targetId": "backup", "bucket": "bucket", "region": "region" });
    s3[key] = value;
    global(&json!({ "storageTarget": "s3", "s3": s3 })).unwrap()
}

#[track_caller]
fn assert_only(problems: &[Problem], key: &str, effect: Effect) {
    let [problem] = problems else { panic!("{key}: {problems:?}") };
    assert!(problem.message.contains(key) && problem.effect == effect, "{key}: {problem:?}");
}

#[test]
fn an_absent_or_empty_file_gives_pi_session_hoarders_defaults() {
    for text in [None, Some(&b" \n"[..]), Some(b"{}")] {
        let settings = Settings::parse(Path::new("global.json"), text).unwrap();
        assert!(settings.enabled && !settings.s3_selected && settings.problems.is_empty());
        assert_eq!(settings.timings, timings([30_000, 3000]));
        assert_eq!(settings.retrieval_confirmation_bytes, 104_857_600);
        assert_eq!((settings.storage_root, settings.target), (None, None));
    }
}

#[test]
fn every_global_key_is_read() {
    let settings = global(&json!({
        "enabled": false, "debounceMs": 0, "shutdownTimeoutMs": 9e4,
        "retrievalConfirmationBytes": 7, "storageRoot": "~/hoard", "storageTarget": "s3",
        "s3": {
            "targetId": "backup", "bucket": "bucket", "region": "region", "prefix": "/a// b /",
            "endpoint": "https://s3.example.com", "profile": "me@work", "forcePathStyle": true,
        },
    }));
    let expected = Settings {
        auto_pull: true,
        machine_name: None,
        sources: hoarder_domain::settings::Sources::default(),
        project_database: false,
        disabled_tools: Vec::new(),
        prices: Default::default(),
        search: Default::default(),
        file: "global.json".into(),
        enabled: false,
        timings: timings([0, 90_000]),
        retrieval_confirmation_bytes: 7,
        storage_root: Some("~/hoard".into()),
        target: Some(Target {
            id: "backup".into(),
            bucket: "bucket".into(),
            region: "region".into(),
            prefix: "a/b".into(),
            endpoint: Some("https://s3.example.com".into()),
            profile: Some("me@work".into()),
            force_path_style: true,
            key_file: None,
        }),
        written_target: TargetDraft {
            target_id: Some("backup".into()),
            bucket: Some("bucket".into()),
            region: Some("region".into()),
            prefix: Some("/a// b /".into()),
            endpoint: Some("https://s3.example.com".into()),
            profile: Some("me@work".into()),
            force_path_style: Some(true),
            key_file: None,
        },
        stray_target_keys: Vec::new(),
        s3_selected: true,
        problems: Vec::new(),
    };
    assert_eq!(settings, Ok(expected));
}

#[test]
fn the_prefix_has_a_default_and_a_slash_means_none() {
    assert_eq!(with_s3("profile", json!("me")).target.unwrap().prefix, "session-hoarder");
    assert_eq!(with_s3("prefix", json!("/")).target.unwrap().prefix, "");
}

#[test]
fn a_fault_in_the_global_file_names_its_key_and_has_the_effect_that_fits() {
    for (key, value, effect) in [
        ("enabled", Value::Null, Effect::StopsCollection),
        ("debounceMs", json!("30"), Effect::StopsCollection),
        ("shutdownTimeoutMs", json!(0.5), Effect::StopsCollection),
        ("retrievalConfirmationBytes", json!(1u64 << 53), Effect::StopsCollection),
        ("storageTarget", json!("ftp"), Effect::StopsUploads),
        ("s3", json!([]), Effect::StopsUploads),
        ("gitCatalogEnabled", json!(true), Effect::Ignored),
        ("unheardOf", json!(1), Effect::Ignored),
    ] {
        assert_only(&global(&json!({ key: value })).unwrap().problems, key, effect);
    }
    for root in [json!(" "), json!("a\0b"), json!("~bob"), json!(1)] {
        let problem = global(&json!({ "storageRoot": root })).unwrap_err();
        assert_only(&[problem], "storageRoot", Effect::StopsCollection);
    }
}

#[test]
fn a_fault_in_the_bucket_deselects_it_without_quoting_the_value() {
    for (key, value) in [
        ("targetId", "../secret"),
        ("bucket", "secret\n"),
        ("region", ""),
        ("prefix", ""),
        ("prefix", "secret/.."),
        ("endpoint", "https://me:secret@example.com"),
        ("endpoint", "https://example.com?secret"),
        ("endpoint", "ftp://example.com"),
        ("profile", "-secret"),
        ("forcePathStyle", "secret"),
        ("endpont", "https://secret.example.com"),
    ] {
        let settings = with_s3(key, json!(value));
        assert_only(&settings.problems, &format!("s3.{key}"), Effect::StopsUploads);
        assert!(settings.target.is_none() && !settings.s3_selected, "{key}");
        assert!(!settings.problems[0].to_string().contains("secret"), "{key}");
    }
}

#[test]
fn a_project_sets_its_own_keys_and_no_global_one() {
    let settings = project(&json!({ "enabled": false, "gitCatalogEnabled": true }));
    assert!(settings.opted_out && settings.problems.is_empty());
    assert_eq!(settings.git_catalog, Some(true));
    for key in ["storageRoot", "storageTarget", "s3", "retrievalConfirmationBytes"] {
        assert_only(&project(&json!({ key: "x" })).problems, key, Effect::StopsCollection);
    }
    let broken = ProjectSettings::parse(Path::new("project.json"), b"{ \"enabled\": fal");
    assert_only(&broken.problems, "not valid JSON", Effect::StopsCollection);
}

#[test]
fn a_projects_timings_are_clamped_and_the_users_are_not() {
    let users = timings([0, 600_000]);
    assert_eq!(project(&json!({})).adjust(users), users);
    for (asked, given) in [(0, [1000, 1000]), (5000, [5000, 5000]), (1u64 << 50, [300_000, 30_000])]
    {
        let settings = project(&json!({ "debounceMs": asked, "shutdownTimeoutMs": asked }));
        assert_eq!(settings.adjust(users), timings(given));
    }
}

#[test]
fn a_restriction_that_cannot_be_understood_still_restricts() {
    for (key, value) in [
        ("disabledTools", json!(["search", "History"])),
        ("disabledTools", json!("search")),
        ("disabledTools", Value::Null),
        ("disableTools", json!(["search"])),
        ("disbaledTools", json!(["search"])),
        ("disabled_tools", json!(["search"])),
    ] {
        let settings = global(&json!({ key: value })).unwrap();
        assert_only(&settings.problems, key, Effect::DisablesTools);
        assert_eq!(settings.disabled_tools.len(), 5, "{key}: {value}");
    }
    for (key, value) in [
        ("enabled", json!("false")),
        ("enable", json!(false)),
        ("enbaled", json!(false)),
        ("Disabled", json!(true)),
        ("session-hoarder", json!({ "enabled": false })),
    ] {
        let settings = global(&json!({ key: value })).unwrap();
        assert_only(&settings.problems, key, Effect::StopsCollection);
        assert!(!settings.enabled && project(&json!({ key: value })).doubtful, "{key}");
    }
    let problems = global(&json!({ "source": ["codex"] })).unwrap().problems;
    assert_only(&problems, "sources", Effect::StopsCollection);
    assert!(global(&json!({ "storage_root": "~/encrypted" })).is_err());
    assert!(global(&json!({ "enable": true })).unwrap().enabled);
    let settings = global(&json!({ "retrievalConfirmationBytes": "1 MB" })).unwrap();
    assert_eq!(settings.retrieval_confirmation_bytes, 0);
}

#[test]
fn a_misspelled_choice_of_sources_does_not_stand_for_every_agent() {
    for key in ["source", "Sources"] {
        let settings = global(&json!({ key: ["pi"] })).unwrap();
        assert_only(&settings.problems, key, Effect::StopsCollection);
        assert!(!settings.sources.is_automatic());
    }
}

#[test]
fn switching_one_source_does_not_replace_a_faulty_list_with_the_default() {
    let edit = Edit::SwitchSources { names: Vec::new(), on: true, installed: Vec::new() };
    let problem = edit.apply(Path::new("global.json"), Some(br#"{"sources":"claude"}"#));
    assert_only(&[problem.unwrap_err()], "sources", Effect::StopsCollection);
}
