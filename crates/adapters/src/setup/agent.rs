//! The MCP server's entry in an agent's settings.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::{
    Cancel, Error, Result,
    setup::ports::{Added, Registration},
    sources::{Launch, McpCommands, McpSettings, SERVER_NAME},
};
use serde_json::{Map, Value};

use super::{LocalMachine, command, file, json::Json, toml::Toml};

const BOM: &str = "\u{feff}";

/// The language of a settings file. An error says what is wrong with the text.
pub trait Syntax {
    /// The top-level values. Any but that of `key` may be a digest, which serves only to compare it.
    fn parse(&self, text: &str, key: &str) -> Result<Map<String, Value>, String>;

    /// One top-level value.
    fn get(&self, text: &str, key: &str) -> Result<Option<Value>, String> {
        Ok(self.parse(text, key)?.remove(key))
    }

    /// Whether the text has nothing that an agent would lose or move by rewriting it.
    fn is_plain(&self, text: &str) -> bool;

    /// Adds `key` to a top-level table that lacks it, and creates the table if needed.
    fn insert(&self, text: &str, table: &str, key: &str, value: &Value) -> Result<String, String>;

    /// Tells the user how to do the same in `file`.
    fn instructions(&self, file: &Path, table: &str, key: &str, value: &Value) -> String;

    /// Removes `key` from a top-level table, or from the top level.
    fn remove(&self, text: &str, table: Option<&str>, key: &str) -> Result<String, String>;
}

pub struct AgentEntry {
    machine: LocalMachine,
    settings: McpSettings,
}

impl AgentEntry {
    pub fn new(machine: &LocalMachine, settings: &McpSettings, file: Option<&Path>) -> Self {
        let in_file = |file: PathBuf, commands| Self {
            machine: machine.clone(),
            settings: McpSettings { file, commands, ..settings.clone() },
        };
        let has_entry =
            |file: &&PathBuf| matches!(in_file((*file).clone(), None).read(), Ok(Some(_)));
        let found = || settings.other_files.iter().find(has_entry).map(PathBuf::as_path);
        let file = file.or_else(found).unwrap_or(&settings.file);
        // The agent's commands change only the file that it would choose itself.
        in_file(file.into(), settings.commands.filter(|_| file == settings.file))
    }

    fn syntax(&self) -> &'static dyn Syntax {
        if self.file().extension().is_some_and(|it| it == "toml") { &Toml } else { &Json }
    }

    fn invalid(&self, reason: String) -> Error {
        Error::ForeignSettings { path: self.file().into(), reason }
    }

    /// The file's BOM and its text. Both are empty if there is no file.
    fn text(&self) -> Result<(&'static str, String)> {
        let text = file::read(self.file())?.unwrap_or_default();
        Ok(match text.strip_prefix(BOM) {
            Some(rest) => (BOM, rest.into()),
            None => ("", text),
        })
    }

    fn servers_in(&self, text: &str) -> Result<Option<Map<String, Value>>> {
        let table = self.settings.table;
        match self.syntax().get(text, table).map_err(|reason| self.invalid(reason))? {
            None => Ok(None),
            Some(Value::Object(servers)) => Ok(Some(servers)),
            Some(_) => Err(self.invalid(format!("its \"{table}\" is not a table of servers"))),
        }
    }

    /// The agent's commands, unless they would spoil the file. Between them, the agents replace a
    /// symlink with a file, drop a BOM, mix line ends, lay out commented settings again, and save
    /// another server's `$VARIABLE` as its value.
    fn commands(&self) -> Option<McpCommands> {
        let commands = self.settings.commands.filter(|it| command::find(it.program).is_some())?;
        let (bom, text) = self.text().ok()?;
        let servers = self.servers_in(&text).ok()?.unwrap_or_default();
        let has_variable = servers.values().any(|server| server.to_string().contains('$'));
        let is_plain = text.is_empty() || (self.syntax().is_plain(&text) && !has_variable);
        (is_plain && bom.is_empty() && !text.contains('\r') && !self.file().is_symlink())
            .then_some(commands)
    }

    /// Runs one of the agent's commands, and gives the file its mode back.
    fn run(&self, program: &str, arguments: &[impl AsRef<str>], cancel: &Cancel) -> Result<()> {
        let (path, before) = (self.file(), fs::metadata(self.file()));
        file::check_writable(path)?;
        // Codex refuses a `CODEX_HOME` that does not exist.
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io("create", path))?;
        self.machine.run(program, arguments, cancel)?;
        let restored = before.map_or(Ok(()), |old| fs::set_permissions(path, old.permissions()));
        restored.map_err(Error::io("write", path))
    }

    /// Removes the entry with the agent's command, if there are both.
    fn remove_by_command(&self, cancel: &Cancel) -> Result<()> {
        match self.commands() {
            Some(McpCommands { program, remove: Some(arguments), .. })
                if self.read()?.is_some() =>
            {
                self.run(program, arguments, cancel)
            }
            _ => Ok(()),
        }
    }

    /// Makes the file have `entry`, or none. With `tidy` an empty table is removed.
    fn edit(&self, entry: Option<&Value>, tidy: bool) -> Result<()> {
        let (syntax, table, (bom, text)) = (self.syntax(), self.settings.table, self.text()?);
        let servers = self.servers_in(&text)?.unwrap_or_default();
        let edit = || {
            let mut edited = Cow::from(&text);
            if servers.contains_key(SERVER_NAME) {
                edited = syntax.remove(&edited, Some(table), SERVER_NAME)?.into();
            }
            if let Some(entry) = entry {
                edited = syntax.insert(&edited, table, SERVER_NAME, entry)?.into();
            } else if tidy && servers.keys().all(|name| name == SERVER_NAME) {
                edited = syntax.remove(&edited, None, table)?.into();
            }
            let (others, _) = split(syntax.parse(&text, table)?, table);
            match split(syntax.parse(&edited, table)?, table) == (others, entry.cloned()) {
                true => Ok(edited),
                false => Err(format!("\"{table}\" or \"{SERVER_NAME}\" is in it more than once")),
            }
        };
        let edited = edit().map_err(|reason| self.invalid(reason))?;
        if edited == text { Ok(()) } else { file::write(self.file(), &[bom, &edited].concat()) }
    }
}

impl Registration for AgentEntry {
    fn file(&self) -> &Path {
        &self.settings.file
    }

    fn is_available(&self, _cancel: &Cancel) -> bool {
        self.file().exists()
            || self.settings.commands.is_some_and(|it| command::find(it.program).is_some())
    }

    fn read(&self) -> Result<Option<Value>> {
        let servers = self.servers_in(&self.text()?.1)?;
        Ok(servers.and_then(|mut servers| servers.remove(SERVER_NAME)).map(without_empty_fields))
    }

    fn has_table(&self) -> bool {
        matches!(self.text().and_then(|(_, text)| self.servers_in(&text)), Ok(Some(_)))
    }

    fn entry(&self, launch: &Launch) -> Value {
        without_empty_fields((self.settings.entry)(launch))
    }

    fn command(&self, launch: &Launch) -> Option<String> {
        self.commands().map(|it| command::line(it.program, &(it.add)(launch)))
    }

    fn instructions(&self, launch: &Launch) -> String {
        self.syntax().instructions(
            self.file(),
            self.settings.table,
            SERVER_NAME,
            &self.entry(launch),
        )
    }

    fn write(&self, launch: &Launch, cancel: &Cancel) -> Result<()> {
        let entry = Some(self.entry(launch));
        if self.read()? != entry
            && let Some(commands) = self.commands()
        {
            // Claude Code does not replace an entry.
            self.remove_by_command(cancel)?;
            self.run(commands.program, &(commands.add)(launch), cancel)?;
        }
        // Even its own command can get it wrong: Gemini CLI's cuts a variable's value at a `=`.
        if self.read()? == entry { Ok(()) } else { self.edit(entry.as_ref(), false) }
    }

    fn remove(&self, added: &Added, cancel: &Cancel) -> Result<()> {
        self.remove_by_command(cancel)?;
        self.edit(None, added.table)?;
        if !added.file || !self.file().is_file() || self.file().is_symlink() {
            return Ok(());
        }
        // OpenCode adds `$schema` to each file that it reads.
        let (syntax, (_, text)) = (self.syntax(), self.text()?);
        let rest = syntax.remove(&text, None, "$schema").map_err(|reason| self.invalid(reason))?;
        let is_vacant = rest.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_vacant { file::remove(self.file()) } else { Ok(()) }
    }
}

/// Everything in some settings but Hoarder's entry, and that entry.
fn split(
    mut settings: Map<String, Value>,
    table: &str,
) -> ([Map<String, Value>; 2], Option<Value>) {
    let mut servers = match settings.remove(table) {
        Some(Value::Object(servers)) => servers,
        _ => Map::new(),
    };
    let entry = servers.remove(SERVER_NAME);
    ([settings, servers], entry)
}

/// Some agents write an empty `env`, and others leave it out.
fn without_empty_fields(mut entry: Value) -> Value {
    if let Some(fields) = entry.as_object_mut() {
        fields.retain(|_, value| !value.as_object().is_some_and(Map::is_empty));
    }
    entry
}
