//! What `hoarder blame` takes for the files that a project's sessions edited most.

use std::{collections::BTreeMap, fs, path::Path, time::Duration};

use serde_json::Value;

use crate::{
    measure::{Report, Scratch, cost, median, millis, time_search},
    search::command_in,
};

const FILES: usize = 11;

/// `agent` is what the benchmark of search has left.
pub fn measure(agent: &Path, report: &mut Report) {
    let (scratch, project) = (Scratch::new(), &*busiest_project(agent));
    fs::create_dir_all(project).unwrap();
    let hoarder = |args: &[&str]| {
        let mut command = command_in(agent, &scratch, args);
        command.current_dir(project);
        command
    };
    let json = |args: &[&str]| -> Value {
        serde_json::from_slice(&hoarder(args).arg("--json").output().unwrap().stdout).unwrap()
    };
    let mut edits = BTreeMap::<String, Vec<String>>::new();
    for session in list(&json(&["sessions", "--project", project])) {
        let shown = json(&["show", session["id"].as_str().unwrap()]);
        for block in list(&shown["entries"]).flat_map(|entry| list(&entry["body"]["content"])) {
            let text = |key: &str| block["arguments"][key].as_str();
            let path = text("path").filter(|path| !path.starts_with(['/', '~', '.']));
            if let Some((path, new)) = path.zip(text("newText")) {
                edits.entry(path.into()).or_default().push(new.into());
            }
        }
    }
    let mut files: Vec<_> = edits.into_iter().collect();
    files.sort_by_key(|(_, edits)| std::cmp::Reverse(edits.len()));
    files.truncate(FILES);

    let git = |args: &[&str]| {
        let author = ["-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.com"];
        cost(scratch.program("git").args(author).args(args));
    };
    git(&["init", "--quiet"]);
    let mut targets = [(); 3].map(|()| Vec::new());
    for (at, (name, edits)) in files.iter().enumerate() {
        let (path, text) = (Path::new(project).join(name), edits[..edits.len().min(20)].join("\n"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &text).unwrap();
        git(&["add", "--", name]);
        git(&["commit", "--quiet", "--allow-empty", "--message", name]);
        targets[0].push(format!("{name}:{}", text.lines().count().div_ceil(2)));
        targets[1].push(name.clone());
        targets[2].push(format!("HEAD~{at}"));
    }
    assert_eq!(json(&["blame", &files[0].0])[0]["kind"], "wrote");

    report.heading(&format!("Blame of files that were edited up to {} times", files[0].1.len()));
    for (name, targets) in ["a line", "a file", "a commit"].iter().zip(targets) {
        let time = |it: &String| median((0..5).map(|_| time_search(&mut hoarder(&["blame", it]))));
        let times: Vec<_> = targets.iter().map(time).collect();
        let (slowest, usual) = (*times.iter().max().unwrap(), median(times));
        report.target(name, &millis(usual), "under 100 ms", usual < Duration::from_millis(100));
        report.figure(&format!("{name}: the slowest"), &millis(slowest));
    }
}

/// The corpus moves sessions to new folders, so only their relative paths still lead anywhere.
fn busiest_project(agent: &Path) -> String {
    let sql = "SELECT cwd FROM facts JOIN sessions USING (session_id)
        WHERE kind = 'changed' AND value NOT GLOB '[/~]*' GROUP BY cwd ORDER BY count(*) DESC, cwd";
    let index = rusqlite::Connection::open(agent.join("session-hoarder/index.db")).unwrap();
    index.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
