use std::io::{self, IsTerminal, Write};

use session_hoarder::{Hoarder, Result};

use super::downloading;
use crate::{
    Exit, args,
    output::{Output, SafeWriter},
};

pub async fn run(hoarder: &Hoarder, args: args::Cat, output: &Output) -> Result<Exit> {
    let out = || -> Box<dyn Write + Send> {
        match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(SafeWriter::new(terminal)),
            pipe => Box::new(pipe),
        }
    };
    let cat = async |it: Hoarder| it.cat(&args.session, args.revision, out()).await;
    let (_, notices) = downloading(hoarder, args.download, cat).await?;
    notices.iter().for_each(|notice| output.note(notice));
    Ok(Exit::Done)
}
