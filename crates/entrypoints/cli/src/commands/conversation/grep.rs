use std::path::PathBuf;

use serde_json::{Value, json};
use session_hoarder::{
    Error, Grep, GrepLine, Grepped, Hoarder, Origin, Result, SessionFilter, Standing,
};

use crate::{
    Exit,
    args::Scope,
    commands::{key_of, origin_json, worst},
    output::{Line, Output, Style, width, words::count},
};

#[derive(clap::Args)]
pub struct Args {
    /// Text to find anywhere in a line, in any case, with *, ? and sets in brackets
    pattern: String,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    /// Only the project that this folder belongs to
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// The most lines to show
    #[arg(long, short = 'n', value_name = "N", default_value = "100", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let session = key_of(hoarder, args.session.as_deref()).await?;
    let provider = args.scope.source.map(Into::into);
    let filter = SessionFilter { provider, since: args.scope.since.0, project: args.project };
    let grep = Grep { pattern: args.pattern, session, filter, limit: args.limit as usize };
    let Grepped { lines, more, unread } = hoarder.grep(grep).await?;
    output.report_styled(|| lines.iter().map(to_json).collect(), || to_text(&lines))?;

    let (remote, errors): (Vec<_>, Vec<_>) =
        unread.iter().partition(|it| matches!(it, Error::ObjectRemote { .. }));
    output.errors(errors.iter().copied());
    if !remote.is_empty() {
        let sessions = count(remote.len(), "session");
        output.note(format_args!(
            "{sessions} not wholly read, being only in S3; `hoarder pull` fetches what is missing"
        ));
    }
    if more {
        output.note("there are more; raise --limit");
    }
    if lines.is_empty() {
        output.note("nothing matches");
    }
    Ok(worst(errors).max(if lines.is_empty() { Exit::Negative } else { Exit::Done }))
}

fn to_text(found: &[GrepLine]) -> Vec<Line> {
    let (mut lines, width) = (Vec::new(), width());
    for of_session in found.chunk_by(|a, b| a.session.key == b.session.key) {
        let session = &of_session[0].session;
        lines.extend((!lines.is_empty()).then(Line::default));
        let project = format!("  {}", session.project.as_deref().unwrap_or("no project"));
        let heading = Line::default().with(Style::Name, &session.session.id);
        lines.push(heading.with(Style::Dim, project).clipped(width));
        for of_text in of_session.chunk_by(|a, b| a.entry_id == b.entry_id && a.origin == b.origin)
        {
            let first = &of_text[0];
            let place = match (first.origin, first.role.as_str()) {
                (Origin::Sidecar, _) => "full output",
                (Origin::Output, "assistant") => "tool call",
                (_, "toolResult") => "tool result",
                (_, "bashExecution") => "command",
                (_, role) => role,
            };
            let mut labels = format!("  {}  {place}", first.entry_id);
            if first.standing != Standing::Active {
                labels += &format!("  ({})", first.standing.name());
            }
            lines.push(Line::default().with(Style::Dim, labels).clipped(width));
            for it in of_text {
                let line = Line::default().with(Style::Dim, format!("    {}: ", it.line));
                lines.extend(line.with_snippet(&it.snippet).wrapped(width));
            }
        }
    }
    lines
}

fn to_json(line: &GrepLine) -> Value {
    json!({
        "sessionId": line.session.session.id,
        "entryId": line.entry_id,
        "snippet": line.snippet.text,
        "in": origin_json(line.origin),
        "line": line.line,
        "role": line.role,
        "timestamp": line.at,
        "standing": line.standing,
        "provider": line.session.session.provider,
        "project": line.session.project,
    })
}
