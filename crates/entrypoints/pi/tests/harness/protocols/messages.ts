import { type Content, event, type Message, type Protocol, type Reply, spoken, textOf } from "./protocol.ts";

interface Block {
  readonly type: string;
  readonly text?: string;
  readonly content?: Content;
}

/** Anthropic's Messages, which Claude Code speaks. */
export const MESSAGES: Protocol = {
  path: "/v1/messages",

  read: ({ messages }: { messages: { role: string; content: string | Block[] }[] }) =>
    messages.flatMap(({ role, content }) => (typeof content === "string" ? spoken(role, content) : content.map((it) => read(role, it)))),

  write(reply, id) {
    const usage = { input_tokens: ("text" in reply && reply.promptTokens) || 100, output_tokens: 0 };
    const [block, delta] = written(reply, id);
    return [
      event("message_start", { message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } }),
      event("content_block_start", { index: 0, content_block: block }),
      event("content_block_delta", { index: 0, delta }),
      event("content_block_stop", { index: 0 }),
      event("message_delta", { delta: { stop_reason: "text" in reply ? "end_turn" : "tool_use" }, usage: { output_tokens: 10 } }),
      event("message_stop"),
    ];
  },
};

function read(role: string, { type, text = "", content }: Block): Message {
  return type === "tool_result" ? { role: "tool", text: textOf(content) } : spoken(role, text);
}

function written(reply: Reply, id: string): [block: object, delta: object] {
  if ("text" in reply) return [{ type: "text", text: "" }, { type: "text_delta", text: reply.text }];
  const [name, given] = "bash" in reply ? ["Bash", { command: reply.bash }] : [reply.tool, reply.with];
  return [{ type: "tool_use", id: `toolu_${id}`, name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(given) }];
}
