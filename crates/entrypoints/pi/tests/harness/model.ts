import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** One reply: text, a call of the bash tool, or silence until the connection ends. */
export type Step = { readonly text: string } | { readonly bash: string } | "hang";

interface Request {
  readonly messages: { role: string; content: string | { text?: string }[] | null }[];
  readonly tools?: unknown[];
}

/** A chat-completions server on loopback. Without a script it answers `Reply to <prompt>`. */
export class Model {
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

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const step = this.#next((await json(request)) as Request);
    if (step === "hang") return;
    const id = `call_${++this.#calls}`;
    const send = (delta: object, finish: string | null): void =>
      void response.write(`data: ${JSON.stringify({ id, choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if ("text" in step) {
      send({ content: step.text }, "stop");
    } else {
      const call = { name: "bash", arguments: JSON.stringify({ command: step.bash }) };
      send({ tool_calls: [{ index: 0, id, type: "function", function: call }] }, "tool_calls");
    }
    response.end("data: [DONE]\n\n");
  }

  #next({ messages, tools }: Request): Step {
    // Pi asks for a summary without tools.
    if (!tools?.length) return { text: "A summary." };
    const content = messages.findLast(({ role }) => role === "user")?.content ?? "";
    const prompt = typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");
    return this.#scripts.get(prompt)?.shift() ?? { text: `Reply to ${prompt}` };
  }
}
