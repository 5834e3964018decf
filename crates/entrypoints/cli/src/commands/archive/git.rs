use serde_json::json;
use session_hoarder::{Hoarder, Result, report::path_text};

use crate::{Exit, output::Output};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Switch {
    Enable,
    Disable,
}

pub async fn run(hoarder: &Hoarder, switch: Switch, output: &Output) -> Result<Exit> {
    let enabled = switch == Switch::Enable;
    let file = hoarder.set_git_catalog(".", enabled).await?;
    let (state, effect) = match switch {
        Switch::Enable => ("on", "Each checkpoint writes one to .pi/session-hoarder/catalog/"),
        Switch::Disable => ("off", "Existing catalogs are kept"),
    };
    let lines = vec![format!("Git catalogs are {state} in {}", file.display()), effect.into()];
    output
        .report(|| json!({ "gitCatalogEnabled": enabled, "settings": path_text(&file) }), lines)?;
    Ok(Exit::Done)
}
