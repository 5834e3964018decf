import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";

import type { Sandbox } from "../sandbox.ts";
import { until } from "../until.ts";

interface Line {
  readonly id?: number;
  readonly method?: string;
  readonly params?: { readonly threadId?: string };
  readonly result?: any;
  readonly error?: { readonly message: string };
}

/** `codex app-server`, through which editors drive Codex: JSON-RPC on standard input and output. */
export class CodexServer {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: Line[] = [];
  #stderr = "";
  #requests = 0;

  private constructor(box: Sandbox) {
    this.#child = spawn("codex", ["app-server"], box.place());
    box.defer(() => this.#child.kill());
    this.#child.stderr.setEncoding("utf8").on("data", (text) => (this.#stderr += text));
    createInterface(this.#child.stdout).on("line", (line) => this.#lines.push(JSON.parse(line)));
  }

  static async start(box: Sandbox): Promise<CodexServer> {
    const server = new CodexServer(box);
    await server.request("initialize", { clientInfo: { name: "tests", version: "0" }, capabilities: { experimentalApi: true } });
    server.#write({ method: "initialized" });
    return server;
  }

  /** Sends a request that must succeed, and gives its result. */
  async request(method: string, params: object): Promise<any> {
    const id = ++this.#requests;
    this.#write({ id, method, params });
    const { result, error } = await this.#line(`an answer to ${method}`, (line) => line.id === id && !line.method);
    assert.ok(!error, `${method}: ${error?.message}`);
    return result;
  }

  /** Waits for a notification, about any thread or about this one. */
  async announces(method: string, threadId?: string): Promise<void> {
    await this.#line(method, (line) => line.method === method && (!threadId || line.params?.threadId === threadId));
  }

  async quit(): Promise<void> {
    this.#child.stdin.end();
    await until("Codex to exit", () => this.#child.exitCode !== null);
  }

  #line(wanted: string, matches: (line: Line) => boolean): Promise<Line> {
    return until(() => `${wanted}\n${this.#stderr}`, () => this.#lines.find(matches));
  }

  #write(line: object): void {
    this.#child.stdin.write(`${JSON.stringify(line)}\n`);
  }
}
