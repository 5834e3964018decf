//! What every source promises, in each of its forms.

use session_hoarder::{Body, Change, CompactOptions, Cut, EntrySpeaker, Fact, Standing::Active};

use crate::{
    chat::SECRET,
    forms::{Form, file},
    helpers::{remove, snapshot},
    looking::{archived, for_forms, price, said},
    support::{World, write},
};

for_forms!([is_found_read_and_purged, grows_as_one_session, is_imported_from_any_folder, comes_back, respects_an_opt_out]:
    OPENCODE_1 OPENCODE_2 OPENCODE_TREE OPENCODE_EXPORT GEMINI GEMINI_JSON GOOSE GOOSE_JSONL CRUSH
    COPILOT CURSOR_EDITOR CURSOR_STORE CURSOR_TRANSCRIPT CLINE CLINE_TASK QWEN OMP CHATGPT CLAUDE_AI
    TAKEOUT_JSON TAKEOUT_HTML NOTEBOOKLM);

const BOTH_TURNS: &str = "quokka1 walrus1 quokka2 walrus2";

async fn assert_only_session(world: &World, form: &Form) {
    let sessions = world.sessions().await;
    let is_widget = |project: &Option<String>| project.as_deref() == Some("widget");
    let found = sessions.iter().map(|it| (it.session.to_string(), is_widget(&it.project)));
    assert_eq!(Vec::from_iter(found), [(form.name(), form.has("project"))]);
}

async fn is_found_read_and_purged(world: &World, form: &Form) {
    form.put(world, &world.chat(&[1, 2]));
    let own_files = snapshot(&world.home.join(form.folder));
    assert_eq!(archived(&world.collect(form).await), [form.name()]);
    assert_eq!(archived(&world.collect(form).await), [""; 0]);
    assert_only_session(world, form).await;

    let conversation = world.read(form).await;
    assert_eq!((&*said(&conversation, Active), &conversation.problems[..]), (BOTH_TURNS, &[][..]));
    let speakers =
        async |word| Vec::from_iter(world.hits(word).await.iter().flat_map(|hit| hit.speaker));
    assert_eq!(speakers("quokka1").await, [EntrySpeaker::Person]);
    assert_eq!(speakers("walrus2").await, [EntrySpeaker::Model]);
    assert_eq!(
        speakers("lemur1").await,
        Vec::from_iter(form.has("output").then_some(EntrySpeaker::Tool))
    );
    let failures = conversation
        .steps
        .iter()
        .filter(|step| matches!(step.entry.body, Body::ToolResult { is_error: Some(true), .. }));
    assert_eq!(failures.count(), 2 * usize::from(form.has("failures")));
    let changed = Fact::Changed { path: "part2.rs".into() };
    assert_eq!(
        conversation.facts().contains(&&changed),
        form.has("edits"),
        "{:?}",
        conversation.facts()
    );
    assert_eq!(world.spent().await, price(form, 2));

    let (hoarder, name) = (world.hoarder(), form.name());
    let options = CompactOptions { cut: Cut::KeepTurns(1), leaf: None, budget: None };
    let summary = hoarder.compact(&name, options).await.unwrap().unwrap().summary;
    assert!(summary.contains("Please repair the quokka1 parser"), "{summary}");
    assert!(!world.traces("uokka1").is_empty());
    assert_eq!(world.traces(&SECRET[8..]), [""; 0].map(std::path::PathBuf::from));
    world.assert_sound().await;

    hoarder.purge(hoarder.preview_purge(&name).await.unwrap()).await.unwrap();
    assert!(snapshot(&world.home.join(form.folder)) == own_files, "the agent's files have changed");
    assert_eq!(archived(&world.save(form, &world.chat(&[1, 2, 3])).await), [""; 0]);
    assert_eq!(world.traces("uokka"), [""; 0].map(std::path::PathBuf::from));
    world.assert_sound().await;
}

async fn grows_as_one_session(world: &World, form: &Form) {
    world.save(form, &world.chat(&[1])).await;
    world.save(form, &world.chat(&[1, 2])).await;
    assert_eq!(world.spent().await, price(form, 2));
    world.lose_cache();
    assert_eq!(archived(&world.collect(form).await), [""; 0]);
    world.lose_cache();
    world.save(form, &world.chat(&[1, 2, 3])).await;

    let catalog = world.catalog(&form.name()).await;
    let changes: Vec<_> = catalog.revisions().iter().map(|it| it.change).collect();
    assert!(
        matches!(changes[..], [Change::Created, Change::Appended(_), Change::Appended(_)]),
        "{changes:?}"
    );
    assert_eq!(said(&world.read(form).await, Active), format!("{BOTH_TURNS} quokka3 walrus3"));
    assert_eq!(world.spent().await, price(form, 3));
    assert_only_session(world, form).await;
}

async fn is_imported_from_any_folder(world: &World, form: &Form) {
    let path = form.put(world, &world.chat(&[1, 2]));
    let (own, copy) = (world.home.join(form.folder), world.home.join("backup"));
    snapshot(&own).iter().for_each(|(name, bytes)| write(&copy.join(name), bytes));
    snapshot(&own).keys().for_each(|name| remove(&own.join(name)));

    assert_eq!(
        archived(&world.import_path(&copy.join(path.strip_prefix(&own).unwrap())).await),
        [form.name()]
    );
    assert_eq!(archived(&world.import_path(&copy).await), [""; 0]);
    assert_eq!(said(&world.read(form).await, Active), BOTH_TURNS);
    assert!(world.traces(&SECRET[8..]).is_empty());
    // Crush's project is the folder that its database is in.
    if form.source != "crush" {
        assert_only_session(world, form).await;
    }
}

async fn comes_back(world: &World, form: &Form) {
    world.save(form, &world.chat(&[1, 2])).await;
    let before = world.cat(&form.name(), None).await;
    remove(&world.home.join(form.folder));
    world.folder("widget");
    let restored = world.restore(&form.name()).await;
    assert!(restored.gaps.is_empty(), "{restored:?}");

    let elsewhere = World::new();
    assert_eq!(archived(&elsewhere.import_path(&restored.path).await), [form.name()]);
    assert_eq!(said(&elsewhere.read(form).await, Active), BOTH_TURNS);
    world.import().await;
    world.import_path(&restored.path).await;
    let after = world.cat(&form.name(), None).await;
    assert_eq!(String::from_utf8_lossy(&after), String::from_utf8_lossy(&before));
    assert_eq!(world.spent().await, price(form, 2));
    assert_only_session(world, form).await;
}

/// A chat with no project is in none that could opt out.
async fn respects_an_opt_out(world: &World, form: &Form) {
    file(world.project().join(".pi/session-hoarder.json"), r#"{"enabled":false}"#);
    let import = world.save(form, &world.chat(&[1])).await;
    assert_eq!(archived(&import).is_empty(), form.has("project"));
    assert_eq!(world.traces("uokka").is_empty(), form.has("project"));
}
