//! Where agents' folders are.

use std::{ffi::OsString, fs};

use session_hoarder::{Environment, Hoarder, ImportOptions};

use crate::{
    chat::{CHILD, Chat, ID},
    forms::*,
    helpers::{remove, text},
    looking::archived,
    support::World,
};

#[tokio::test]
async fn each_agents_variables_move_its_folders() {
    // What is at the first path is moved to the second, and the variable names `moved`.
    for (form, variable, from, to) in [
        (GEMINI, "GEMINI_CLI_HOME", ".gemini", "moved/.gemini"),
        (OPENCODE_1, "XDG_DATA_HOME", ".local/share", "moved"),
        (OPENCODE_1, "OPENCODE_DB", ".local/share/opencode/opencode.db", "moved"),
        (GOOSE, "XDG_DATA_HOME", ".local/share", "moved"),
        (GOOSE, "GOOSE_PATH_ROOT", ".local/share/goose", "moved/data"),
        (CRUSH, "XDG_DATA_HOME", ".local/share", "moved"),
        (CRUSH, "CRUSH_GLOBAL_DATA", ".local/share/crush", "moved"),
        (COPILOT, "COPILOT_HOME", ".copilot", "moved"),
        #[cfg(not(target_os = "macos"))]
        (CURSOR_EDITOR, "XDG_CONFIG_HOME", ".config", "moved"),
        (CURSOR_STORE, "CURSOR_CONFIG_DIR", ".cursor", "moved"),
        (CLINE, "CLINE_DIR", ".cline", "moved"),
        (CLINE, "CLINE_DATA_DIR", ".cline/data", "moved"),
        (CLINE, "CLINE_SESSION_DATA_DIR", ".cline/data/sessions", "moved"),
        (QWEN, "QWEN_HOME", ".qwen", "moved"),
        (QWEN, "QWEN_RUNTIME_DIR", ".qwen", "moved"),
        (OMP, "XDG_DATA_HOME", ".omp/agent", "moved/omp"),
        (OMP, "OMP_PROFILE", ".omp/agent", ".omp/profiles/work/agent"),
    ] {
        let world = World::new();
        form.put(&world, &world.chat(&[1]));
        fs::create_dir_all(world.home.join(to).parent().unwrap()).unwrap();
        fs::rename(world.home.join(from), world.home.join(to)).unwrap();
        let lookup = |name: &str| match name {
            "HOME" => Some(world.home.clone().into()),
            "OMP_PROFILE" if name == variable => Some(OsString::from("work")),
            _ => (name == variable).then(|| world.home.join("moved").into()),
        };
        let hoarder =
            Hoarder::builder(Environment::from_variables(lookup).unwrap()).open().unwrap();
        let import = hoarder.import(ImportOptions::default()).await.unwrap();
        assert_eq!(archived(&import), [form.name()], "{variable}");
    }
}

#[tokio::test]
async fn two_gemini_projects_with_one_name_are_restored_to_different_folders() {
    let world = World::new();
    let other = world.folder("other/widget");
    world.save(&GEMINI, &world.chat(&[1])).await;
    let path = (GEMINI.write)(
        &world.home.join("backup"),
        &Chat { cwd: other.clone(), ..world.chat(&[2]) },
    );
    world.import_path(&file(path.clone(), &text(&path).replace(ID, CHILD))).await;
    remove(&world.home.join(".gemini"));
    for (id, cwd, name) in [(ID, world.project(), "widget"), (CHILD, other, "widget-1")] {
        let folder = world.home.join(".gemini/tmp").join(name);
        assert_eq!(world.restore(id).await.path.parent().unwrap(), folder.join("chats"));
        assert_eq!(text(&folder.join(".project_root")), cwd.to_str().unwrap());
    }
}

#[tokio::test]
async fn a_cursor_chat_in_a_database_and_a_transcript_is_read_from_the_database() {
    for form in [CURSOR_EDITOR, CURSOR_STORE] {
        let world = World::new();
        CURSOR_TRANSCRIPT.put(&world, &world.chat(&[1]));
        assert_eq!(archived(&world.save(&form, &world.chat(&[1])).await), [form.name()]);
        assert_eq!([world.hits("quokka1").await.len(), world.hits("lemur1").await.len()], [1, 1]);
    }
}
