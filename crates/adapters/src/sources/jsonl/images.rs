//! Finds the bytes of an image on a line.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::{Deserializer, Value};

/// The fields that lead to a message's blocks. Other fields may repeat an image.
const BLOCK_FIELDS: [&str; 8] =
    ["message", "payload", "attachment", "prompt", "content", "parts", "output", "attachments"];
/// Where a block has its bytes.
const DATA_POINTERS: [&str; 7] =
    ["/data", "/source/data", "/image_url", "/content", "/url", "/inlineData/data", "/data/Data"];

/// The image with this `index` among those on the line.
pub fn image(line: &[u8], index: usize) -> Option<Vec<u8>> {
    // Several entries can share a line.
    let text = String::from_utf8_lossy(line);
    let entries =
        Deserializer::from_str(&text).into_iter::<Value>().map_while(Result::ok).collect();
    let block = *image_blocks(&entries).get(index)?;
    let data = DATA_POINTERS.iter().find_map(|pointer| block.pointer(pointer)?.as_str())?;
    let encoded = data.split_once(";base64,").map_or(data, |(_, encoded)| encoded);
    STANDARD_NO_PAD.decode(encoded.replace(['\n', '\r', '='], "")).ok()
}

fn image_blocks(entries: &Value) -> Vec<&Value> {
    let (mut found, mut pending) = (Vec::new(), vec![entries]);
    while let Some(value) = pending.pop() {
        match (value, value["type"].as_str()) {
            (Value::Array(items), _) => pending.extend(items.iter().rev()),
            (_, Some("image" | "input_image" | "document" | "binary")) => found.push(value),
            (_, Some("file")) if value["url"].as_str().is_some_and(is_inline) => found.push(value),
            _ if value.get("inlineData").is_some() => found.push(value),
            _ => pending.extend(BLOCK_FIELDS.iter().rev().filter_map(|key| value.get(key))),
        }
    }
    found
}

/// Whether a URL holds its own bytes.
pub fn is_inline(url: &str) -> bool {
    url.starts_with("data:")
}
