use hoarder_domain::memory::{repeats, reverses};
use serde_json::json;
use session_hoarder::Cut;

use crate::{
    compact, edit,
    script::{reply, user},
    section, summary,
};

const REVERSALS: [(&str, &str); 20] = [
    ("Always use tabs for indentation.", "Actually, use spaces for indentation, not tabs."),
    ("Use PostgreSQL for the job queue.", "Change of plan: use SQLite instead of Postgres."),
    ("Never touch the database schema.", "You may change the database schema now."),
    ("The timeout must be 30 seconds.", "The timeout must be 90 seconds."),
    ("Use port 8080 for the dev server.", "Actually, use port 3000 for the dev server."),
    ("Always use pnpm.", "From now on use yarn."),
    ("Always squash commits.", "Don't squash commits anymore."),
    ("Do not add dependencies.", "Forget what I said about dependencies."),
    ("Always write docstrings.", "Never write docstrings."),
    ("Use axios for HTTP requests.", "Switch to ky for HTTP requests."),
    ("Verwende immer Redis für den Cache.", "Verwende doch Memcached statt Redis."),
    ("Usa siempre comillas simples.", "Ya no uses comillas simples."),
    ("Utilise toujours Webpack.", "Finalement, utilise Vite au lieu de Webpack."),
    ("Всегда используй Docker.", "Больше не используй Docker."),
    ("必须使用中文注释。", "不要再使用中文注释。"),
    ("常にセミコロンを使ってください。", "やっぱりセミコロンは使わないでください。"),
    ("Never add feature flags.", "Scratch what I said about feature flags, adding them is fine."),
    ("Always install with pip.", "We moved to uv, so install with that."),
    ("Always wrap errors with anyhow.", "Wrap errors with eyre instead of anyhow."),
    ("Log to syslog only.", "We no longer log to syslog."),
];

const COMPATIBLE: [(&str, &str); 10] = [
    ("Always write tests for the parser.", "Don't write tests for the CLI."),
    ("Never edit config.json.", "Actually, never edit package.json."),
    ("Always run the tests before you commit.", "Actually, don't commit yet."),
    ("Never use mocks.", "Use mocks for the payment tests."),
    ("Use Postgres for orders.", "Use SQLite for the cache."),
    ("Always run the linter.", "Actually, run the benchmark."),
    ("Never push to main.", "Why did you push to main?"),
    ("Always use pnpm.", "Use pnpm, not npm."),
    ("Never use lodash, moment or jquery.", "Don't use moment."),
    ("Always run the tests.", "Don't forget to run the tests."),
];

#[test]
fn a_change_of_mind_is_told_from_another_rule() {
    let missed: Vec<_> =
        REVERSALS.iter().filter(|(earlier, later)| !reverses(later, earlier)).collect();
    let imagined: Vec<_> =
        COMPATIBLE.iter().filter(|(earlier, later)| reverses(later, earlier)).collect();
    assert_eq!((missed, imagined), (vec![], vec![]));
    assert!(repeats("Please always use pnpm!", "Always use pnpm."));
    assert!(repeats("Always use \x1b[1mpnpm\x1b[0m.", "Always use pnpm."));
    assert!(repeats("Always use short-lived ports.", "Always use short lived ports."));
    assert!(!repeats("Always use `main.rs`.", "Always use `rs.main`."));
    assert!(!repeats("Never use pnpm.", "Always use pnpm."));
}

#[tokio::test]
async fn constraints_outlast_ten_compactions_and_a_flood_of_chatter() {
    let lasting = [
        "Never force-push.",
        "Älä koskaan poista lokitiedostoja.",
        "Μην αλλάξεις ποτέ το σχήμα της βάσης.",
    ];
    let mut entries: Vec<_> = ["Port the shop"].iter().chain(&lasting).map(|it| user(it)).collect();
    entries.extend(
        REVERSALS
            .iter()
            .flat_map(|(earlier, _)| [user(earlier), reply(&format!("Noted. {earlier}"))]),
    );
    let mut text = String::new();
    for round in 0..10 {
        entries.extend(REVERSALS.iter().skip(round).step_by(10).map(|(_, later)| user(later)));
        for step in 0..20 {
            entries.push(user(&format!(
                "Now look at the view number {round}{step}, it should be wider"
            )));
            entries.extend(edit(&format!("src/view{round}{step}.ts")));
        }
        let done = compact(&entries, Cut::KeepTurns(1), Some(2000)).await.unwrap();
        text = done.summary;
        entries.push(
            json!({ "type": "compaction", "summary": text, "firstKeptEntryId": done.first_kept }),
        );
    }
    let lost: Vec<_> = lasting
        .iter()
        .chain(REVERSALS.iter().map(|it| &it.1))
        .filter(|it| !text.contains(**it))
        .collect();
    let stale: Vec<_> = REVERSALS.iter().filter(|it| text.contains(it.0)).collect();
    assert_eq!((lost, stale), (vec![], vec![]), "{text}");
}

#[tokio::test]
async fn a_rule_can_be_taken_back_and_brought_back() {
    let said = [
        "Fix the shop",
        "Always use tabs.",
        "Never use tabs.",
        "Always use tabs.",
        "Never log emails.",
        "Scratch that.",
    ];
    let text = summary(&said.map(user)).await;
    assert_eq!(section(&text, "standing rules"), "- [e4] Always use tabs. (replaces [e3])");
}

#[tokio::test]
async fn a_rule_that_a_kept_turn_overturns_is_not_shown() {
    let said = ["Fix the shop. Always use tabs.", "Use spaces instead of tabs."];
    let text = compact(&said.map(user), Cut::KeepTurns(1), None).await.unwrap().summary;
    assert!(text.contains("- [e1] User: Fix the shop. …\n") && !text.contains("tabs"), "{text}");
}

#[tokio::test]
async fn a_retracted_rule_is_dropped_or_shown_with_what_the_user_said_later() {
    for retraction in ["Forget that last rule.", "Ignore my previous instruction."] {
        let text = summary(&["Fix the shop", "Never log emails.", retraction].map(user)).await;
        assert!(!text.contains("emails"), "{text}");
    }
    let said = [
        "Fix the shop",
        "Never edit generated protobuf files by hand.",
        "Forget the protobuf thing, the generator is broken.",
    ];
    assert_eq!(
        section(&summary(&said.map(user)).await, "standing rules"),
        format!("- [e2] {} (later, in [e3]: “{}”)", said[1], said[2])
    );
}

#[tokio::test]
async fn a_reversal_finds_its_rule_among_many_that_share_a_word() {
    let mut entries = vec![user("Fix the shop"), user("Always squash commits.")];
    entries.extend((0..150).map(|n| user(&format!("Commits should mention ticket{n} early."))));
    entries.push(user("Don't squash commits anymore."));
    let text = summary(&entries).await;
    assert!(!text.contains("Always squash"), "{text}");
}
