//! Cursor keeps keys among the fields of a chat, even inside strings that hold JSON.

use serde_json::Value;

use crate::sources::{containers::Result, jsonl::mend_surrogates};

/// Fields that hold a key, an account or an encoded copy of either.
const FIELDS: [&str; 4] =
    ["repositoryInfo", "toolCallBinary", "conversationState", "orthogonalTransformSeed"];
const ENDINGS: [&str; 5] = ["encryptionkey", "authtoken", "accesstoken", "refreshtoken", "apikey"];

/// A record without those fields.
pub fn without_secrets(json: &str) -> Result<Value> {
    let mut record = serde_json::from_str(&mend_surrogates(json))?;
    strip(&mut record);
    Ok(record)
}

/// Says whether it removed anything.
fn strip(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => items.iter_mut().fold(false, |any, item| strip(item) | any),
        Value::Object(fields) => {
            let before = fields.len();
            fields.retain(|key, _| {
                !FIELDS.contains(&&**key)
                    && !ENDINGS.iter().any(|end| key.to_lowercase().ends_with(end))
            });
            let is_shorter = fields.len() < before;
            fields.iter_mut().fold(is_shorter, |any, (key, value)| {
                any | if key == "params" { strip_text(value) } else { strip(value) }
            })
        }
        _ => false,
    }
}

fn strip_text(value: &mut Value) -> bool {
    let Some(mut inner) = value.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok())
    else {
        return strip(value);
    };
    let is_changed = strip(&mut inner);
    if is_changed {
        *value = inner.to_string().into();
    }
    is_changed
}
