import { type Content, event, type Protocol, type Reply, spoken, textOf } from "./protocol.ts";

interface Item {
  readonly type: string;
  readonly role?: string;
  readonly content?: Content;
  readonly output?: Content;
}

/** OpenAI's Responses, which Codex speaks. */
export const RESPONSES: Protocol = {
  path: "/v1/responses",

  read: ({ input }: { input: Item[] }) =>
    input.map(({ type, role = "assistant", content, output }) =>
      type === "function_call_output" ? { role: "tool", text: textOf(output) } : spoken(isTask(type, content) ? "user" : role, textOf(content)),
    ),

  write(reply, id) {
    const response = { id: `resp_${id}`, model: "scripted" };
    const usage = { input_tokens: ("text" in reply && reply.promptTokens) || 100, output_tokens: 10 };
    return [
      event("response.created", { response }),
      event("response.output_item.done", { output_index: 0, item: item(reply, id) }),
      event("response.completed", { response: { ...response, usage: { ...usage, total_tokens: usage.input_tokens + usage.output_tokens } } }),
    ];
  },
};

/** A subagent's task is its prompt. */
function isTask(type: string, content: Content): boolean {
  return type === "agent_message" && textOf(content).includes("NEW_TASK");
}

function item(reply: Reply, id: string): object {
  if ("text" in reply) return { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: reply.text }] };
  // Codex's tools for scripts and patches take plain text.
  if ("tool" in reply && "input" in reply.with) return { type: "custom_tool_call", id: `ctc_${id}`, call_id: id, name: reply.tool, input: reply.with.input };
  const namespace = "tool" in reply ? reply.namespace : undefined;
  const [name, given] = "bash" in reply ? ["exec_command", { cmd: reply.bash }] : [reply.tool, reply.with];
  return { type: "function_call", id: `fc_${id}`, call_id: id, name, namespace, arguments: JSON.stringify(given) };
}
