//! The keys that choose a bucket. A fault in them stops uploads and leaves local archiving on.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::{Effect, Problem, keys::Keys};
use crate::replica::Target;

/// The keys of the `s3` block.
const KEYS: [&str; 8] =
    ["targetId", "bucket", "region", "prefix", "endpoint", "profile", "forcePathStyle", "keyFile"];

/// A bucket's settings as entered so far, not yet validated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are those of Target")]
pub struct TargetDraft {
    pub target_id: Option<String>,
    pub bucket: Option<String>,
    pub region: Option<String>,
    pub prefix: Option<String>,
    pub endpoint: Option<String>,
    pub profile: Option<String>,
    pub force_path_style: Option<bool>,
    pub key_file: Option<String>,
}

impl TargetDraft {
    /// The target, by the rules of the settings file, or what is wrong with it. Its name defaults
    /// to `backup`.
    pub fn finish(&self) -> Result<Target, Vec<String>> {
        let target_id = self.target_id.clone().or(Some("backup".into()));
        let text = Self { target_id, ..self.clone() }.json().to_string();
        let mut keys = Keys::parse(Path::new(""), Some(text.as_bytes()))
            .map_err(|problem| vec![problem.message])?;
        let target = read_target(&mut keys).filter(|_| keys.problems.is_empty());
        target.ok_or_else(|| keys.finish().into_iter().map(|problem| problem.message).collect())
    }

    pub(super) fn json(&self) -> Value {
        let mut json = serde_json::json!(self);
        json.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        json
    }
}

impl From<&Target> for TargetDraft {
    fn from(target: &Target) -> Self {
        let Target { id, bucket, region, prefix, endpoint, profile, force_path_style, key_file } =
            target.clone();
        Self {
            target_id: Some(id),
            bucket: Some(bucket),
            region: Some(region),
            prefix: Some(if prefix.is_empty() { "/".into() } else { prefix }),
            endpoint,
            profile,
            force_path_style: Some(force_path_style),
            key_file,
        }
    }
}

/// What the file says about the bucket, valid or not. A value that is not a string becomes an empty
/// one, which is not valid either.
pub(super) fn as_written(keys: &Keys<'_>) -> TargetDraft {
    let value = |key| keys.values.get("s3")?.get(key);
    let text = |key| value(key).map(|value| value.as_str().unwrap_or_default().to_owned());
    TargetDraft {
        target_id: text("targetId"),
        bucket: text("bucket"),
        region: text("region"),
        prefix: text("prefix"),
        endpoint: text("endpoint"),
        profile: text("profile"),
        force_path_style: value("forcePathStyle").and_then(Value::as_bool),
        key_file: text("keyFile"),
    }
}

/// Removes the keys that seem meant for the bucket but would not be read, and returns a problem for
/// each. Ignoring a mistyped or misplaced endpoint would send the data to Amazon.
pub(super) fn take_strays(keys: &mut Keys<'_>) -> Vec<Problem> {
    let before = keys.problems.len();
    if let Some(Value::Object(s3)) = keys.values.get_mut("s3") {
        let unknown: Vec<_> =
            s3.keys().filter(|key| !KEYS.contains(&key.as_str())).cloned().collect();
        s3.retain(|key, _| KEYS.contains(&key.as_str()));
        for key in unknown {
            keys.report(&format!("s3.{key}"), Effect::StopsUploads, "is not a setting");
        }
        for key in KEYS.into_iter().flat_map(|key| [key.to_owned(), format!("s3.{key}")]) {
            keys.refuse(&key, Effect::StopsUploads, r#"belongs inside the "s3" object"#);
        }
    }
    keys.problems[before..].to_vec()
}

/// The configured target, and whether `storageTarget` asks for one.
pub(super) fn read(keys: &mut Keys<'_>) -> (Option<Target>, bool) {
    keys.effect = Effect::StopsUploads;
    let choice =
        keys.text("storageTarget", r#""local" or "s3""#, |it| matches!(it, "local" | "s3"));
    let selected = choice.as_deref() == Some("s3");
    if selected {
        keys.require("s3");
    }
    let target = keys.nested("s3", "s3.").and_then(|mut s3| {
        let target = read_target(&mut s3).filter(|_| s3.problems.is_empty());
        keys.problems.extend(s3.finish());
        target
    });
    (target, selected)
}

fn read_target(s3: &mut Keys<'_>) -> Option<Target> {
    for key in ["targetId", "bucket", "region"] {
        s3.require(key);
    }
    let id = s3.text("targetId", "1-64 letters, digits or ._-", |id| is_word(id, 64, "._-"));
    let bucket = s3.text("bucket", "a bucket's name", |name| is_word(name, 255, "._-"));
    let region = s3.text("region", "a region's name", |name| is_word(name, 128, "._-"));
    let prefix = s3.text("prefix", "a key prefix with no . or .. part and no backslash", |text| {
        let odd = |c: char| c == '\\' || c.is_control();
        !text.is_empty() && !text.contains(odd) && parts(text).all(|it| !matches!(it, "." | ".."))
    });
    let rule = "an http(s) URL with no user, password, query or fragment";
    let endpoint = s3.text("endpoint", rule, is_endpoint);
    let profile = s3.text("profile", "an AWS profile's name", |it| is_word(it, 128, "_+=,.@-"));
    let force_path_style = s3.flag("forcePathStyle").unwrap_or(false);
    let key_file = s3.text("keyFile", "a path", super::is_path);
    let prefix =
        parts(prefix.as_deref().unwrap_or("session-hoarder")).collect::<Vec<_>>().join("/");
    let (id, bucket, region) = (id?, bucket?, region?);
    Some(Target { id, bucket, region, prefix, endpoint, profile, force_path_style, key_file })
}

fn parts(prefix: &str) -> impl Iterator<Item = &str> {
    prefix.split('/').map(str::trim).filter(|part| !part.is_empty())
}

/// Starts with a letter or digit, and continues with those or with `marks`.
fn is_word(text: &str, longest: usize, marks: &str) -> bool {
    text.len() <= longest
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn is_endpoint(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    })
}
