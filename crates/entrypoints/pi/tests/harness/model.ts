import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/**
 * One reply: text, with the size that the prompt is said to have had; a call of the bash tool or of any other;
 * a refusal of a prompt that is too long; or silence until the connection ends.
 */
export type Step =
  | { readonly text: string; readonly promptTokens?: number }
  | { readonly bash: string }
  | { readonly tool: string; readonly with: object }
  | "overflow"
  | "hang";

interface Message {
  readonly role: string;
  readonly content: string | { text?: string }[] | null;
}

interface Request {
  readonly messages: Message[];
  readonly tools?: { function: { name: string } }[];
}

/** A chat-completions server on loopback. Without a script it answers `Reply to <prompt>`. */
export class Model {
  readonly requests: Request[] = [];
  /** The replies to requests without tools, which is how Pi asks for a summary and `--deep` for a ranking. */
  readonly toolless: Step[] = [];
  readonly #server = createServer((request, response) => void this.#answer(request, response).catch(() => response.destroy()));
  readonly #scripts = new Map<string, Step[]>();
  #calls = 0;

  static async start(): Promise<Model> {
    const model = new Model();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  /** Sets the replies to `prompt`, and gives it back. */
  script(prompt: string, ...steps: Step[]): string {
    this.#scripts.set(prompt, steps);
    return prompt;
  }

  /** The text of the last message with this role in the latest request. */
  received(role: string): string {
    return textOf(this.requests.at(-1)?.messages.findLast((it) => it.role === role));
  }

  /** The texts of the latest request, less the system prompt. */
  context(): string[] {
    return (this.requests.at(-1)?.messages ?? []).filter(({ role }) => role !== "system").map(textOf);
  }

  /** How often Pi has asked for a summary. */
  get summaries(): number {
    return this.requests.filter(({ tools }) => !tools?.length).length;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = (await json(request)) as Request;
    this.requests.push(body);
    const step = this.#next(body);
    if (step === "hang") return;
    if (step === "overflow") {
      const error = { code: "context_length_exceeded", message: "Your input exceeds the context window of this model" };
      return void response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }
    const usage = "text" in step && step.promptTokens ? { prompt_tokens: step.promptTokens, completion_tokens: 1 } : undefined;
    const id = `call_${++this.#calls}`;
    const send = (delta: object, finish: string | null): void =>
      void response.write(`data: ${JSON.stringify({ id, usage, choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if ("text" in step) {
      send({ content: step.text }, "stop");
    } else {
      const [name, given] = "bash" in step ? ["bash", { command: step.bash }] : [step.tool, step.with];
      const call = { name, arguments: JSON.stringify(given) };
      send({ tool_calls: [{ index: 0, id, type: "function", function: call }] }, "tool_calls");
    }
    response.end("data: [DONE]\n\n");
  }

  #next({ messages, tools }: Request): Step {
    if (!tools?.length) return this.toolless.shift() ?? { text: "A summary." };
    const prompt = textOf(messages.findLast(({ role }) => role === "user"));
    return this.#scripts.get(prompt)?.shift() ?? { text: `Reply to ${prompt}` };
  }
}

function textOf(message: Message | undefined): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");
}
