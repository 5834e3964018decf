use session_hoarder::{Conversation, Export, Hoarder, Result, Step, report, words};

use super::{
    Selection,
    parts::{Part, labels, overview, speaker, with_edits},
};
use crate::{
    Exit,
    commands::downloading,
    output::{Output, count},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The output format
    #[arg(long, default_value = "markdown")]
    format: Format,
    /// Include secrets, and text that was later removed from the session's file
    #[arg(long)]
    unmasked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let selection = &args.selection;
    let format = if output.is_json() { Format::Json } else { args.format };
    if args.unmasked {
        let all = selection.load(hoarder).await?;
        write(&all, &selection.steps(&all), None, format, output)?;
        return Ok(Exit::Done);
    }
    let export = async |hoarder: Hoarder| hoarder.export(&selection.session, selection.all).await;
    let export = downloading(hoarder, selection.download, export).await?;
    write(&export.conversation, &export.steps(), Some(&export), format, output)?;

    if export.masked > 0 {
        let secrets = count(export.masked, "secret");
        output.note(format_args!("masked {secrets}; --unmasked prints the exact text"));
    }
    if export.removed > 0 {
        let entries = if export.removed == 1 { "entry" } else { "entries" };
        let removed = words::number(export.removed);
        output.note(format_args!(
            "left out {removed} {entries} that a rewrite removed; --unmasked prints everything"
        ));
    }
    if let Some(error) = &export.unchecked {
        output.warn(format_args!(
            "cannot check whether text was removed from its parent or its forks: {error}"
        ));
    }
    Ok(Exit::Done)
}

fn write(
    all: &Conversation,
    steps: &[&Step],
    export: Option<&Export>,
    format: Format,
    output: &Output,
) -> Result<()> {
    if format == Format::Json {
        let document = report::Export::of(report::Conversation::of(all, steps), export);
        return Output::new(true).report(|| document, Vec::new());
    }
    output.print(&markdown(all, steps))
}

/// Whatever comes from the session is fenced or escaped, so none of it becomes markup.
fn markdown(all: &Conversation, steps: &[&Step]) -> String {
    let mut text = format!("# {}\n\n", escaped(&all.title().unwrap_or("Untitled".into())));
    for (label, value) in overview(all) {
        text += &format!("- {label}: {}\n", escaped(&value));
    }
    for (step, parts) in with_edits(steps) {
        let (speaker, labels) = (speaker(&step.entry), labels(&step.entry, step.standing));
        text += &format!("\n## {}\n\n{}\n", escaped(&speaker), escaped(&labels));
        for part in parts {
            text += &match part {
                Part::Speech(text) | Part::Bulk(None, text) => fenced("text", &text),
                Part::Bulk(Some(label), text) => remark(&label) + &fenced("text", &text),
                Part::Call(call) => {
                    remark(&format!("call to {}", call.name))
                        + &fenced("json", &format!("{:#}", call.arguments))
                }
                Part::Remark(text) => remark(&text),
            };
        }
        text.extend(step.raw.as_deref().map(|raw| fenced("json", raw)));
    }
    text
}

fn remark(text: &str) -> String {
    format!("\n*{}*\n", escaped(text))
}

/// The fence is longer than any run of backticks in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, text) = ("`".repeat(longest.max(2) + 1), text.replace("\r\n", "\n"));
    format!("\n{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        escaped.extend("\\`*_[]<>&#|~$".contains(c).then_some('\\').into_iter().chain([c]));
    }
    escaped
}
