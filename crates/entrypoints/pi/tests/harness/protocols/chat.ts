import { type Content, type Protocol, type Reply, textOf } from "./protocol.ts";

/** OpenAI's chat completions, which Pi is set up to speak. A reply reports usage only if its step has some. */
export const CHAT: Protocol = {
  path: "/v1/chat/completions",

  read: ({ messages }: { messages: { role: string; content: Content }[] }) =>
    messages.map(({ role, content }) => ({ role, text: textOf(content) })),

  write: (reply, id) =>
    written(reply, id, "text" in reply && reply.promptTokens ? { prompt_tokens: reply.promptTokens, completion_tokens: 1 } : undefined),
};

/** The same with usage in every reply, for OpenCode. */
export const METERED_CHAT: Protocol = {
  ...CHAT,
  path: "/metered/chat/completions",
  write: (reply, id) => written(reply, id, { prompt_tokens: 100, completion_tokens: 10 }),
};

function written(reply: Reply, id: string, usage: object | undefined): string[] {
  const only = (delta: object, finish: string): string[] => [
    `data: ${JSON.stringify({ id, usage, choices: [{ index: 0, delta, finish_reason: finish }] })}`,
    "data: [DONE]",
  ];
  if ("text" in reply) return only({ content: reply.text }, "stop");
  const [name, given] = "bash" in reply ? ["bash", { command: reply.bash }] : [reply.tool, reply.with];
  const call = { name, arguments: JSON.stringify(given) };
  return only({ tool_calls: [{ index: 0, id, type: "function", function: call }] }, "tool_calls");
}
