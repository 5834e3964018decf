//! Every adapter keeps the promises of its port.

use std::{path::Path, sync::Arc};

use hoarder_adapters::{
    filesystem::{Disk, FsCatalogs, FsObjects},
    in_memory::{MemoryCatalogs, MemoryObjects},
    sources::{self, Places, claude::Claude, codex::Codex, pi::Pi},
};
use hoarder_application::sources::Source;
use hoarder_failpoints::Failpoints;
use hoarder_test_contracts::{
    erasing_contract, object_store_contract, source::Sample, source_contract, unit_of_work_contract,
};

fn disk(folder: &Path) -> Arc<Disk> {
    Disk::new(folder.join("archive"), Failpoints::default())
}

object_store_contract!(filesystem_objects, |folder| FsObjects(disk(folder)));
object_store_contract!(memory_objects, |_| MemoryObjects::default());

unit_of_work_contract!(filesystem_work, |it| (FsCatalogs::new(disk(it)), FsObjects(disk(it))));
unit_of_work_contract!(memory_work, |_| (MemoryCatalogs::default(), MemoryObjects::default()));

erasing_contract!(filesystem_erasing, |it| (FsCatalogs::new(disk(it)), FsObjects(disk(it))));
erasing_contract!(memory_erasing, |_| (MemoryCatalogs::default(), MemoryObjects::default()));

source_contract!(pi, |folder| {
    let (agent_dir, current_dir) = (folder.join("agent"), folder.to_owned());
    let text = r#"{"type":"session","version":3,"id":"s1","timestamp":"2026-01-02T03:04:05.000Z","cwd":"/work/widget"}
{"type":"message","id":"a","parentId":null,"timestamp":"2026-01-02T03:04:06.000Z","message":{"role":"user","content":"Fix the lock"}}
{"type":"message","id":"b","parentId":"a","timestamp":"2026-01-02T03:04:07.000Z","message":{"role":"assistant","content":[{"type":"text","text":"Done"}]}}
"#;
    let sample = Sample { text, id: "s1", cwd: Some("/work/widget"), prompt: "Fix the lock" };
    (Arc::new(Pi { agent_dir, home: None, session_dir: None, current_dir }), sample)
});

source_contract!(claude, |folder| {
    let (text, id) = (include_str!("agents/claude.jsonl"), "11111111-1111-4111-8111-111111111111");
    let sample = Sample { text, id, cwd: Some("/work/my_app"), prompt: "Fix the lock" };
    (Arc::new(Claude::new(folder.join("claude"), true)), sample)
});

source_contract!(codex, |folder| {
    let (text, id) = (include_str!("agents/codex.jsonl"), "22222222-2222-4222-8222-222222222222");
    let sample = Sample { text, id, cwd: Some("/work/my_app"), prompt: "Fix the lock" };
    (Arc::new(Codex { dir: folder.join("codex") }), sample)
});

/// A source that finds its own folders, with its sample in `agents/`. Each has the id `s1`.
fn located(home: &Path, name: &str, cwd: Option<&'static str>) -> (Arc<dyn Source>, Sample) {
    let (temp_dir, restored) = (&home.join("tmp"), &home.join("restored"));
    let all = sources::located(&Places {
        home,
        current_dir: home,
        temp_dir,
        restored,
        variable: &|_| None,
    });
    let source =
        all.into_iter().find(|source| source.name().as_str() == name).expect("it is registered");
    let file = format!("{}/tests/agents/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(file).expect("it has a sample").leak();
    (source, Sample { text, id: "s1", cwd, prompt: "Fix the lock" })
}

source_contract!(gemini, |home| located(home, "gemini", None));
source_contract!(opencode, |home| located(home, "opencode", Some("/work/my_app")));
source_contract!(goose, |home| located(home, "goose", Some("/work/my_app")));
source_contract!(crush, |home| located(home, "crush", Some("/work/my_app")));
source_contract!(copilot, |home| located(home, "copilot", Some("/work/my_app")));
source_contract!(cursor, |home| located(home, "cursor", Some("/work/my_app")));
source_contract!(cline, |home| located(home, "cline", Some("/work/my_app")));
source_contract!(qwen, |home| located(home, "qwen", Some("/work/my_app")));
source_contract!(omp, |home| located(home, "omp", Some("/work/my_app")));
source_contract!(chatgpt, |home| located(home, "chatgpt", None));
source_contract!(claude_ai, |home| located(home, "claude-ai", None));
source_contract!(gemini_apps, |home| located(home, "gemini-apps", None));
source_contract!(notebooklm, |home| located(home, "notebooklm", None));
