use session_hoarder::{Conversation, Export, Hoarder, Result, Step, report, words};

use super::Selection;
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
        let load = async |hoarder: Hoarder| hoarder.conversation(&selection.session).await;
        let all = downloading(hoarder, selection.download, load).await?;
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
    output.print(&report::text::markdown(all, steps))
}
