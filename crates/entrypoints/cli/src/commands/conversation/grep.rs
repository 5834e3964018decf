use session_hoarder::{
    Grep, GrepLine, Grepped, Hoarder, Result,
    report::{self, text::place},
};

use super::found::{heading, report_unread};
use crate::{
    Exit,
    args::Filter,
    commands::{key_of, note_no_match},
    output::{Line, Output, Style, width},
};

#[derive(clap::Args)]
pub struct Args {
    /// A glob to find anywhere in a line, ignoring case. It can use *, ? and [a-z]
    pattern: String,
    /// Treat the pattern as a regular expression. Start it with (?-i) to match case
    #[arg(long, short = 'E')]
    regex: bool,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// How many lines to show
    #[arg(long, short = 'n', value_name = "N", default_value = "100", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let session = key_of(hoarder, args.session.as_deref()).await?;
    let filter = args.filter.checked(hoarder).await?;
    let grep = Grep { pattern: args.pattern, session, filter, limit: args.limit as usize };
    let is_mistaken = !args.regex && grep.looks_like_regex();
    let Grepped { lines, more, unread } =
        if args.regex { hoarder.grep_regex(grep).await } else { hoarder.grep(grep).await }?;
    output.report_styled(|| report::each(&lines, report::GrepLine::of), || to_text(&lines))?;

    let exit = report_unread(unread.iter().map(|error| (error.to_string(), error)), output);
    if more {
        output.note("there are more; raise --limit");
    }
    if !lines.is_empty() {
        return Ok(exit);
    }
    match unread.is_empty() {
        true => note_no_match(hoarder, output).await?,
        false => output.note("nothing matches in the parts that could be read"),
    }
    if is_mistaken {
        output.note("the pattern was treated as a glob; add --regex if it is a regular expression");
    }
    Ok(exit.max(Exit::Negative))
}

fn to_text(found: &[GrepLine]) -> Vec<Line> {
    let (mut lines, width) = (Vec::new(), width());
    let place = |line: &GrepLine| {
        place((&line.entry_id, line.speaker, &line.role), line.origin, line.in_file, line.standing)
    };
    for of_session in found.chunk_by(|a, b| a.session.key == b.session.key) {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(heading(&of_session[0].session).clipped(width));
        for of_text in of_session.chunk_by(|a, b| place(a) == place(b)) {
            let labels = format!("  {}", place(&of_text[0]));
            lines.push(Line::new(Style::Dim, labels).clipped(width));
            for it in of_text {
                let line = Line::new(Style::Dim, format!("    {}: ", it.line));
                lines.extend(line.with_snippet(&it.snippet).wrapped(width));
            }
        }
    }
    lines
}
