//! What the MCP server takes to start and to answer, as its client sees it.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    measure::{Report, Scratch, cost, median, millis},
    search::{MIX, command_in},
};

/// One of the 40 projects of `scripts/make-corpus`.
const PROJECT: &str = "/tmp/corpus/project1";
const RUNS: usize = 11;

/// `agent` is what the benchmark of search has left.
pub fn measure(agent: &Path, report: &mut Report) {
    let scratch = Scratch::new();
    fs::create_dir_all(PROJECT).unwrap();
    let running = scratch.path(".claude/projects/project/running.jsonl");
    let mut running = fs::File::create(running).unwrap();
    report.heading("The MCP server");
    let time_start = |_| {
        let started = Instant::now();
        let _client = Client::start(agent, &scratch);
        started.elapsed()
    };
    target("until it has listed its tools", median((0..RUNS).map(time_start)), 50, report);

    let mut client = Client::start(agent, &scratch);
    let queries = || MIX.iter().flat_map(|(_, queries)| queries).cycle().take(RUNS * 24);
    for (name, all) in [("a search of one project", false), ("a search of all projects", true)] {
        let search =
            |query| client.time("search_history", &json!({ "query": query, "allProjects": all }));
        target(name, median(queries().map(search)), 20, report);
    }
    let after_a_turn = |(turn, query): (usize, _)| {
        let (message, id) =
            (json!({ "role": "user", "content": query }), format!("{}", std::process::id()));
        let line = json!({ "type": "user", "sessionId": id, "uuid": format!("u{turn}"), "cwd": PROJECT, "message": message });
        running.write_all(format!("{line}\n").as_bytes()).unwrap();
        // The time that a model takes to ask.
        std::thread::sleep(Duration::from_millis(100));
        client.time("search_history", &json!({ "query": query }))
    };
    let time = median(queries().take(24).enumerate().map(after_a_turn));
    target("a search that first archives a new turn", time, 20, report);

    let listed = command_in(agent, &scratch, &["sessions", "--json"]).output().unwrap().stdout;
    let sessions: Vec<Value> = serde_json::from_slice(&listed).unwrap();
    let ids =
        || sessions.iter().step_by(sessions.len() / RUNS).map(|it| it["id"].as_str().unwrap());
    let read = |id| client.time("read_session", &json!({ "session": id }));
    report.figure("read_session", &millis(median(ids().map(read))));
    let handoff =
        |id| cost(command_in(agent, &scratch, &["handoff", id]).stdout(Stdio::null())).wall;
    report.figure("hoarder handoff, as a whole process", &millis(median(ids().map(handoff))));
}

fn target(name: &str, time: Duration, limit: u64, report: &mut Report) {
    let met = time <= Duration::from_millis(limit);
    report.target(name, &millis(time), &format!("at most {limit} ms"), met);
}

struct Client(Child, Lines<BufReader<ChildStdout>>);

impl Client {
    fn start(agent: &Path, scratch: &Scratch) -> Self {
        let mut command = command_in(agent, scratch, &["mcp"]);
        command.current_dir(PROJECT).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self(server, output);
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
        client.request("initialize", &hello);
        client.request("tools/list", &json!({}));
        client
    }

    fn request(&mut self, method: &str, params: &Value) {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.0.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
        let response: Value = serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap();
        assert!(
            response["result"].is_object() && response["result"]["isError"] != true,
            "{response}"
        );
    }

    fn time(&mut self, tool: &str, arguments: &Value) -> Duration {
        let started = Instant::now();
        self.request("tools/call", &json!({ "name": tool, "arguments": arguments }));
        started.elapsed()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}
