import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

import type { Place } from "./process.ts";
import { until } from "./until.ts";

/** A line of Pi's output. */
export interface Event {
  readonly type: string;
  readonly [field: string]: any;
}

export interface Notice {
  readonly level: "info" | "warning" | "error";
  readonly text: string;
}

export interface Dialog {
  readonly method: "select" | "confirm" | "input";
  readonly title: string;
  readonly message?: string;
  readonly options?: string[];
}

/** Text to type, the option to pick, yes or no, or `null` to cancel. A function sees the dialog first. */
export type Answer = string | RegExp | boolean | null | ((dialog: Dialog) => Answer);

/** Pi in RPC mode. */
export class Rpc {
  readonly events: Event[] = [];
  stderr = "";
  /** By `performance.now()`, and without the delay of polling. */
  firstAnswerAt: number | undefined;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<unknown>;
  #running = true;
  #requests = 0;

  constructor(args: readonly string[], place: Place) {
    this.#child = spawn(process.execPath, args, place);
    this.#ended = once(this.#child, "close").then(() => (this.#running = false));
    this.#child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    let rest = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text) => {
      // Not `readline`, which also ends a line at U+2028.
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      this.events.push(...lines.map((line) => JSON.parse(line)));
      this.firstAnswerAt ??= this.#response("request-1") && performance.now();
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Sends a request that must succeed, and gives its data. */
  async send(request: Event): Promise<any> {
    const id = this.#post(request);
    const response = await this.wait(`an answer to ${request.type}`, () => this.#response(id));
    assert.ok(response.success, response.error);
    return response.data;
  }

  /** Sends a prompt, and waits until the agent has settled. It must open one dialog for each answer. */
  async ask(message: string, ...answers: Answer[]): Promise<void> {
    const from = this.events.length;
    await this.send({ type: "prompt", message });
    for (const [index, answer] of answers.entries()) {
      const dialog = await this.wait("a dialog", () => this.#shown(["select", "confirm", "input"], from)[index]);
      this.#write({ type: "extension_ui_response", id: dialog.id, ...reply(dialog as Event & Dialog, answer) });
    }
    await this.wait("the agent to settle", () => this.events.slice(from).some(({ type }) => type === "agent_settled"));
  }

  /**
   * Runs a slash command, which must open just one dialog for each answer. Gives what it said.
   * `undefined` leaves a dialog for the command to close.
   */
  async command(message: string, ...answers: (Answer | undefined)[]): Promise<string> {
    const from = this.events.length;
    const id = this.#post({ type: "prompt", message });
    const dialogs = (): Event[] => this.#shown(["select", "confirm", "input"], from);
    for (let index = 0; ; index++) {
      const next = await this.wait(`the end of ${message}`, () => dialogs()[index] ?? this.#response(id));
      const said = this.notices(from).map(({ text }) => text).join("\n");
      const answer = answers[index];
      if (next.type === "response") {
        assert.equal(index, answers.length, `${message} asked too little, and said: ${said}`);
        return said;
      }
      assert.ok(index < answers.length, `${message} also asked: ${next.title}`);
      if (answer === undefined) continue;
      this.#write({ type: "extension_ui_response", id: next.id, ...reply(next as Event & Dialog, answer) });
    }
  }

  /** The open session's file. */
  async file(): Promise<string> {
    return (await this.send({ type: "get_state" })).sessionFile;
  }

  notices(from = 0): Notice[] {
    return this.#shown(["notify"], from).map((it) => ({ level: it.notifyType, text: it.message }));
  }

  notice(pattern: RegExp): Promise<Notice> {
    return this.wait(`a notice like ${pattern}`, () => this.notices().find(({ text }) => pattern.test(text)));
  }

  /** Waits until the footer shows `text`. */
  async footer(text: string): Promise<void> {
    const now = (): string => this.#shown(["setStatus"]).findLast((it) => it.statusKey === "hoarder")?.statusText;
    await this.wait(`the footer ${text}`, () => now() === text);
  }

  /** What the footer shows of the countdown to a compaction. */
  countdown(): string | undefined {
    return this.#shown(["setStatus"]).findLast((it) => it.statusKey === "hoarder-countdown")?.statusText;
  }

  /** The session's compaction entries, as its file has them. */
  async compactions(): Promise<Event[]> {
    const entries: Event[] = readFileSync(await this.file(), "utf8").trimEnd().split("\n").map((line) => JSON.parse(line));
    return entries.filter(({ type }) => type === "compaction");
  }

  /** Polls for as long as Pi runs. */
  wait<T>(wanted: string, look: () => T | false | undefined): Promise<T> {
    const described = (): string => `${wanted}\n${this.stderr}${JSON.stringify(this.events.slice(-5), null, 1)}`;
    return until(described, () => look() || (this.#running ? undefined : assert.fail(`Pi ended before ${described()}`)));
  }

  /** Ends Pi in the usual way, or by a signal that it handles. No extension may have thrown. */
  async quit(signal?: "SIGTERM"): Promise<void> {
    if (signal) this.#child.kill(signal);
    else this.#child.stdin.end();
    await until("Pi to exit", () => !this.#running);
    if (!signal) assert.equal(this.#child.exitCode, 0, this.stderr);
    assert.deepEqual(this.events.filter(({ type }) => type === "extension_error"), []);
  }

  /** `kill -9`. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }

  #shown(methods: readonly string[], from = 0): Event[] {
    return this.events.slice(from).filter((it) => it.type === "extension_ui_request" && methods.includes(it.method));
  }

  #response(id: string): Event | undefined {
    return this.events.find((it) => it.type === "response" && it.id === id);
  }

  #post(request: Event): string {
    const id = `request-${++this.#requests}`;
    this.#write({ id, ...request });
    return id;
  }

  #write(line: Event): void {
    this.#child.stdin.write(`${JSON.stringify(line)}\n`);
  }
}

function reply(dialog: Dialog, answer: Answer): object {
  if (typeof answer === "function") return reply(dialog, answer(dialog));
  if (answer === null) return { cancelled: true };
  if (typeof answer === "boolean") return { confirmed: answer };
  if (typeof answer === "string") return { value: answer };
  const value = dialog.options?.find((option) => answer.test(option));
  assert.ok(value, `no option like ${answer} in ${JSON.stringify(dialog)}`);
  return { value };
}
