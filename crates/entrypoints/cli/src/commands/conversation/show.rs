use session_hoarder::{
    Body, Conversation, Hoarder, Listed, Result, Step, Stub, ToolCall,
    report::{
        self,
        text::{Edits, Part, labels, overview, speaker},
    },
    words,
};

use super::Selection;
use crate::{
    Exit,
    commands::downloading,
    output::{Line, Output, Style, count, size, width},
};

/// How many lines of a result, or of other bulk, are shown.
const BULK_LINES: usize = 4;
/// How much of each such line is shown where there is no terminal.
const BULK_WIDTH: usize = 160;
/// How many values of one label the overview shows.
const VALUES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only the last N entries. The overview still covers the whole session
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let load = async |hoarder: Hoarder| hoarder.outline(&args.selection.session).await;
    let outline = downloading(hoarder, args.selection.download, load).await?;
    let family = hoarder.subagents(outline.conversation.summary.key.clone()).await?;
    let (printer, is_json) = (output.printer(), output.is_json());
    let print = hoarder.with_steps(outline, move |all, reader| {
        let mut stubs = args.selection.steps(all);
        let others = all.steps.len() - stubs.len();
        // The text has what replies cost in its overview, and not as entries.
        stubs.retain(|stub| is_json || !stub.is_usage_of_reply);
        let earlier = args.tail.map_or(0, |tail| stubs.len().saturating_sub(tail));
        let stubs = &stubs[earlier..];
        printer.run(|out| {
            if is_json {
                let document = report::Show::of(report::Conversation::of(all, &[]), earlier);
                return out.json_with_list(&document, "entries", |add| {
                    reader.read(stubs, |step| add(report::Entry::of(all, step)))
                });
            }
            let (edits, width) = (Edits::among(stubs), width());
            out.lines(&heading(all, family.as_ref(), width))?;
            reader.read(stubs, |step| out.lines(&entry(all, step, &edits, width)))
        })?;
        Ok((earlier, others))
    });
    let (earlier, others) = print.await?;
    if earlier > 0 {
        output
            .note(format_args!("earlier entries left out: {earlier}; a larger --tail shows more"));
    }
    if others > 0 {
        output.note(format_args!("entries on other branches: {others}; --all shows them"));
    }
    Ok(Exit::Done)
}

/// The cost with the subagents, and then each of them.
fn subagents(family: &Listed) -> Vec<(&'static str, String)> {
    let together = words::cost(&family.cost_with_subagents());
    let together = together.map(|cost| format!(", {cost} with the session")).unwrap_or_default();
    let each = family.subagents.iter().map(|Listed { session, totals, .. }| {
        let parts =
            [Some(session.session.id.clone()), words::cost(&totals.cost), session.title.clone()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
    });
    let sum = count(family.subagents.len(), "subagent") + &together;
    [sum].into_iter().chain(each).map(|value| ("Subagents", value)).collect()
}

/// The title and the overview.
fn heading(all: &Conversation<Stub>, family: Option<&Listed>, width: Option<usize>) -> Vec<Line> {
    let mut lines = Line::new(Style::Bold, all.title().unwrap_or("Untitled".into())).wrapped(width);
    let rows = [overview(all), family.map(subagents).unwrap_or_default()].concat();
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        let shown = if rows[0].0 == "Problems" { rows.len() } else { VALUES };
        let more = (rows.len() > shown).then(|| format!("and {} more", rows.len() - shown));
        let values = rows.iter().take(shown).map(|row| row.1.clone()).chain(more);
        let rows_of = |value| Line::plain(value).wrapped(width.map(|width| width - 11));
        for (index, row) in values.flat_map(rows_of).enumerate() {
            let label = if index == 0 { rows[0].0 } else { "" };
            lines.push(Line::new(Style::Dim, format!("{label:11}")).followed_by(row));
        }
    }
    lines
}

fn entry(
    all: &Conversation<Stub>,
    step: &Step,
    edits: &Edits<'_>,
    width: Option<usize>,
) -> Vec<Line> {
    let parts = edits.parts(&step.entry);
    let (style, indent) = match step.entry.body {
        Body::Prompt { .. } | Body::Command { .. } => (Style::Name, ""),
        Body::ToolResult { .. } => (Style::Plain, "  "),
        _ if parts.is_empty() => (Style::Dim, ""),
        _ => (Style::Bold, ""),
    };
    let mut lines = Vec::from_iter(indent.is_empty().then(Line::default));
    let heading = Line::new(style, format!("{indent}{}", speaker(&step.entry)));
    let labels = format!("  {}", labels(&step.entry, step.standing));
    lines.extend(heading.with(Style::Dim, labels).wrapped(width));
    let sidecar = all.sidecar(&step.entry).map(|sidecar| size(sidecar.content.bytes()));
    let sidecar = sidecar.map(|size| Part::Remark(format!("`hoarder get` has all {size}")));
    for part in parts.into_iter().chain(sidecar) {
        lines.extend(shortened(&part, &format!("{indent}  "), width));
    }
    lines
}

fn shortened(part: &Part<'_>, indent: &str, width: Option<usize>) -> Vec<Line> {
    let row = |style, text: &str| Line::new(style, format!("{indent}{text}"));
    let cut = width.or(Some(BULK_WIDTH));
    match part {
        Part::Speech(text) => {
            let lines = text.trim_matches('\n').lines();
            lines.flat_map(|line| row(Style::Plain, line).wrapped(width)).collect()
        }
        Part::Bulk(label, text) => {
            let mut rest = text.lines().filter(|line| !line.trim().is_empty());
            let mut rows: Vec<_> = label.iter().map(|label| format!("[{label}]")).collect();
            let start = |line: &str| format!("│ {}", line.chars().take(1000).collect::<String>());
            rows.extend(rest.by_ref().take(BULK_LINES).map(start));
            let more = Some(rest.count()).filter(|more| *more > 0);
            rows.extend(more.map(|more| format!("│ … {}", count(more, "more line"))));
            rows.iter().map(|text| row(Style::Dim, text).clipped(cut)).collect()
        }
        Part::Call(call) => {
            let name = row(Style::Bold, &format!("→ {} ", call.name));
            vec![name.with(Style::Plain, gist(call)).clipped(cut)]
        }
        Part::Remark(text) => row(Style::Dim, &format!("[{text}]")).wrapped(width),
    }
}

/// The command or the path that a call is about, or else all its arguments, on one line.
fn gist(call: &ToolCall) -> String {
    let main = call.command().or_else(|| call.path());
    let text = main.map_or_else(|| call.arguments.to_string(), Into::into);
    text.split_whitespace().take(200).collect::<Vec<_>>().join(" ")
}
