import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

import { CHAT, METERED_CHAT } from "./protocols/chat.ts";
import { GEMINI } from "./protocols/gemini.ts";
import { MESSAGES } from "./protocols/messages.ts";
import type { Message, Reply } from "./protocols/protocol.ts";
import { RESPONSES } from "./protocols/responses.ts";

/** A reply, a refusal of a prompt that is too long, or silence until the connection ends. */
export type Step = Reply | "overflow" | "hang";

interface Request {
  readonly body: { readonly tools?: { function: { name: string } }[]; readonly input?: { type: string }[] };
  readonly messages: readonly Message[];
}

/** A model on loopback, for Pi and the other agents. Without a script it answers `Reply to <prompt>`. */
export class Model {
  /** The replies to requests without tools, which is how Pi asks for a summary and `--deep` for a ranking. */
  readonly toolless: Step[] = [];
  readonly #requests: Request[] = [];
  readonly #server = createServer((request, response) => void this.#answer(request, response).catch(() => response.destroy()));
  readonly #scripts = new Map<string, Step[]>();

  static async start(): Promise<Model> {
    const model = new Model();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get url(): string {
    return `${this.origin}/v1`;
  }

  /** The requests' bodies, as they came. */
  get requests(): Request["body"][] {
    return this.#requests.map(({ body }) => body);
  }

  /** Sets the replies to `prompt`, and gives it back. */
  script(prompt: string, ...steps: Step[]): string {
    this.#scripts.set(prompt, steps);
    return prompt;
  }

  /** The text of the last message with this role in the latest request. */
  received(role: string): string {
    return last(role, this.#requests.at(-1)?.messages ?? []);
  }

  /** The texts of the latest request, less the system prompt. */
  context(): string[] {
    return (this.#requests.at(-1)?.messages ?? []).filter(({ role }) => role !== "system").map(({ text }) => text);
  }

  /** The latest request in answer to `prompt`. One without tools, as for a title, does not count. */
  conversation(prompt: string): readonly Message[] {
    return this.#requests.findLast(({ body, messages }) => body.tools?.length && last("user", messages) === prompt)?.messages ?? [];
  }

  /** How often Pi has asked for a summary. */
  get summaries(): number {
    return this.requests.filter(({ tools }) => !tools?.length).length;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = [CHAT, METERED_CHAT, RESPONSES, MESSAGES, GEMINI].find(({ path }) => path === request.url?.split("?")[0]);
    if (!protocol) return void response.writeHead(404).end();
    const body = (await json(request)) as Request["body"];
    const seen = { body, messages: protocol.read(body) };
    this.#requests.push(seen);
    const step = this.#next(seen);
    if (step === "hang") return;
    if (step === "overflow") {
      const error = { code: "context_length_exceeded", message: "Your input exceeds the context window of this model" };
      return void response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }
    // A session may move between two models, so a count would repeat its ids.
    const events = protocol.write(step, `call_${randomUUID().slice(0, 8)}`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map((it) => `${it}\n\n`).join(""));
  }

  #next({ body, messages }: Request): Step {
    // Codex's newer models get their tools as an item of the input.
    const hasTools = body.tools?.length || body.input?.some(({ type }) => type === "additional_tools");
    if (!hasTools) return this.toolless.shift() ?? { text: "A summary." };
    const prompt = last("user", messages);
    return this.#scripts.get(prompt)?.shift() ?? { text: `Reply to ${prompt}` };
  }
}

function last(role: string, messages: readonly Message[]): string {
  return messages.findLast((it) => it.role === role)?.text ?? "";
}
