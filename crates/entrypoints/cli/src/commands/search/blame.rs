use session_hoarder::{Attribution, Blame, Hoarder, Result, Standing, report};

use super::query::{heading, subagent_heading};
use crate::{
    Exit,
    commands::note_no_match,
    output::{Line, Output, Style, when, width, with_progress},
};

#[derive(clap::Args)]
pub struct Args {
    /// A file, PATH:LINE, PATH:FIRST-LAST, or a commit's hash or other name
    #[arg(value_name = "PATH[:LINE]|COMMIT")]
    target: String,
    /// How many sessions to show
    #[arg(long, short = 'n', value_name = "N", default_value = "10", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let asked = Blame { limit: args.limit as usize, ..Blame::of(args.target) };
    let blamed = with_progress(hoarder, "Indexing").blame(asked).await?;
    output.report_styled(
        || report::each(&blamed.sessions, |it| report::Attribution::of(it, blamed.is_incomplete())),
        || blamed.sessions.iter().map(to_text).collect::<Vec<_>>().join(&Line::default()),
    )?;
    blamed.gaps.iter().for_each(|gap| output.note(gap));
    if blamed.more {
        output.note("there are more; a higher --limit shows them");
    }
    if !blamed.sessions.is_empty() {
        return Ok(Exit::Done);
    }
    match hoarder.is_empty().await? {
        true => note_no_match(hoarder, output).await?,
        false => output.note(blamed.none_found()),
    }
    Ok(Exit::Negative)
}

fn to_text(found: &Attribution) -> Vec<Line> {
    let width = width();
    let mut lines = vec![heading(found.under.as_ref().unwrap_or(&found.session)).clipped(width)];
    lines.extend(found.under.as_ref().map(|_| subagent_heading(&found.session).clipped(width)));
    let at = found.at.map(|at| format!("  {}", when(at))).unwrap_or_default();
    let mut verdict =
        Line::new(Style::Dim, at).with(Style::Plain, format!("  {}", found.verdict()));
    if found.standing != Standing::Active {
        verdict = verdict.with(Style::Dim, format!("  ({})", found.standing.name()));
    }
    lines.extend(verdict.wrapped(width));
    for (label, text) in [("prompt", &found.prompt), ("agent", &found.explanation)] {
        let quoted =
            |text| Line::new(Style::Dim, format!("    {label}: ")).with(Style::Plain, text);
        lines.extend(text.iter().flat_map(|text| quoted(text).wrapped(width)));
    }
    let command = report::text::entry_command(&found.session.session.id, &found.entry_id);
    lines.push(Line::new(Style::Dim, format!("    more: {command}")));
    lines
}
