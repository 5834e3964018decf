import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { PATIENCE_MS } from "./until.ts";

export type Variables = Record<string, string | undefined>;

export interface Place {
  readonly cwd: string;
  readonly env: Variables;
  readonly timeout?: number;
}

export interface Ended {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end, without blocking the model that this process serves. */
export async function run(program: string, args: readonly string[], place: Place): Promise<Ended> {
  const child = spawn(program, args, { timeout: PATIENCE_MS, killSignal: "SIGKILL", ...place, stdio: ["ignore", "pipe", "pipe"] });
  const [[status], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr };
}

/** The output of a program that must succeed. */
export async function output(program: string, args: readonly string[], place: Place): Promise<string> {
  const { status, stdout, stderr } = await run(program, args, place);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}
