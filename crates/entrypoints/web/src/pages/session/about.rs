//! The heading and the sidebar of a conversation.

use axum::{Router, routing::get};
use maud::{Markup, html};
use session_hoarder::{
    Body, Cost, Fact, Listed, Resumption, Standing, Usage, UsageKind,
    words::{cost, cost_basis, count, number},
};

use super::{
    branches::Branch,
    revisions,
    text::{one_line, plain},
    view::View,
};
use crate::{
    failure::Result,
    layout::source_badge,
    site::Site,
    words::{abbreviate, when},
};

const MAX_ROWS: usize = 500;
/// A longer list starts closed.
const SHORT: usize = 12;

pub fn routes() -> Router<Site> {
    Router::new().route("/session/revisions", get(revisions::list))
}

/// What is known of a session beyond its own entries.
pub struct About {
    resumption: Option<Resumption>,
    family: Option<Listed>,
}

impl About {
    pub async fn of(view: &View) -> Result<Self> {
        let (hoarder, catalog) = (&view.site.hoarder, &view.session.catalog);
        let resumption = hoarder.resumption(catalog).await;
        let resumption = resumption
            .inspect_err(|error| error.log("find how to resume a session"))
            .ok()
            .flatten();
        Ok(Self { resumption, family: hoarder.subagents(catalog.key().clone()).await? })
    }

    pub fn heading(&self, view: &View, title: &str) -> Markup {
        let all = view.conversation();
        let started = all.opening.started_at.or(all.summary.started_at);
        let branches = view.session.tree.count();
        html! {
            header.heading {
                h1 { bdi { (title) } }
                p {
                    (source_badge(&all.summary.session.provider))
                    @if let Some(time) = started { span { (when(time)) } }
                    span { (number(all.steps.len())) @if all.steps.len() == 1 { " entry" } @else { " entries" } }
                    @if branches > 1 { span { (number(branches)) " branches" } }
                    @if let Some(folder) = all.opening.cwd.as_ref().or(all.summary.project.as_ref()) { bdi.folder title=(one_line(folder)) { (one_line(folder)) } }
                }
            }
        }
    }

    pub fn panel(&self, view: &View, branch: &Branch) -> Markup {
        let (all, resumption, family) =
            (view.conversation(), self.resumption.as_ref(), self.family.as_ref());
        let steps = || branch.items.iter().map(|&at| (at, &view.step(at).entry));
        let prompts = steps().filter(|(_, entry)| matches!(entry.body, Body::Prompt { .. }));
        let prompts = prompts.map(|(at, entry)| html! {
        a href=(view.link_to(at)) { bdi { (Some(one_line(&entry.text())).filter(|line| !line.is_empty()).unwrap_or("An attachment".into())) } }
    });
        let subagents = family.iter().flat_map(|family| &family.subagents).map(|Listed { session, totals, .. }| html! {
        a href=(view.site.session(&session.key, &session.session, None)) { bdi { (one_line(session.title.as_deref().unwrap_or("Untitled"))) } }
        span.figure.soft { (cost(&totals.cost).unwrap_or_default()) }
    });
        let problems = all.problems.iter().map(
        |problem| html! { span.faint { "Line " (problem.line) ": " } (one_line(&problem.text)) },
    );
        html! {
                aside #about popover aria-label="About this session" {
                    @if let Some(resumption) = resumption { (resume(resumption)) }
                    (usage(view, family))
                    (list("Subagents", "lines models", subagents.collect(), SHORT))
                    (list("Models", "models", models(view), SHORT))
                    (list("Prompts", "lines", prompts.collect(), SHORT))
                    (facts(view, branch))
                    (list("Parse problems", "problems", problems.collect(), SHORT))
                    details open {
                        summary { h2 { "Revisions" } span { (number(all.summary.revisions)) } }
                        div data-load=(view.link("/session/revisions")) data-eager {
                            a.pending href=(view.link("/session/revisions")) { "Show" }
                        }
                        p.soft { "Downloads are exact copies, so secrets are not masked. To share a session, use " code { "hoarder export" } "." }
                        @for notice in all.summary.notices.iter().take(SHORT) { p.notice { (notice) } }
                    }
                    p.hints { kbd { "j" } kbd { "k" } " move " kbd { "↵" } " open or close" }
                }
        }
    }
}

fn resume(resumption: &Resumption) -> Markup {
    let (Resumption::Resume(command) | Resumption::Restore(command)) = resumption;
    let only_restores = command.starts_with("hoarder restore ");
    html! {
        section.resume {
            h2 { @if only_restores { "Restore" } @else { "Resume" } }
            button #copy hidden aria-keyshortcuts="c" aria-live="polite" { "Copy" }
            @if only_restores { p.soft { "No agent can resume this session by itself. This command writes it to a file:" } }
            @else if matches!(resumption, Resumption::Restore(_)) { p.soft { "Some or all of this session is not in the agent's folders. This command restores it and starts the agent:" } }
            code #command { (plain(command)) }
        }
    }
}

fn usage(view: &View, family: Option<&Listed>) -> Markup {
    let (kinds, spent) = (view.conversation().usage(), view.conversation().cost(None));
    let mut total = Usage::default();
    kinds.values().for_each(|usage| total += *usage);
    let rows = [
        ("Input", total.input),
        ("Output", total.output),
        ("of which reasoning", total.reasoning.filter(|tokens| *tokens > 0)),
        ("Cache read", total.cache_read),
        ("Cache write", total.cache_write),
        ("For summaries", kinds.get(&UsageKind::Summary).and_then(Usage::tokens)),
    ];
    html! {
        section {
            h2 title="On all branches" { "Tokens and cost" }
            dl {
                @for (name, tokens) in rows {
                    @if let Some(tokens) = tokens { dt { (name) } dd title=(count(tokens, "token")) { (abbreviate(tokens)) } }
                }
                dt { "Estimated cost" }
                dd { @match cost(&spent) { Some(cost) => b title=(cost_basis(&spent)) { (cost) }, None => span.faint { "not recorded" } } }
                @if let Some(cost) = family.and_then(|family| cost(&family.cost_with_subagents())) { dt { "With subagents" } dd { (cost) } }
            }
        }
    }
}

/// Every model that was used on any branch, with its tokens and cost.
fn models(view: &View) -> Vec<Markup> {
    let mut models = Vec::<(_, Usage, Cost)>::new();
    for step in view.conversation().steps.iter().filter(|step| step.standing != Standing::Replaced)
    {
        let Some(model) = step.entry.model() else { continue };
        let usage = step.entry.usage.unwrap_or_default();
        match models.iter().position(|(known, ..)| *known == model) {
            Some(index) => {
                models[index].1 += usage;
                models[index].2 += step.cost;
            }
            None if models.len() < MAX_ROWS => models.push((model, usage, step.cost)),
            None => {}
        }
    }
    let row = |(model, usage, spent): (&session_hoarder::Model, Usage, Cost)| {
        html! {
            bdi title=(one_line(&model.full_name())) { (one_line(&model.id)) }
            span.figure.soft {
                (usage.tokens().map(abbreviate).unwrap_or_default())
                @if let Some(cost) = cost(&spent) { " · " (cost) }
            }
        }
    };
    models.into_iter().map(row).collect()
}

/// What was done on the branch, each with a link to where it was first done.
fn facts(view: &View, branch: &Branch) -> Markup {
    let mut steps: Vec<_> = branch.items.iter().chain(branch.results.values()).copied().collect();
    steps.sort_unstable();
    let facts = steps
        .into_iter()
        .flat_map(|at| view.step(at).effect.facts.iter().map(move |fact| (at, fact)));
    let (places, facts): (Vec<_>, Vec<_>) = facts.unzip();
    let [mut changed, mut read, mut commits, mut requests] = [const { Vec::new() }; 4];
    for index in Fact::distinct(&facts) {
        let link = view.link_to(places[index]);
        let file = |path: &str| html! { a href=(link) title=(one_line(path)) { bdi { (one_line(view.relative(path))) } } };
        let named = |name: &str, text: &str| html! { a href=(link) title=(one_line(text)) { code { (name) } " " bdi { (one_line(text)) } } };
        match facts[index] {
            Fact::Changed { path } => changed.push(file(path)),
            Fact::Read { path } => read.push(file(path)),
            Fact::Commit { hash, subject } => {
                commits.push(named(hash.get(..7).unwrap_or(hash), subject));
            }
            Fact::PullRequest { url, title } => {
                requests.push(named(&format!("#{}", url.rsplit('/').next().unwrap_or(url)), title));
            }
        }
    }
    html! {
        (list("Files changed", "lines files", changed, SHORT))
        (list("Files read", "lines files", read, 0))
        (list("Commits", "lines", commits, SHORT))
        (list("Pull requests", "lines", requests, SHORT))
    }
}

/// A collapsible list, open if it has at most `short` rows. An empty one is left out.
fn list(title: &str, class: &str, rows: Vec<Markup>, short: usize) -> Markup {
    let length = rows.len();
    html! {
        @if length > 0 {
            details open[length <= short] {
                summary { h2 { (title) } span { (number(length)) } }
                ul class=(class) {
                    @for row in rows.into_iter().take(MAX_ROWS) { li { (row) } }
                    @if length > MAX_ROWS { li.faint { "and " (number(length - MAX_ROWS)) " more" } }
                }
            }
        }
    }
}
