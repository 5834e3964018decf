//! The bytes of an image, which a conversation leaves in the archive until they are asked for.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use hoarder_domain::{archive::Catalog, conversation::Block};
use serde_json::{Deserializer, Value};

use super::{Bytes, Conversation, Span, Step};
use crate::{Result, archive::Archive};

/// The fields that lead to a message's blocks, in any agent's lines. Others may repeat an image.
const HOLDERS: [&str; 7] =
    ["message", "payload", "attachment", "prompt", "content", "output", "attachments"];
/// Where a block has its bytes.
const DATA: [&str; 4] = ["/data", "/source/data", "/image_url", "/content"];

/// Whether the string in a JSON `field` is an image, a signature or encrypted reasoning, and no text.
pub(super) fn is_encoded(field: &str, value: &str) -> bool {
    let is_base64 = || {
        let data = value.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
        let data = data.map_or(value, |(_, data)| data);
        data.len() >= 64
            && data.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/=".contains(&c))
            && !data.bytes().all(|c| c.is_ascii_hexdigit())
    };
    match field {
        "signature" | "thinkingSignature" | "textSignature" | "thoughtSignature"
        | "encrypted_content" => !value.contains(' ') || value.starts_with('{'),
        "data" | "base64" | "image_url" | "content" => is_base64(),
        _ => false,
    }
}

/// One of the images on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRef {
    span: Span,
    index: usize,
}

impl Conversation {
    /// The image that is the block `block` of the step at `position`, if that is one.
    pub fn image(&self, position: usize, block: usize) -> Option<ImageRef> {
        let is_image = |block: &&Block| matches!(block, Block::Image { .. });
        let Step { entry, span, .. } = self.steps.get(position)?;
        entry.content().get(block).filter(is_image)?;
        let on_its_line = self.steps[..position].iter().rev().take_while(|it| it.span == *span);
        let before = on_its_line.flat_map(|it| it.entry.content()).chain(&entry.content()[..block]);
        Some(ImageRef { span: *span, index: before.filter(is_image).count() })
    }
}

/// Reads an image from its line, with no download. There is none if the line only has its address.
pub fn read_image(
    archive: &Archive,
    catalog: &Catalog,
    image: ImageRef,
) -> Result<Option<Vec<u8>>> {
    let Span { revision, offset, length } = image.span;
    let Some(revision) = catalog.revision(revision) else { return Ok(None) };
    let mut line = Vec::new();
    Bytes::of(archive, catalog, revision, offset)?.read(
        archive,
        offset..offset + length,
        &mut |piece| {
            line.extend_from_slice(piece);
            Ok(())
        },
    )?;
    // Several entries can share a line.
    let text = String::from_utf8_lossy(&line);
    let line = Deserializer::from_str(&text).into_iter::<Value>().map_while(Result::ok).collect();
    Ok(images(&line).get(image.index).copied().and_then(decode))
}

fn images(line: &Value) -> Vec<&Value> {
    let (mut found, mut pending) = (Vec::new(), vec![line]);
    while let Some(value) = pending.pop() {
        match (value, value["type"].as_str()) {
            (Value::Array(items), _) => pending.extend(items.iter().rev()),
            (_, Some("image" | "input_image" | "document")) => found.push(value),
            _ => pending.extend(HOLDERS.iter().rev().filter_map(|key| value.get(key))),
        }
    }
    found
}

fn decode(block: &Value) -> Option<Vec<u8>> {
    let data = DATA.iter().find_map(|path| block.pointer(path)?.as_str())?;
    let encoded = data.split_once(";base64,").map_or(data, |(_, it)| it);
    STANDARD_NO_PAD.decode(encoded.replace(['\n', '\r', '='], "")).ok()
}
