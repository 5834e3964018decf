//! A source whose sessions are rows of a database goes through the same archive as files do.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_adapters::sources::pi::Pi;
use hoarder_application::sources::{
    Container, Format, Habits, Header, Layout, LineReader, Recognition, Resumer, SessionFolder,
    Source, Stamp, WorksIn,
};
use rusqlite::{Connection, OpenFlags};
use session_hoarder::{
    Change, Error, FileName, Hoarder, ImportOptions, Outcome, Provider, RestoreOptions, Search,
    Time,
};

use crate::support::{World, header, prompt, read};

const TOKEN: &str = "login-token-of-the-agent";

/// An agent that keeps Pi's lines in the table `lines` of `rows.db`.
struct Rows {
    folder: PathBuf,
    pi: Pi,
}

fn open(path: &Path) -> io::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(io::Error::other)
}

impl Source for Rows {
    fn name(&self) -> Provider {
        "rows".to_owned().try_into().unwrap()
    }

    fn title(&self) -> &'static str {
        "Rows"
    }

    fn is_installed(&self) -> bool {
        true
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![SessionFolder { path: self.folder.join("rows.db"), nested: false, live: true }]
    }

    fn container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn format(&self) -> &dyn Format {
        self
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }
}

impl Container for Rows {
    fn is_container(&self, path: &Path) -> bool {
        path.ends_with("rows.db")
    }

    fn list(&self, path: &Path) -> io::Result<BTreeMap<String, Stamp>> {
        let sql = "SELECT session, sum(rowid + length(line)) FROM lines GROUP BY session";
        let version = |row: &rusqlite::Row<'_>| {
            Ok((row.get(0)?, Stamp::of_version(Time::from_millis(1), row.get(1)?)))
        };
        open(path)?
            .prepare(sql)
            .and_then(|mut query| query.query_map([], version)?.collect())
            .map_err(io::Error::other)
    }

    fn read(&self, path: &Path, name: &str, archived: &[u8]) -> io::Result<Vec<u8>> {
        let known: HashSet<_> = archived.split_inclusive(|byte| *byte == b'\n').collect();
        let database = open(path)?;
        let mut query = database.prepare("SELECT line FROM lines WHERE session = ?").unwrap();
        let lines = query.query_map([name], |row| row.get::<_, String>(0)).unwrap().flatten();
        let new: String = lines.filter(|line| !known.contains(line.as_bytes())).collect();
        Ok([archived, new.as_bytes()].concat())
    }
}

impl Format for Rows {
    fn recognise(&self, file: &mut dyn io::BufRead) -> io::Result<Recognition> {
        self.pi.format().recognise(file)
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        self.pi.format().reader(state)
    }
}

impl Layout for Rows {
    fn file_name(&self, path: &Path) -> FileName {
        FileName::from_parts([path.with_extension("jsonl").file_name().unwrap().to_str().unwrap()])
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        self.file_name(Path::new(&header.id))
    }

    fn project_folder(&self, _: Option<&str>) -> FileName {
        FileName::from_parts(["rows"])
    }

    fn place_for(&self, _: Option<&str>, file: &FileName) -> PathBuf {
        self.folder.join("restored").join(file.as_str())
    }
}

impl Resumer for Rows {
    fn resume_command(&self, id: &str, _: &Path) -> Option<Vec<String>> {
        Some(vec!["rows".into(), id.into()])
    }

    fn before_resume(&self, _: &str, file: &Path) -> Option<Vec<String>> {
        file.is_file().then(|| vec!["rows".into(), "import".into(), file.display().to_string()])
    }

    fn habits(&self) -> Habits {
        Habits {
            opens_any_file: false,
            deletes_old_files: false,
            moves_sessions: false,
            works_in: WorksIn::StartFolder,
        }
    }
}

struct Setup {
    world: World,
    database: Connection,
    hoarder: Hoarder,
}

impl Setup {
    /// With the sessions `a` and `b` archived.
    async fn new() -> Self {
        let world = World::new();
        let folder = world.home.clone();
        let database = Connection::open(folder.join("rows.db")).unwrap();
        let tables =
            format!("CREATE TABLE lines (session, line); CREATE TABLE login AS SELECT '{TOKEN}'");
        database.execute_batch(&tables).unwrap();
        let pi = Pi {
            agent_dir: world.agent(),
            home: None,
            session_dir: None,
            current_dir: world.project(),
        };
        let hoarder =
            world.builder().source_for_tests(Arc::new(Rows { folder, pi })).open().unwrap();
        let setup = Self { world, database, hoarder };
        for (id, words) in [("a", "apples"), ("b", "bananas")] {
            setup.insert(id, &header(id, &setup.world.project()));
            setup.insert(id, &prompt(words));
        }
        assert_eq!(setup.import().await, ["a", "b"]);
        setup
    }

    fn insert(&self, session: &str, line: &str) {
        self.database.execute("INSERT INTO lines VALUES (?, ?)", [session, line]).unwrap();
    }

    /// The sessions that got a new revision.
    async fn import(&self) -> Vec<String> {
        let import = self.hoarder.import(ImportOptions::default()).await.unwrap();
        assert!(import.failures.is_empty(), "{:?}", import.failures);
        let archived =
            import.checkpoints.into_iter().filter_map(|checkpoint| match checkpoint.outcome {
                Outcome::Archived(saved) => Some(saved.session.id),
                Outcome::Unchanged(_) => None,
                Outcome::Skipped(why) => panic!("{why}"),
            });
        archived.collect()
    }

    async fn text(&self, session: &str) -> String {
        String::from_utf8(self.hoarder.cat(session, None, Vec::new()).await.unwrap().0).unwrap()
    }
}

#[tokio::test]
async fn each_session_is_archived_and_searched_without_the_rest_of_the_database() {
    let setup = Setup::new().await;

    assert_eq!(setup.text("rows:a").await, header("a", &setup.world.project()) + &prompt("apples"));
    let hits = setup.hoarder.search(Search::for_text("bananas")).await.unwrap().hits;
    assert_eq!(hits[0].session.session.to_string(), "rows:b");
    let verification = setup.hoarder.verify().await.unwrap();
    assert!(verification.is_sound());
    assert_eq!(
        verification.bytes as usize,
        setup.text("a").await.len() + setup.text("b").await.len()
    );
    assert!(setup.hoarder.status().await.unwrap().pending.is_empty());
}

#[tokio::test]
async fn an_edited_row_is_appended_to_its_own_session_even_without_the_cache() {
    let setup = Setup::new().await;
    let before = setup.text("a").await;
    assert!(setup.import().await.is_empty());

    setup
        .database
        .execute("UPDATE lines SET line = ? WHERE rowid = 2", [prompt("apricots")])
        .unwrap();
    fs::remove_dir_all(setup.world.archive().join("cache")).unwrap();

    assert_eq!(setup.import().await, ["a"]);
    assert_eq!(setup.text("a").await, before + &prompt("apricots"));
    let catalog = setup.hoarder.catalog("a").await.unwrap();
    assert!(matches!(catalog.head().change, Change::Appended(_)));
}

#[tokio::test]
async fn a_deleted_session_comes_back_as_a_file_for_its_program_to_import() {
    let setup = Setup::new().await;
    setup.database.execute("DELETE FROM lines WHERE session = 'a'", []).unwrap();
    let database = read(&setup.world.home.join("rows.db"));
    let lost = setup.hoarder.lost_sessions().await.unwrap();
    assert_eq!(lost.iter().map(|it| &it.session.id).collect::<Vec<_>>(), ["a"]);

    let plan = setup.hoarder.plan_resume("a", None).await.unwrap();
    let resume = setup.hoarder.resume(plan).await.unwrap();

    let file = setup.world.home.join("restored/a.jsonl");
    assert_eq!(
        resume.commands,
        [vec!["rows", "import", file.to_str().unwrap()], vec!["rows", "a"]]
    );
    assert_eq!(read(&file), setup.text("a").await.as_bytes());
    assert_eq!(read(&setup.world.home.join("rows.db")), database);
}

#[tokio::test]
async fn a_session_in_the_database_is_resumed_there_and_never_changed() {
    let setup = Setup::new().await;
    let database = read(&setup.world.home.join("rows.db"));

    let plan = setup.hoarder.plan_resume("b", None).await.unwrap();
    assert_eq!(setup.hoarder.resume(plan).await.unwrap().commands, [["rows", "b"]]);
    let restored = setup.hoarder.restore("b", None, RestoreOptions::default()).await.unwrap();
    assert_eq!(restored.path, setup.world.home.join("restored/b.jsonl"));
    assert!(matches!(setup.hoarder.delete("b", None).await, Err(Error::Refused(_))));
    assert_eq!(read(&setup.world.home.join("rows.db")), database);
}
