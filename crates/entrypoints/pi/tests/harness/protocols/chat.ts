import { type Content, type Protocol, textOf } from "./protocol.ts";

/** OpenAI's chat completions, which Pi is set up to speak. */
export const CHAT: Protocol = {
  path: "/v1/chat/completions",

  read: ({ messages }: { messages: { role: string; content: Content }[] }) =>
    messages.map(({ role, content }) => ({ role, text: textOf(content) })),

  write(reply, id) {
    const usage = "text" in reply && reply.promptTokens ? { prompt_tokens: reply.promptTokens, completion_tokens: 1 } : undefined;
    const only = (delta: object, finish: string): string[] => [
      `data: ${JSON.stringify({ id, usage, choices: [{ index: 0, delta, finish_reason: finish }] })}`,
      "data: [DONE]",
    ];
    if ("text" in reply) return only({ content: reply.text }, "stop");
    const [name, given] = "bash" in reply ? ["bash", { command: reply.bash }] : [reply.tool, reply.with];
    const call = { name, arguments: JSON.stringify(given) };
    return only({ tool_calls: [{ index: 0, id, type: "function", function: call }] }, "tool_calls");
  },
};
