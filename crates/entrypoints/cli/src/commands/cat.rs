use std::io::{self, IsTerminal, Write};

use session_hoarder::{Hoarder, Result};

use crate::{
    Exit, args,
    output::{Output, SafeWriter},
};

pub async fn run(hoarder: &Hoarder, args: args::Cat, output: &Output) -> Result<Exit> {
    let out: Box<dyn Write + Send> = match io::stdout() {
        terminal if terminal.is_terminal() => Box::new(SafeWriter::new(terminal)),
        pipe => Box::new(pipe),
    };
    let (_, notices) = hoarder.cat(&args.session, args.revision, out).await?;
    notices.iter().for_each(|notice| output.note(notice));
    Ok(Exit::Done)
}
