//! The wizard that selects a bucket.

use std::{collections::VecDeque, sync::Mutex};

use async_trait::async_trait;
use serde_json::json;
use session_hoarder::{Dialog, Error, Setup, SetupOptions, TargetDraft, words::count};

use crate::{
    bucket::{Fate, Verb::*},
    machine::Machine,
    support::read,
};

/// A user who gives these answers, choosing by the start of an option, and then cancels. They
/// decline encryption unless their next answer is about it.
pub struct Script {
    answers: Mutex<VecDeque<&'static str>>,
    shown: Mutex<String>,
}

impl Script {
    pub fn new(answers: &[&'static str]) -> Self {
        Self { answers: Mutex::new(answers.iter().copied().collect()), shown: Mutex::default() }
    }

    async fn answer(&self, question: &str) -> Option<&'static str> {
        self.tell(question).await;
        self.answers.lock().unwrap().pop_front()
    }

    pub async fn run(&self, machine: &Machine, options: SetupOptions) -> Option<Setup> {
        let setup = machine.hoarder().select_s3(self, options).await.unwrap();
        assert!(self.answers.lock().unwrap().is_empty(), "{}", self.shown());
        setup
    }

    pub fn shown(&self) -> String {
        self.shown.lock().unwrap().clone()
    }

    pub fn row(&self, label: &str) -> String {
        self.shown().lines().find(|line| line.starts_with(label)).unwrap().to_owned()
    }
}

#[async_trait]
impl Dialog for Script {
    async fn choose(&self, question: &str, options: &[&str]) -> Option<usize> {
        let is_next = |option: &&str| {
            self.answers.lock().unwrap().front().is_some_and(|it| option.starts_with(it))
        };
        if question.starts_with("Encrypt") && !options.iter().any(is_next) {
            return options.iter().position(|option| option.starts_with("Do not encrypt"));
        }
        let answer = self.answer(question).await?;
        let chosen = options.iter().position(|option| option.starts_with(answer));
        Some(chosen.unwrap_or_else(|| panic!("{answer} does not answer {question}")))
    }

    async fn ask(&self, question: &str, _: Option<&str>) -> Option<String> {
        self.answer(question).await.map(Into::into)
    }

    async fn tell(&self, text: &str) {
        self.shown.lock().unwrap().push_str(&format!("{text}\n"));
    }
}

/// Selects the configured bucket, and so agrees to upload all of Pi's sessions.
pub async fn confirm(machine: &Machine) {
    Script::new(&["Save"]).run(machine, SetupOptions::default()).await.unwrap();
}

fn unconfigured() -> Machine {
    let machine = Machine::new();
    machine.configure(&json!({ "debounceMs": 2000 }));
    machine
}

const AMAZON: [&str; 7] = ["Amazon", "first", "", "The standard", "", "", "Save"];

#[tokio::test]
async fn a_plain_save_sends_nothing_and_keeps_the_other_settings() {
    let (machine, script) = (unconfigured(), Script::new(&AMAZON));
    machine.session("a");
    assert!(!script.run(&machine, SetupOptions::default()).await.unwrap().tested);
    let s3 = json!({
        "targetId": "backup", "bucket": "first", "region": "us-east-1",
        "prefix": "session-hoarder", "forcePathStyle": false,
    });
    assert_eq!(machine.settings(), json!({ "debounceMs": 2000, "storageTarget": "s3", "s3": s3 }));
    assert_eq!(machine.bucket.take_verbs(), []);
    assert!(script.shown().contains("Private bytes will leave this machine"));
    assert!(!script.shown().contains("Endpoint"));
}

#[tokio::test]
async fn an_invalid_answer_is_asked_again_and_never_shown() {
    let machine = unconfigured();
    let script = Script::new(&[
        "An S3",
        "http://me:hunter2@127.0.0.1:1",
        "http://127.0.0.1:1",
        "In the path",
        "",
        "first",
        "local",
        "A named",
        "work",
        "../up",
        "nas",
        "/",
        "Save",
    ]);
    let target = script.run(&machine, SetupOptions::default()).await.unwrap().target;
    assert_eq!((&*target.id, &*target.prefix, target.force_path_style), ("nas", "", true));
    assert_eq!(machine.hoarder().settings().selected_target(), Some(&target));
    assert!(!script.shown().contains("hunter2") && script.shown().contains("profile work"));
}

#[tokio::test]
async fn cancelling_at_any_question_changes_no_setting() {
    for answered in 0..AMAZON.len() {
        let (machine, script) = (unconfigured(), Script::new(&AMAZON[..answered]));
        assert_eq!(script.run(&machine, SetupOptions::default()).await, None);
        assert_eq!(machine.settings(), json!({ "debounceMs": 2000 }));
    }
}

#[tokio::test]
async fn the_sizes_are_exact_and_the_tested_session_is_not_uploaded_again() {
    let machine = Machine::new();
    machine.set("storageTarget", "local");
    let live = machine.session("live");
    machine.with_sidecar("b").await;
    machine.with_sidecar("c").await;
    let script = Script::new(&["Test"]);
    let options = SetupOptions { live: Some(live.clone()), ..Default::default() };
    assert!(script.run(&machine, options).await.unwrap().tested);
    assert_eq!(machine.bucket.take_verbs(), [Create, Create, Get]);
    let exact = async || format!("({})", count(machine.bucket.bytes().await, "byte"));
    assert!(script.row("This session").contains(&exact().await), "{}", script.shown());
    assert_eq!(machine.recoverable().await, [read(&live)]);

    assert_eq!(machine.upload().await.sessions, 2);
    assert!(script.row("Whole history").contains(&exact().await), "{}", script.shown());
}

#[tokio::test]
async fn a_failed_test_saves_nothing_and_can_be_repeated() {
    let machine = Machine::new();
    machine.set("storageTarget", "local");
    machine.bucket.rule(|it| (it.verb == Get && it.index < 4).then_some(Fate::Fail));
    let script = Script::new(&["Test", "Cancel"]);
    assert_eq!(script.run(&machine, SetupOptions::default()).await, None);
    assert!(script.shown().contains("The test failed"));
    assert_eq!(machine.settings()["storageTarget"], "local");

    Script::new(&["Test", "Test"]).run(&machine, SetupOptions::default()).await.unwrap();
    assert_eq!(machine.settings()["storageTarget"], "s3");
    assert!(machine.recoverable().await.is_empty());
}

#[tokio::test]
async fn unattended_it_asks_nothing_and_refuses_an_incomplete_target() {
    let (machine, script) = (unconfigured(), Script::new(&[]));
    let draft = TargetDraft { bucket: Some("first".into()), ..Default::default() };
    let mut options = SetupOptions { draft, live: None, unattended: Some(true), encrypt: false };
    let refused = machine.hoarder().select_s3(&script, options.clone()).await;
    assert!(matches!(refused, Err(Error::InvalidTarget(_))), "{refused:?}");
    options.draft.region = Some("local".into());
    assert!(script.run(&machine, options).await.unwrap().tested);
}
