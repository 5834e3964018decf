use clap::ValueEnum;
use session_hoarder::{
    EntryFilter, EntrySpeaker, Found, Hit, Hoarder, IndexedSession, Origin, Period, Provider,
    Result, Search, Semantic, SessionFilter, Standing, Within, report,
};

use super::semantic;
use crate::{
    Exit,
    args::Filter,
    commands::{key_of, note_no_match},
    output::{Line, Output, Style, when, width, with_progress},
    time::{Bound, parse_until, period},
};

#[derive(clap::Args)]
pub struct Args {
    /// Words, a path, error text, a whole question or a session's id
    #[arg(required = true)]
    query: Vec<String>,
    /// Show each session once, with its best match
    #[arg(long)]
    sessions: bool,
    /// Treat the query as FTS5 syntax: "a phrase", AND, OR, NOT, NEAR, prefix*
    #[arg(long)]
    fts: bool,
    /// Match only words, even if semantic search is on
    #[arg(long)]
    no_semantic: bool,
    /// With semantic search, do not re-rank the best results, which is quicker
    #[arg(long)]
    no_rerank: bool,
    /// The order of the results
    #[arg(long, default_value = "relevance")]
    sort: Sort,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// Only entries written no later than TIME. A date includes that whole day
    #[arg(long, value_name = "TIME", value_parser = parse_until)]
    until: Option<Bound>,
    /// Only these speakers
    #[arg(long, value_delimiter = ',')]
    role: Vec<Role>,
    /// Only the calls and results of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only entries made with a model whose name contains this text
    #[arg(long)]
    model: Option<String>,
    /// How many results to show
    #[arg(long, short = 'n', value_name = "N", default_value = "20", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Which page of results to show
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Sort {
    Relevance,
    Date,
}

#[derive(Clone, Copy, ValueEnum)]
enum Role {
    User,
    Assistant,
    #[value(alias = EntrySpeaker::Tool.role())]
    Tool,
    /// The user's own `!` commands
    #[value(alias = EntrySpeaker::Command.role())]
    Command,
    /// Compactions and branch summaries
    Summary,
    /// Messages from extensions, apps and other agents
    Custom,
}

impl Role {
    fn names(self) -> Vec<&'static str> {
        let speaker = match self {
            Self::User => EntrySpeaker::Person,
            Self::Assistant => EntrySpeaker::Model,
            Self::Tool => EntrySpeaker::Tool,
            Self::Command => EntrySpeaker::Command,
            Self::Custom => EntrySpeaker::Software,
            Self::Summary => return EntrySpeaker::SUMMARY_ROLES.into(),
        };
        vec![speaker.role()]
    }
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    // Finding the time zone takes a millisecond, which can pass during the search.
    std::thread::spawn(jiff::tz::TimeZone::system);
    let session = key_of(hoarder, args.session.as_deref()).await?;
    let Period { since, until } = period(args.filter.scope.since, args.until)?;
    let SessionFilter { project, provider, .. } = args.filter.checked(hoarder).await?;
    let search = Search {
        fts: args.fts,
        sessions: args.sessions,
        by_date: args.sort == Sort::Date,
        semantic: match (args.no_semantic, args.no_rerank) {
            (true, _) => Semantic::Off,
            (_, true) => Semantic::Quick,
            _ => Semantic::Reranked,
        },
        within: Within { session, project, provider, ..Within::default() },
        entries: EntryFilter {
            since,
            until,
            roles: args.role.into_iter().flat_map(Role::names).map(Into::into).collect(),
            tool: args.tool,
            model: args.model,
        },
        offset: (args.page as usize - 1).saturating_mul(args.limit as usize),
        limit: args.limit as usize,
        ..Search::for_text(args.query.join(" "))
    };
    let Found { hits, more, incomplete, semantic_gap, .. } =
        with_progress(hoarder, "Indexing").search(search).await?;
    output.report_styled(
        || {
            report::each(&hits, |hit| {
                report::Hit::of(&hit.session, Some(hit), Some(incomplete || semantic_gap.is_some()))
            })
        },
        || to_text(&hits),
    )?;

    if incomplete {
        output.warn(
            "the index is still being built or cannot be written, so these results are incomplete",
        );
    }
    semantic::report_gap(hoarder, semantic_gap.as_ref(), output).await;
    if more {
        let next = args.page.saturating_add(1);
        output.note(format_args!("there are more; --page {next} shows the next page"));
    }
    if hits.is_empty() {
        note_no_match(hoarder, output).await?;
    }
    Ok(if hits.is_empty() { Exit::Negative } else { Exit::Done })
}

fn to_text(hits: &[Hit]) -> Vec<Line> {
    let (mut lines, width) = (Vec::new(), width());
    for (index, hit) in hits.iter().enumerate() {
        let previous = hits[..index].last();
        if previous.is_none_or(|before| before.session.key != hit.session.key) {
            lines.extend(previous.map(|_| Line::default()));
            lines.push(heading(hit.under.as_ref().unwrap_or(&hit.session)).clipped(width));
            lines.extend(hit.under.as_ref().map(|_| subagent_heading(&hit.session).clipped(width)));
        }
        let labels = [
            Some(hit.entry_id.clone()),
            hit.at.map(when),
            Some(speaker(hit)),
            hit.fit.caveat().map(|caveat| format!("({caveat})")),
            (hit.standing != Standing::Active).then(|| format!("({})", hit.standing.name())),
        ];
        let labels: String = labels.iter().flatten().map(|label| format!("  {label}")).collect();
        lines.push(Line::new(Style::Dim, labels).clipped(width));
        let snippet = match hit.snippet.text.as_str() {
            "" => Line::new(Style::Dim, format!("    {}", report::SNIPPET_UNAVAILABLE)),
            _ => Line::plain("    ").with_snippet(&hit.snippet),
        };
        lines.extend(snippet.wrapped(width));
    }
    lines
}

pub fn heading(IndexedSession { session, project, root, title, .. }: &IndexedSession) -> Line {
    let source = Some(&session.provider).filter(|source| **source != Provider::pi());
    let source = source.map(|source| format!("  {}", source.as_str())).unwrap_or_default();
    let project = project.as_deref().unwrap_or("no project");
    let root = root.as_ref().map(|label| format!(" in {label}")).unwrap_or_default();
    Line::new(Style::Name, &session.id)
        .with(Style::Dim, format!("{source}  {project}{root}"))
        .with(Style::Bold, title.as_ref().map(|title| format!("  {title}")).unwrap_or_default())
}

pub fn subagent_heading(IndexedSession { session, title, .. }: &IndexedSession) -> Line {
    let title = title.as_ref().map(|title| format!("  {title}")).unwrap_or_default();
    Line::new(Style::Dim, "└ subagent ").with(Style::Name, &session.id).with(Style::Dim, title)
}

fn speaker(hit: &Hit) -> String {
    match (hit.origin, hit.speaker, &hit.tool) {
        (Origin::Sidecar, _, tool) => {
            format!("full output of {}", tool.as_deref().unwrap_or("a command"))
        }
        (Origin::Output, Some(EntrySpeaker::Model), Some(tools)) => format!("call to {tools}"),
        (_, Some(EntrySpeaker::Tool), tool) => {
            format!("result of {}", tool.as_deref().unwrap_or("a tool"))
        }
        (_, Some(EntrySpeaker::Command), _) => "command".into(),
        _ => hit.role.replace('_', " "),
    }
}
