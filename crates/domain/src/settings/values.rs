//! The user's settings by their keys, for reading and changing them one at a time.

use std::path::Path;

use serde_json::{Value, json};

use super::{Settings, TargetDraft};

impl Settings {
    /// Every key with the value that is in force, as a JSON object.
    pub fn values(&self) -> Value {
        json!({
            "enabled": self.enabled,
            "sources": self.sources.json(),
            "storageRoot": self.storage_root.as_deref().unwrap_or("session-hoarder"),
            "debounceMs": self.timings.debounce.as_millis() as u64,
            "shutdownTimeoutMs": self.timings.shutdown_timeout.as_millis() as u64,
            "projectDatabase": self.project_database,
            "disabledTools": self.disabled_tools,
            "prices": self.prices.own().json(),
            "retrievalConfirmationBytes": self.retrieval_confirmation_bytes,
            "autoPull": self.auto_pull,
            "machineName": self.machine_name,
            "storageTarget": if self.s3_selected { "s3" } else { "local" },
            "s3": self.target.as_ref().map(TargetDraft::from),
        })
    }

    /// The value of one key, such as `debounceMs`, `s3.bucket` or `prices.MODEL`, if that is a
    /// setting.
    pub fn value(&self, key: &str) -> Option<Value> {
        if let Some(model) = key.strip_prefix("prices.") {
            return Some(json!(self.prices.own().get(model)));
        }
        let Some(key) = key.strip_prefix("s3.") else { return self.values().get(key).cloned() };
        json!(self.target.as_ref().map(TargetDraft::from).unwrap_or_default()).get(key).cloned()
    }
}

/// A key with a value that is valid for it, and that sends no data anywhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub(super) key: String,
    pub(super) value: Value,
}

impl Assignment {
    /// Reads what a person types: JSON, or the bare text where the key takes text. Fails with the
    /// reason.
    pub fn parse(key: &str, text: &str) -> Result<Self, String> {
        let read =
            |text: &[u8]| Settings::parse(Path::new(""), Some(text)).map_err(|it| it.message);
        let usual = read(b"")?.value(key).ok_or_else(|| format!("{key:?} is not a setting"))?;
        if key == "s3" || key.starts_with("s3.") || (key == "storageTarget" && text != "local") {
            return Err(format!(
                "{key:?} decides where sessions are uploaded, so it is set by `hoarder storage`, \
                 which asks for your consent"
            ));
        }
        let value = match serde_json::from_str(text) {
            Ok(value) if !(usual.is_string() || key == "machineName") || key == "sources" => value,
            _ => Value::from(text),
        };
        let file = match key.strip_prefix("prices.") {
            Some(model) => json!({ "prices": { model: value } }),
            None => json!({ key: value }),
        };
        match read(file.to_string().as_bytes())?.problems.pop() {
            Some(problem) => Err(problem.message),
            None => Ok(Self { key: key.into(), value }),
        }
    }
}
