//! The blocks of Anthropic's Messages API and of Vercel's AI SDK, which several agents store.

use hoarder_domain::conversation::Block;

use super::Message;
use crate::sources::jsonl::{Object, tree};

impl Message {
    /// Adds a block of a reply, or a result. Says whether the block is of such a type.
    pub fn block(&mut self, block: &Object<'_>) -> bool {
        let first = |keys: [&str; 2]| keys.into_iter().find_map(|key| block.name(key));
        match &*block.kind() {
            "text" => self.text(block.string("text")),
            "thinking" => self.thinking(block.string("thinking")),
            "reasoning" => self.thinking(block.string("text")),
            "redacted_thinking" | "redacted-reasoning" => {}
            "tool_use" | "tool-call" => {
                let arguments = tree(block.json(if block.has("args") { "args" } else { "input" }));
                self.call(first(["id", "toolCallId"]), first(["name", "toolName"]), arguments);
            }
            "tool_result" | "tool-result" => {
                let text =
                    result_text(block, if block.has("result") { "result" } else { "content" });
                let is_error = block.flag("is_error") || block.flag("isError");
                self.result(first(["tool_use_id", "toolCallId"]), text, Some(is_error));
            }
            _ => return false,
        }
        true
    }
}

/// The text and the images in the field `key`, which is a string or a list of blocks.
pub fn text_blocks(holder: &Object<'_>, key: &str) -> Vec<Block> {
    let block = |block: &Object<'_>| match &*block.kind() {
        "text" => Some(Block::Text { text: block.string("text")? }),
        "image" | "document" => {
            let media_type =
                block.string("mimeType").or_else(|| block.object("source").string("media_type"));
            Some(Block::Image { media_type })
        }
        _ => None,
    };
    holder.blocks(key, block)
}

/// A result as text: a string, the text of some blocks, or else every string in its JSON.
pub fn result_text(holder: &Object<'_>, key: &str) -> String {
    let blocks = text_blocks(holder, key);
    if blocks.is_empty() && holder.raw(key).is_some() {
        strings_in(holder.json(key))
    } else {
        Block::text_of(&blocks)
    }
}

/// The strings in some JSON, one to a line. Text that is not JSON is given whole.
pub fn strings_in(json: &str) -> String {
    crate::sources::jsonl::tool_call(None, String::new(), tree(json)).text()
}
