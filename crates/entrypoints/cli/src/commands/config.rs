use clap::Subcommand;
use serde_json::{Value, json};
use session_hoarder::{Config, Environment, Error, Result, Sources, report::path_text};

use super::{open, sources};
use crate::{Exit, output::Output};

#[derive(Subcommand)]
pub enum Args {
    /// Choose which agents' sessions are archived
    Sources {
        #[command(subcommand)]
        action: Option<sources::Action>,
    },
    /// Print the current value of one setting, or of all
    Get {
        /// A key, such as debounceMs or s3.bucket
        key: Option<String>,
    },
    /// Change one setting
    Set {
        /// A key, such as debounceMs
        key: String,
        /// The value as JSON. Text needs no quotes
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Print the path of the settings file
    Path,
}

pub async fn run(args: Args, output: &Output) -> Result<Exit> {
    let config = Config::of(&Environment::from_process()?);
    match args {
        Args::Sources { action } => {
            sources::run(&open(output)?, action.unwrap_or(sources::Action::List), output).await?;
        }
        Args::Get { key } => return get(&config, key.as_deref(), output),
        Args::Set { key, value } if key == "sources" => {
            let rule = r#""sources" must be auto or a list of agents, such as pi,claude"#;
            let chosen = Sources::parse(&value).ok_or_else(|| Error::Refused(rule.into()))?;
            sources::set(&open(output)?, chosen, output).await?;
        }
        Args::Set { key, value } => set(&config, &key, &value, output)?,
        Args::Path => {
            let path = path_text(config.path());
            output.report(|| json!({ "path": path }), vec![path.clone()])?;
        }
    }
    Ok(Exit::Done)
}

fn get(config: &Config, key: Option<&str>, output: &Output) -> Result<Exit> {
    let settings = config.read()?;
    settings.problems.iter().for_each(|problem| output.warn(problem));
    let Some(key) = key else {
        let all = settings.values();
        let lines =
            all.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}"));
        output.report(|| all.clone(), lines.collect())?;
        return Ok(Exit::Done);
    };
    let unknown =
        || Error::Refused(format!("{key:?} is not a setting; `hoarder config get` lists them"));
    let value = settings.value(key).ok_or_else(unknown)?;
    let lines = match &value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    };
    output.report(|| value.clone(), lines)?;
    Ok(if value.is_null() { Exit::Negative } else { Exit::Done })
}

fn set(config: &Config, key: &str, value: &str, output: &Output) -> Result<()> {
    config.set(key, value)?;
    let settings = config.read()?;
    settings.problems.iter().for_each(|problem| output.warn(problem));
    if key == "storageRoot" {
        output.note("the existing archive was not moved. A relative path is resolved from the settings file's folder");
    }
    let value = settings.value(key).unwrap_or_default();
    output.report(|| json!({ "key": key, "value": value }), vec![format!("{key} = {value}")])
}
