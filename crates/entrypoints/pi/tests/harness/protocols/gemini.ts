import { type Message, type Protocol, type Reply, spoken } from "./protocol.ts";

/** The model that Gemini CLI is set up to ask for. Its name is part of the path. */
export const GEMINI_MODEL = "gemini-2.5-flash";

interface Part {
  readonly text?: string;
  readonly functionResponse?: { readonly response: { readonly output?: string } };
}

/** Google's Gemini API, which Gemini CLI speaks. */
export const GEMINI: Protocol = {
  path: `/v1beta/models/${GEMINI_MODEL}:streamGenerateContent`,

  read: ({ contents }: { contents: { role: string; parts: Part[] }[] }) => contents.flatMap(({ role, parts }) => parts.map((it) => read(role, it))),

  write(reply) {
    const candidates = [{ content: { role: "model", parts: [written(reply)] }, finishReason: "STOP" }];
    return [`data: ${JSON.stringify({ candidates, usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 } })}`];
  },
};

/** Gemini CLI puts a label before the first line of a command's output. */
function read(role: string, { text = "", functionResponse }: Part): Message {
  if (functionResponse) return { role: "tool", text: functionResponse.response.output?.replace(/^Output: /m, "") ?? "" };
  return spoken(role === "model" ? "assistant" : role, text);
}

function written(reply: Reply): object {
  if ("text" in reply) return { text: reply.text };
  const [name, args] = "bash" in reply ? ["run_shell_command", { command: reply.bash }] : [reply.tool, reply.with];
  return { functionCall: { name, args } };
}
