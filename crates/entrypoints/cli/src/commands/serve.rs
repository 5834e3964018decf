use hoarder_web::Viewer;
use serde_json::json;
use session_hoarder::{Error, Hoarder, Result};

use crate::{Exit, output::Output, signals};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: any free port]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
}

pub async fn run(hoarder: Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let (stop, port) = (signals::stop()?, args.port.unwrap_or(0));
    let viewer = Viewer::bind(hoarder, port).await.map_err(|cause| {
        let advice = "Choose another, or leave out --port";
        Error::Refused(format!("cannot listen on port {port}: {cause}. {advice}"))
    })?;
    output.report(|| json!({ "url": viewer.address() }), vec![viewer.address()])?;
    output.note("anyone on this machine who has that address can read your sessions. Ctrl-C stops the viewer");
    if !args.no_open && open::that_detached(viewer.invitation()).is_err() {
        output.note("no browser could be started, so open the address yourself");
    }
    tokio::select! {
        served = viewer.serve() => served?,
        () = stop => {}
    }
    Ok(Exit::Done)
}
