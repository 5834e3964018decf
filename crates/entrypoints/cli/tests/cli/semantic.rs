//! `hoarder index semantic`.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    fixtures::{ARCHIVE, column},
    toy_model,
    world::{HOARDER, Ran, World},
};

const LOGIN: &str = "The signin page rejects every user";

/// Serves the files of `folder/OWNER/NAME` as Hugging Face does. Gives its address, and the requests.
fn hub(folder: PathBuf) -> (String, Receiver<String>) {
    let (listener, (log, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let parts: Vec<_> = head[0].split([' ', '/']).collect();
            drop(log.send(head[0].clone()));
            let file = fs::read(folder.join(parts[2]).join(parts[3]).join(parts[6]));
            let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
            drop(stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body)));
        }
    });
    (address, requests)
}

impl World {
    fn with_hub(&self, address: &str, args: &[&str]) -> Ran {
        self.run(self.command(HOARDER, args).env("HF_ENDPOINT", address))
    }

    pub fn enable_toy_model(&self) {
        toy_model::embedder(&self.path("model"));
        self.json(&["index", "semantic", "enable", "model"]);
    }

    #[track_caller]
    pub fn until_embedded(&self, entries: usize) {
        let is_done = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(50));
            let status = self.json(&["index", "semantic", "status"]);
            status["entries"] == entries && status["waiting"] == 0
        });
        assert!(is_done);
    }
}

#[test]
fn it_is_enabled_from_a_folder_used_and_disabled() {
    let world = World::new();
    world.archive("one", &[LOGIN]);
    toy_model::embedder(&world.path("model"));
    toy_model::reranker(&world.path("reranker"));
    let (address, requests) = hub(world.path("hub"));
    let semantic =
        |args: &[&str]| world.with_hub(&address, &[&["index", "semantic"], args].concat());
    assert_snapshot!(semantic(&["status"]), @r"
    Semantic search is off. To turn it on, run `hoarder index semantic enable`
    [exit status: 0]
    ");
    world.with_hub(&address, &["search", "authentication"]).exits(1);
    assert_snapshot!(semantic(&["enable", "model", "--reranker", "reranker", "--wait"]), @r"
    Semantic search is on
    Model      $WORLD/model
    Re-ranker  $WORLD/reranker
    Embedded   1 of 1 messages (100%)
    [exit status: 0]
    ");
    assert!(requests.try_recv().is_err());

    fs::remove_dir_all(world.path("model")).unwrap();
    let found = world.hoarder(&["search", "authentication"]).exits(0).to_string();
    assert!(found.contains(&format!("user  (similar meaning)\n    {LOGIN}")), "{found}");
    world.hoarder(&["search", "authentication", "--no-semantic"]).exits(1);

    world.archive("two", &["Why is the report so sluggish today"]);
    world.until_embedded(2);
    assert_eq!(column(&world.json(&["search", "latency"]), "match"), json!(["meaning"]));

    assert_eq!(world.json(&["index", "semantic", "disable"])["enabled"], false);
    world.hoarder(&["search", "authentication"]).exits(1);
}

#[test]
fn a_search_says_what_is_not_embedded_and_has_it_embedded_in_the_background() {
    let world = World::new();
    world.enable_toy_model();
    let texts: Vec<_> = (0..50).map(|number| format!("{LOGIN} number {number}")).collect();
    world.archive("one", &texts.iter().map(String::as_str).collect::<Vec<_>>());
    world.until_embedded(50);
    for name in ["index.db", "index.db-wal", "index.db-shm"] {
        drop(fs::remove_file(world.path(ARCHIVE).join(name)));
    }
    assert_snapshot!(world.hoarder(&["search", "authentication"]), @r"
    [stderr]
    note: semantic search covers 0% of the conversations so far; the rest was searched by its words
    note: nothing matches
    [exit status: 1]
    ");
    world.until_embedded(50);
    world.hoarder(&["search", "authentication"]).exits(0);
}

#[test]
fn a_download_that_is_missing_or_has_another_digest_installs_nothing() {
    let world = World::new();
    let (address, _requests) = hub(world.path("hub"));
    let with_login = address.replace("//", "//me:hunter2@");
    let enable =
        || world.with_hub(&with_login, &["index", "semantic", "enable"]).exits(2).to_string();
    assert!(enable().contains("404"), "{}", enable());
    let config = "hub/sentence-transformers/all-MiniLM-L6-v2/config.json";
    world.write(config, "{}");
    assert!(enable().contains("it ended after 2 of 612 bytes"), "{}", enable());
    world.write(config, " ".repeat(612));
    assert_snapshot!(enable().replace(&address, "$HUB"), @r"
    [stderr]
    error: $HUB/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/config.json could not be downloaded: it does not have the expected SHA-256
    hint: Try again, set HF_ENDPOINT to a mirror, or name a folder that has the model. Nothing was changed
    [exit status: 2]
    ");
    assert!(!world.path(ARCHIVE).exists());
}

#[test]
fn the_real_models_are_downloaded_once_and_find_a_paraphrase() {
    let Some(models) = env::var_os("HOARDER_MODELS") else {
        return eprintln!("Not run: HOARDER_MODELS names no folder.");
    };
    let world = World::new();
    world.archive("auth", &["Users get kicked out after their token expires"]);
    world.archive("css", &["Make the sidebar narrower on small screens"]);
    let (address, requests) = hub(models.into());
    for expected in [8, 0] {
        world.with_hub(&address, &["index", "semantic", "enable", "--wait"]).exits(0);
        assert_eq!(requests.try_iter().count(), expected);
    }
    let found = world.json(&["search", "people logged off when session times out"]);
    assert_eq!(column(&found, "sessionId"), json!(["auth"]));
}
