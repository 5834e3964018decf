//! Thirty sessions and a person work on one repository, with rebases, squashes and renames.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{
    repository::{Repository, number},
    work::{AGENTS, Work},
};

const WORDS: [&str; 16] = [
    "order", "price", "stock", "retry", "limit", "cache", "token", "queue", "owner", "batch",
    "total", "draft", "route", "label", "quota", "shard",
];

/// A file's lines, each with the session that wrote it.
type Lines = Vec<(String, Option<usize>)>;

struct Script {
    rng: Rng,
    files: BTreeMap<String, Lines>,
}

fn text(lines: &[(String, Option<usize>)]) -> String {
    Vec::from_iter(lines.iter().map(|(line, _)| format!("{line}\n"))).concat()
}

impl Script {
    fn name(&mut self) -> String {
        [(); 3].map(|()| WORDS[self.rng.usize(..WORDS.len())]).join("_")
    }

    fn statement(&mut self, author: Option<usize>) -> (String, Option<usize>) {
        (format!("  const result = {}(input, {});", self.name(), self.rng.u8(..)), author)
    }

    /// Most of its lines are the same in every function, whoever writes it.
    fn function(&mut self, author: Option<usize>) -> Lines {
        let head = format!("export function {}(input) {{", self.name());
        let lines = [
            &*head,
            "  if (!input) return null;",
            &self.statement(None).0,
            "  return result;",
            "}",
            "",
        ];
        lines.map(|line| (line.into(), author)).into()
    }

    fn pick(&mut self, but: &str) -> String {
        let names: Vec<_> = self.files.keys().filter(|name| *name != but).cloned().collect();
        self.rng.choice(names).unwrap()
    }

    /// Adds a function or changes a line. It gives the lines that went and those that came.
    fn change(&mut self, name: &str, author: Option<usize>) -> [String; 2] {
        let start = self.rng.usize(..self.files[name].len() / 6) * 6;
        let (at, new) = match self.rng.usize(..3) {
            0 => (start + 2, vec![self.statement(author)]),
            _ => (start, [self.function(author), vec![self.files[name][start].clone()]].concat()),
        };
        let old: Vec<_> = self.files.get_mut(name).unwrap().splice(at..=at, new.clone()).collect();
        [text(&old), text(&new)]
    }

    fn by_person(&mut self, repository: &Repository, but: &str) {
        let name = self.pick(but);
        self.change(&name, None);
        repository.write(&name, text(&self.files[&name]));
        repository.commit("Tidy up");
    }

    fn by_agent<'a>(&mut self, work: Work<'a>, name: &str, session: usize) -> Work<'a> {
        let added = self.function(Some(session));
        let is_new = self.files.entry(name.into()).or_default().is_empty();
        let way = self.rng.usize(..8);
        if !is_new && way > 2 {
            let [old, new] = self.change(name, Some(session));
            return work.edits(name, &old, &new);
        }
        self.files.get_mut(name).unwrap().extend(added.clone());
        match way {
            0 => work.runs(&format!("cat >> {name} <<'EOF'\n{}EOF", text(&added))),
            1 if !is_new => work.reads(name).writes(name, &text(&self.files[name])),
            _ => work.writes(name, &text(&self.files[name])),
        }
    }

    fn session(&mut self, repository: &Repository, session: usize) {
        let name = if session % 5 == 1 { format!("{}.js", self.name()) } else { self.pick("") };
        repository.git(&format!("switch -c work{session}"));
        let mut work = repository.session(AGENTS[session % 3], session, "Extend the module");
        for step in 0..self.rng.usize(1..=2) {
            work = self.by_agent(work, &name, session).commits(&format!("Step {step}"));
        }
        work.ends("Done.");
        repository.git("switch main");
        if session % 2 == 1 {
            self.by_person(repository, &name);
        }
        if self.rng.bool() {
            repository.git(&format!("merge --squash work{session}"));
            repository.commit(&format!("Extend the module (#{session})"));
        } else {
            repository.git(&format!("rebase main work{session}"));
            repository.git("switch -C main");
        }
        repository.git(&format!("branch -D work{session}"));
        if session.is_multiple_of(7) {
            let (old, new) = (self.pick(""), format!("{}.js", self.name()));
            repository.git(&format!("mv {old} {new}"));
            repository.commit("Rename");
            let lines = self.files.remove(&old).unwrap();
            self.files.insert(new, lines);
        }
    }
}

/// `HOARDER_BLAME_SEED` gives another history.
#[test]
fn nine_in_ten_lines_get_their_session_first_and_a_persons_lines_get_none() {
    let seed = std::env::var("HOARDER_BLAME_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut script = Script { rng: Rng::with_seed(seed), files: BTreeMap::new() };
    let repository = Repository::new();
    for name in ["orders.js", "index.js"] {
        let lines = [script.function(None), script.function(None)].concat();
        repository.write(name, text(&lines));
        script.files.insert(name.into(), lines);
    }
    repository.commit("Add the first modules");
    (1..=30).for_each(|session| script.session(&repository, session));

    let (mut written, mut missed, mut invented) = (0, Vec::new(), Vec::new());
    for (name, lines) in &script.files {
        for ((line, author), at) in lines.iter().zip(1..).filter(|(it, _)| !it.0.is_empty()) {
            let first = repository.report(&format!("{name}:{at}")).first().map(number);
            let wrong = if author.is_some() { &mut missed } else { &mut invented };
            wrong.extend(
                (first != *author).then(|| format!("{name}:{at} {line} {author:?} {first:?}")),
            );
            written += usize::from(author.is_some());
        }
    }
    println!(
        "{} of {written} lines have the right session first: {missed:#?}",
        written - missed.len()
    );
    assert_eq!(invented, [""; 0]);
    assert!(written > 100 && missed.len() * 10 <= written);
}
