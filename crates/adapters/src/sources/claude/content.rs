//! The blocks of a message, which are those of Anthropic's Messages API.

use hoarder_domain::conversation::Block;

use crate::sources::jsonl::{Object, tool_call, tree_among};

/// The content in the field `key`: a string, or a list of blocks.
pub fn blocks(holder: &Object<'_>, key: &str) -> Vec<Block> {
    match holder.string(key) {
        Some(text) => vec![Block::Text { text }],
        None => blocks_of(&holder.list(key)),
    }
}

pub fn blocks_of(parts: &[Object<'_>]) -> Vec<Block> {
    parts.iter().map(|part| block(part, parts.len())).collect()
}

fn block(part: &Object<'_>, block_count: usize) -> Block {
    let string = |key| part.string(key).unwrap_or_default();
    match &*part.kind() {
        "text" => Block::Text { text: string("text") },
        "thinking" | "redacted_thinking" => Block::Thinking { text: string("thinking") },
        "image" | "document" => {
            Block::Image { media_type: part.object("source").string("media_type") }
        }
        "tool_use" | "server_tool_use" => {
            let arguments = tree_among(block_count, part.json("input"));
            Block::ToolCall(tool_call(part.name("id"), string("name"), arguments))
        }
        _ => Block::Other { kind: part.string("type") },
    }
}
