use std::io::{self, IsTerminal, Write};

use session_hoarder::{Hoarder, Result};

use crate::{
    Exit,
    args::Download,
    commands::downloading,
    output::{Output, SafeWriter},
};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// Use this revision [default: the latest that its agent can open]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    #[command(flatten)]
    download: Download,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let out = || -> Box<dyn Write + Send> {
        match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(SafeWriter::new(terminal)),
            pipe => Box::new(pipe),
        }
    };
    let cat = async |hoarder: Hoarder| hoarder.cat(&args.session, args.revision, out()).await;
    let (_, notices) = downloading(hoarder, args.download, cat).await?;
    notices.iter().for_each(|notice| output.note(notice));
    Ok(Exit::Done)
}
