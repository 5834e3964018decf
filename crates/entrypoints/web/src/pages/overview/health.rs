//! The problems that `hoarder status` reports, each with the next step.

use maud::{Markup, html};
use session_hoarder::{
    Effect, Failure, KnownDamage, ReplicaStatus, SessionSummary, Settings, SourceStatus, Status,
    report::listed,
    words::{count, size},
};

use crate::{
    layout::{as_sentence, limited_list, with_code},
    site::Site,
    words::when,
};

/// How many cases of one finding are listed.
const SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Bad,
    Warn,
    Good,
    Note,
}

struct Finding {
    level: Level,
    what: String,
    next: Markup,
    cases: Vec<Markup>,
}

impl Level {
    fn of(self, what: impl Into<String>, next: Markup) -> Finding {
        Finding { level: self, what: what.into(), next, cases: Vec::new() }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Good => "good",
            Self::Note => "note",
        }
    }
}

pub fn card(site: &Site, status: &Status, settings: &Settings, sources: &[SourceStatus]) -> Markup {
    let mut findings = local(site, status, settings);
    let off = sources.iter().filter(|source| source.installed && !source.enabled);
    let off: Vec<_> = off.map(|source| source.title).collect();
    if !off.is_empty() {
        let verb = if off.len() == 1 { "is" } else { "are" };
        let what = format!("{} {verb} installed but not archived", listed(&off));
        findings.push(Level::Note.of(what, choose_sources(site)));
    }
    match status.replica.as_ref().filter(|replica| replica.selected) {
        Some(replica) => findings.extend(bucket(replica, !status.damage.is_empty())),
        None => {
            let next = with_code("`hoarder storage s3` keeps a copy in a bucket.");
            findings.push(Level::Note.of("S3 is not selected", next));
        }
    }
    findings.sort_by_key(|finding| finding.level);
    let worst = findings.first().map_or(Level::Good, |finding| finding.level);
    let verdict = match worst {
        Level::Bad => "Needs attention",
        Level::Warn => "Behind",
        Level::Good => "Up to date",
        Level::Note => "Empty",
    };
    html! {
        section.card.health aria-label="Health" {
            header { h2 { "Health" } span.badge.(worst.class()) { (verdict) } }
            // A form cannot be inside the sentences that have its button.
            form #import method="post" action=(site.link("/imports")) {}
            ul {
                @for Finding { level, what, next, cases } in &findings {
                    li.(level.class()) {
                        strong { (what) }
                        p { (next) }
                        @if !cases.is_empty() {
                            details open[*level == Level::Bad && cases.len() <= 3] {
                                summary { "Details" }
                                (limited_list(cases, SHOWN, "`hoarder status --json` has the full list"))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn local(site: &Site, status: &Status, settings: &Settings) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |level, noun, what, next, cases: Vec<Markup>| {
        if !cases.is_empty() {
            let what = format!("{} {what}", count(cases.len() as u64, noun));
            findings.push(Finding { level, what, next, cases });
        }
    };
    let import = html! { button.link form="import" { "Import now" } };

    let damage = status.damage.iter().map(|damage| damaged(site, status, damage));
    let hint = status.damage.first().map(|damage| format!("{}.", damage.hint)).unwrap_or_default();
    add(Level::Bad, "fault", "in the archive", with_code(&hint), damage.collect());

    let failures = status.failures.iter().map(failure);
    let next = html! { "Remove the cause, then " (import) "." };
    add(Level::Bad, "path", "could not be archived", next, failures.collect());

    let unreadable = status.listing.unreadable.iter().map(|error| with_code(&error.explained()));
    let next = with_code("Run `hoarder verify --repair`.");
    add(Level::Bad, "catalog", "cannot be read", next, unreadable.collect());

    let stops = status.problems.iter().any(|problem| problem.effect != Effect::Ignored);
    let problems = status.problems.iter().map(|problem| with_code(&problem.to_string())).collect();
    let level = if stops { Level::Bad } else { Level::Note };
    add(level, "fault", "in the settings", html! { "Correct the file named below." }, problems);

    let has_failed = |path| status.failures.iter().any(|failure| &failure.path == path);
    let pending = status.pending.iter().filter(|(path, _)| !has_failed(path));
    let pending =
        pending.map(|(path, at)| html! { code { (path.display()) } " last written " (when(*at)) });
    let next = html! { (import) ", or keep " code { "hoarder watch" } " running." };
    add(Level::Warn, "file", "not archived yet", next, pending.collect());

    let opt_outs =
        status.opt_outs.iter().map(|opt_out| html! { code { (opt_out.folder.display()) } });
    let next = with_code("Nothing is archived where the settings say `\"enabled\": false`.");
    add(Level::Note, "project", "opted out", next, opt_outs.collect());

    let noticed = status.listing.sessions.iter().filter(|session| !session.notices.is_empty());
    let noticed = noticed.map(|session| {
        html! { (session_link(site, session)) @for notice in &session.notices { br; (notice) } }
    });
    let next = html! { "You can download every revision from the session's page." };
    add(Level::Note, "session", "with more content in another revision", next, noticed.collect());

    if !settings.enabled {
        let next = html! { "Run " code { "hoarder config set enabled true" } "." };
        findings.push(Level::Bad.of("Archiving is off", next));
    } else if status.sources.is_empty() {
        let what = "No source is on, so nothing new is archived";
        findings.push(Level::Bad.of(what, choose_sources(site)));
    }
    if let Some(old) = site.hoarder.archive_at_old_place() {
        let next =
            html! { "To use it, set " code { "storageRoot" } " to " code { (old.display()) } "." };
        findings.push(Level::Note.of("There is another archive", next));
    }
    for notice in &status.purged_elsewhere {
        let what = "A session was purged on another machine";
        findings.push(Level::Warn.of(what, as_sentence(&notice.explained())));
    }
    if findings.iter().all(|finding| finding.level == Level::Note) {
        findings.push(match status.listing.sessions.len() {
            0 => Level::Note
                .of("Nothing is archived yet", html! { a href=(site.link("/imports")) { "Choose your sources" } ", or " (import) "." }),
            _ => Level::Good
                .of("The enabled sources are archived", html! { "No object is missing." }),
        });
    }
    if !status.listing.sessions.is_empty() {
        let what = status.verified_at.map_or("Never verified".into(), |_| "Verified".to_owned());
        let next = html! {
            @if let Some(at) = status.verified_at { "Last verified: " (when(at)) ". " }
            code { "hoarder verify" } " checks every stored byte."
        };
        findings.push(Level::Note.of(what, next));
    }
    findings
}

fn choose_sources(site: &Site) -> Markup {
    html! { a href=(site.link("/imports")) { "Choose your sources" } "." }
}

fn session_link(site: &Site, SessionSummary { key, session, .. }: &SessionSummary) -> Markup {
    html! { a href=(site.session(key, session, None)) { bdi { (session.id) } } }
}

/// The first fault's hint is shown above the list, so a hint is repeated only if it differs.
fn damaged(site: &Site, status: &Status, damage: &KnownDamage) -> Markup {
    let session =
        status.listing.sessions.iter().find(|session| damage.key.as_ref() == Some(&session.key));
    html! {
        @match (session, &damage.id) {
            (Some(session), _) => { (session_link(site, session)) br; }
            (None, Some(id)) => { bdi { (id) } br; }
            (None, None) => {}
        }
        (damage.message)
        @if damage.hint != status.damage[0].hint { br; (with_code(&damage.hint)) }
    }
}

fn bucket(replica: &ReplicaStatus, is_damaged: bool) -> Vec<Finding> {
    let ReplicaStatus { target, waiting, unconfirmed, memory_records, local, .. } = replica;
    let sync = html! { code { "hoarder sync" } " uploads to " code { (target) } "." };
    let mut findings = Vec::new();
    for (what, failed) in [
        ("Uploads are failing", &replica.failure),
        ("Other machines' sessions are not coming in", &replica.incoming.failure),
    ] {
        let Some(failed) = failed else { continue };
        let next = with_code("Remove the cause, then run `hoarder sync`.");
        findings.push(Finding { cases: vec![failure(failed)], ..Level::Bad.of(what, next) });
    }
    if let Some(bytes) = replica.incoming.waiting_bytes {
        let what = format!("{} from other machines is waiting", size(bytes));
        findings.push(Level::Warn.of(what, with_code("`hoarder pull` downloads it.")));
    }
    if let Some((key, advice)) = replica.key.as_ref().and_then(|key| Some((key, key.advice()?))) {
        let (level, what) = match key.problem {
            Some(_) => (Level::Bad, "The recovery key cannot be read"),
            None => (Level::Warn, "The recovery key may exist only on this machine"),
        };
        findings.push(level.of(what, as_sentence(&advice)));
    }
    if waiting.sessions > 0 {
        findings.push(Level::Warn.of(format!("{waiting} waiting for S3"), sync.clone()));
    }
    if unconfirmed.sessions > 0 {
        let next = html! { (sync) " Pi uploads them only after you run " code { "hoarder storage s3" } "." };
        findings.push(Level::Warn.of(format!("{unconfirmed} waiting for your consent"), next));
    }
    if *memory_records > 0 {
        let records = count(*memory_records as u64, "memory record");
        findings.push(Level::Warn.of(records + " waiting for S3", sync));
    }
    if findings.is_empty() && !is_damaged {
        let next = html! {
            @match replica.checked_at {
                Some(at) => { "Last checked: " (when(at)) ". " }
                None => { "This is based on local receipts only. " }
            }
            code { "hoarder verify --remote" } " checks the copy in " code { (target) } "."
        };
        let what = if local.is_empty() {
            "S3 has all of this machine's sessions"
        } else {
            "S3 has everything that you allow to be uploaded"
        };
        findings.push(Level::Good.of(what, next));
    }
    if replica.withheld > 0 {
        let what = count(replica.withheld as u64, "session") + " held back from S3";
        let next = "The settings of a project or an extra root keep these sessions on this \
                    machine. A session whose header is missing also stays here until \
                    `hoarder pull` fetches the header.";
        findings.push(Level::Note.of(what, with_code(next)));
    }
    for source in local {
        let level = if source.denied { Level::Note } else { Level::Warn };
        findings.push(level.of(source.what(), with_code(&format!("{}.", source.hint()))));
    }
    findings
}

fn failure(Failure { path, message, since, attempts, .. }: &Failure) -> Markup {
    html! {
        code { (path.display()) } br; (with_code(message)) br;
        span.faint { (count((*attempts).into(), "attempt")) " since " (when(*since)) }
    }
}
