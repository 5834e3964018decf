//! The files in which agents keep output that is too long for the session.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{
    chat::{Chat, ID, SECRET},
    forms::*,
    helpers::{remove, text},
    support::World,
};

const WHOLE: &str = "the whole output, with a narwhal";

/// Each form, where in the home folder it keeps such a file, and how it names the file at `{}`.
fn cases() -> [(Form, String, &'static str); 6] {
    let omp = format!(".omp/agent/sessions/-widget/2026-03-01T10-00-00-000Z_{ID}/3.bash.log");
    [
        (OPENCODE_1, ".local/share/opencode/tool-output/tool_1".into(), "Full output saved to: {}"),
        (
            OPENCODE_2,
            ".local/share/opencode/shell/global/sh_1.out".into(),
            "[cut; full output saved to {}]",
        ),
        (
            GEMINI,
            ".gemini/tmp/widget/tool-outputs/session-1/run.txt".into(),
            "For full output see: {}",
        ),
        (QWEN, ".qwen/tmp/abcd/run.output".into(), "The full output has been saved to: {}"),
        (COPILOT, "temp/1-copilot-tool-output-a.txt".into(), "Too large (30 KB). Saved to: {}"),
        (OMP, omp, "Read artifact://3 for the rest"),
    ]
}

fn naming(world: &World, notice: &str, paths: &[PathBuf]) -> Chat {
    let mut chat = world.chat(&Vec::from_iter(1..=paths.len() as i64));
    for (turn, path) in chat.turns.iter_mut().zip(paths) {
        turn.output = notice.replace("{}", path.to_str().unwrap());
    }
    chat
}

#[tokio::test]
async fn long_output_is_archived_searched_and_restored() {
    for (form, place, notice) in cases() {
        let world = World::new();
        let path = [file(world.home.join(place), WHOLE)];
        world.save(&form, &naming(&world, notice, &path)).await;
        remove(&path[0]);
        remove(&world.home.join(form.folder));
        assert_eq!(world.hits("narwhal").await.len(), 1, "{}", form.source);
        let restored = world.restore(&form.name()).await.sidecars;
        assert_eq!(text(&restored[0]), WHOLE);
        // What was in the temp folder is restored beside the session.
        assert_eq!(restored == path, form.source != "copilot");
    }
}

#[tokio::test]
async fn omps_images_are_archived_and_restored() {
    let (world, hash) = (World::new(), "ab".repeat(32));
    let blob = file(world.home.join(".omp/agent/blobs").join(&hash), "pixels");
    let content = json!([{ "type": "image", "mimeType": "image/png", "data": format!("blob:sha256:{hash}") }]);
    let image =
        json!({ "type": "message", "id": "x", "message": { "role": "user", "content": content } });
    world.save(&OMP, &world.chat(&[1]).with([image])).await;
    remove(&world.home.join(".omp"));
    world.restore(&OMP.name()).await;
    assert_eq!(text(&blob), "pixels");
}

#[tokio::test]
async fn a_path_in_a_sessions_text_brings_in_no_other_file() {
    let others = [
        (
            GOOSE,
            "temp/goose_mcp_responses/mcp_response_1.txt".into(),
            "Tools to examine or search in: {}",
        ),
        (
            CRUSH,
            "widget/.crush/shell-output/output-1.log".into(),
            "... [9 lines truncated, full output: {}] ...",
        ),
    ];
    for (form, place, notice) in cases().into_iter().chain(others) {
        let world = World::new();
        let (link, private) = (world.home.join(place), file(world.home.join(".ssh/key"), SECRET));
        let folder = link.parent().unwrap();
        let upwards = folder.strip_prefix(&world.home).unwrap().iter().map(|_| Path::new(".."));
        let beside = file(folder.with_file_name("private").join("key"), SECRET);
        std::fs::create_dir_all(folder).unwrap();
        std::os::unix::fs::symlink(&private, &link).unwrap();
        let roundabout = folder.join(upwards.collect::<PathBuf>()).join(".ssh/key");
        world.save(&form, &naming(&world, notice, &[private, roundabout, beside, link])).await;
        assert!(world.traces(&SECRET[8..]).is_empty(), "{}", form.source);
    }
}
