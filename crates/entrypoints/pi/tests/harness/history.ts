/** Made-up sessions to search, and a way to have the model call a tool. */

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

import type { Answer, Rpc } from "./rpc.ts";
import type { Sandbox } from "./sandbox.ts";

const TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const REPLY = { api: "openai-completions", provider: "mock", model: "scripted", stopReason: "stop", usage: { ...TOKENS, totalTokens: 0, cost: { ...TOKENS, total: 0 } } };

export function said(role: "user" | "assistant", text: string, more: object = {}): object {
  return { type: "message", message: { role, content: [{ type: "text", text }], timestamp: 0, ...(role === "user" ? {} : REPLY) }, ...more };
}

/** A command that the user ran with `!`. */
export function called(command: string, output: string, more: object = {}): object {
  return { type: "message", message: { role: "bashExecution", command, output, exitCode: 0, timestamp: 0, ...more } };
}

/** Without a text it hides its target. */
export function edit(targetId: string, text?: string): object {
  return { type: "context_edit", targetId, replacement: text ? { content: [{ type: "text", text }] } : null };
}

interface Options {
  readonly cwd?: string;
  readonly folder?: string;
  /** Of March 2026. */
  readonly day?: number;
  /** As Pi wrote before sessions were trees, with no ids. */
  readonly linear?: boolean;
  readonly parentSession?: string;
}

/** Writes a session whose entries are `e1`, `e2` and so on, each the child of the one before unless it has a `parentId`. */
export function history(box: Sandbox, id: string, entries: readonly object[], options: Options = {}): string {
  const { cwd = box.project, day = 1, linear, parentSession } = options;
  const at = (minute: number): string => new Date(Date.UTC(2026, 2, day, 10, minute)).toISOString();
  const link = (index: number): object => (linear ? {} : { id: `e${index + 1}`, parentId: index > 0 ? `e${index}` : null });
  const lines = [
    { type: "session", version: linear ? undefined : 3, id, timestamp: at(0), cwd, parentSession },
    ...entries.map((entry, index) => ({ type: "", ...link(index), timestamp: at(index), ...entry })),
  ];
  const folder = options.folder ?? join(box.agent, "sessions", `-${cwd.replaceAll("/", "-")}--`);
  return box.write(join(folder, `${at(0).replace(/[:.]/g, "-")}_${id}.jsonl`), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** Appends a line, and gives the file's new text. */
export function grow(file: string, text: string): string {
  appendFileSync(file, `${JSON.stringify({ type: "custom", id: text, data: text })}\n`);
  return readFileSync(file, "utf8");
}

/** Gives a function that has the model call a tool, and gives the result that the model then receives. */
export function toolCaller(box: Sandbox, pi: Rpc): (tool: string, given: object, ...answers: Answer[]) => Promise<string> {
  return async (tool, given, ...answers) => {
    await pi.ask(box.model.script("go on", { tool, with: given }), ...answers);
    return box.model.received("tool");
  };
}
