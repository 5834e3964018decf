//! Fake secrets are put together at run time, so that no scanner takes them for real.

use hoarder_domain::{
    compaction::{Branch, DEFAULT_BUDGET, summarise},
    conversation::{Block, Body, Entry, Link, ModelView, ToolCall},
};

fn filler(length: usize) -> String {
    "Q7ZX".chars().cycle().take(length).collect()
}

fn edge(which: &str) -> String {
    format!("-----{which} RSA PRIVATE {}-----", "KEY")
}

#[test]
fn a_token_is_masked_wherever_it_stands() {
    let shapes = [
        ("AKIA", 16),
        ("ASIA", 16),
        ("sk-", 48),
        ("sk-ant-api03-", 80),
        ("sk_live_", 24),
        ("whsec_", 32),
        ("ghp_", 36),
        ("github_pat_", 60),
        ("glpat-", 20),
        ("xoxb-", 40),
        ("AIza", 35),
        ("ya29.", 60),
        ("npm_", 36),
        ("hf_", 34),
        ("pypi-", 60),
        ("AGE-SECRET-KEY-1", 58),
        ("SG.Q7ZXQ7ZXQ7ZXQ7ZX.", 43),
        ("eyJQ7ZXQ7ZX.Q7ZXQ7ZX.", 43),
    ];
    let places = ["@", "use @ now", "(\"@\")", "é @ 鍵", "?key=@&a=b", r#"{"text":"one\n@\n"}"#];
    for (start, length) in shapes {
        for place in places {
            let text = place.replace('@', &format!("{start}{}", filler(length)));
            assert_eq!(ModelView::masked(&text), place.replace('@', "[secret]"), "{start}");
        }
    }
}

#[test]
fn a_value_is_masked_by_what_stands_before_it() {
    let places = [
        "postgres://app:§@db.example/main",
        "redis://:§@localhost:6379",
        "Authorization: Basic §",
        "curl -H 'X-Auth: Bearer §'",
        "aws_secret_access_key = §",
        "export DB_PASSWORD=§",
        "SERVICE_TOKEN=\"§\"",
        "SECRET_KEY = '§'",
        r#"{"apiKey": "§", "authToken": "§"}"#,
        "https://hooks.slack.com/services/§",
        "curl -u admin:§ https://example.com && make deploy",
        "curl -H 'Authorization: Basic §' --user 'me@example.com:§' example.com",
        "mysqldump -uroot -p§ shop",
        "sshpass -p '§' ssh host",
        "helm repo add --password=§",
    ];
    for place in places {
        let text = place.replace('§', &filler(40));
        assert_eq!(ModelView::masked(&text), place.replace('§', "[secret]"));
    }
}

#[test]
fn a_private_key_is_masked_however_it_is_laid_out() {
    let (begin, line, end) = (edge("BEGIN"), filler(64), edge("END"));
    let between =
        ["\n", "\r\n", "\\n", "\n+", "\n  12\t", "\n> ", "\n# ", "\\n\" +\n  \"", "\nid_rsa:"];
    let whole = between.map(|it| [&*begin, &line, &line, "Q7==", &end].join(it));
    let cut = [format!("{begin}\n{line}\n{line}"), format!("{line}\n{line}\nQ7==\n{end}")];
    for key in whole.iter().chain(&cut) {
        assert_eq!(ModelView::masked(&format!("({key})")), "([secret])", "{key}");
    }
}

#[test]
fn a_terminal_code_does_not_split_a_secret() {
    let text = format!("\x1b[31mghp_\x1b[0m{}\r\n", filler(36));
    assert_eq!(ModelView::masked(&text), "[secret]\n");
}

#[test]
fn ordinary_code_stays() {
    let texts = [
        "const apiKey = process.env.OPENAI_API_KEY;",
        "let password = read_password(&mut stdin)?;",
        "export GITHUB_TOKEN=$(gh auth token)",
        "API_KEY=${API_KEY} TOKEN=<your-token>",
        "headers: { Authorization: `Bearer ${token}` }",
        r#"{"password": "", "secret": "Enter the secret"}"#,
        "interface Login { password: string; accessToken: string }",
        "http://localhost:3000/users/@me and git@example.com:acme/widget.git",
        "curl -u admin:$PASSWORD example.com && docker run -u node:node app",
        "mysql -uroot -p shop --port=3306 && find . -print",
        "ssh://git@example.com:22/acme/widget",
        "task-runner-with-a-rather-long-name and disk-usage-by-folder-and-owner",
        "commit 66ba6305c1f04d7e9a3b2c1d0e9f8a7b6c5d4e3f",
        "-----BEGIN PUBLIC KEY-----\nQ7ZXQ7ZXQ7ZXQ7ZXQ7ZX\n-----END PUBLIC KEY-----",
        "\tMAX_TOKENS=4096 é 鍵",
    ];
    for text in texts {
        assert_eq!(ModelView::masked(text), text);
    }
}

#[test]
fn a_key_that_was_cut_off_does_not_hide_the_token_after_it() {
    let text = format!("{}\n{}\n\nghp_{} (new)", edge("BEGIN"), filler(64), filler(36));
    assert_eq!(ModelView::masked(&text), "[secret] (new)");
}

/// A model that garbles a call can put its arguments into the tool's name.
#[test]
fn a_summary_masks_a_tools_name() {
    let (id, name) = (Some("call".to_owned()), format!("deploy ghp_{}", filler(36)));
    let call = Block::ToolCall(ToolCall { id: id.clone(), name, arguments: "".into() });
    let entry = |body| Entry {
        id: "e".into(),
        id_is_made: false,
        origin: None,
        parent: Link::Previous,
        kind: "message".into(),
        at: None,
        usage: None,
        body,
    };
    let (content, is_error) = (Vec::new(), Some(true));
    let entries = [
        entry(Body::Note { source: None, content: vec![call], shown: true }),
        entry(Body::ToolResult { call_id: id, tool: None, content, is_error, sidecar: None }),
    ];
    let view = ModelView::default();
    let seen: Vec<_> = entries.iter().filter_map(|entry| view.see(entry, |_| None)).collect();
    let summary = summarise(Branch { entries: &seen, dropped: 2, cwd: None }, DEFAULT_BUDGET);
    assert!(summary.contains("`deploy [secret]` failed"), "{summary}");
}
