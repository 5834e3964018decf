/**
 * From a keystroke in the picker to its results. Exits with 1 if a target is missed.
 *
 *   node picker.ts AGENT_DIR
 */

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";

import { type Found, loadAddon } from "../src/addon.ts";
import { report } from "./report.ts";

const ROUNDS = 3;
const QUERIES = [
  "error",
  "test fails",
  "session compaction",
  "src/index.ts",
  "getSessionFile",
  "cannot find module",
  "oauth token refresh",
  "why does the build fail",
  "how did we fix the terminal rendering",
  "zyxwv",
];

const [, , named] = process.argv;
if (!named) {
  console.error("Usage: node picker.ts AGENT_DIR");
  process.exit(2);
}
const agent = resolve(named);
const hoarder = await loadAddon().Hoarder.open({ cwd: agent, env: { PI_CODING_AGENT_DIR: agent } });

/** What the picker asks for after each keystroke. */
function keystroke(query: string): Promise<Found> {
  return hoarder.search({ query, sessions: true, typing: true, limit: 50, conversationOnly: true, ownOnly: false, byDate: false });
}

function prefixes(query: string): string[] {
  return Array.from(query, (_, index) => query.slice(0, index + 1));
}

function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? 0;
}

try {
  // This also brings the index up to date.
  const { sessions, sessionBytes } = await hoarder.stats();
  assert.ok(sessions > 0, `nothing is imported in ${agent}`);
  console.log(`${sessions} sessions, ${Math.round(sessionBytes / 1e6)} MB`);

  const typed = QUERIES.flatMap(prefixes);
  for (const query of typed) await keystroke(query);

  const [times, calls]: [number[], number[]] = [[], []];
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  for (let round = 0; round < ROUNDS; round++) {
    for (const query of typed) {
      const start = performance.now();
      const found = keystroke(query);
      calls.push(performance.now() - start);
      await found;
      times.push(performance.now() - start);
    }
  }
  stalls.disable();
  report("Keystroke to results, median", percentile(times, 0.5), "ms", 30, `${times.length} keystrokes`);
  report("Keystroke to results, p95", percentile(times, 0.95), "ms", 100, `the slowest took ${percentile(times, 1).toFixed(1)} ms`);
  const ticks = `a 1 ms timer ticked within ${(stalls.percentile(99) / 1e6).toFixed(1)} ms at p99, and ${(stalls.max / 1e6).toFixed(1)} ms at worst`;
  report("The thread is held by a call, p95", percentile(calls, 0.95), "ms", 5, ticks);

  const burst = QUERIES.slice(-2, -1).flatMap(prefixes);
  const start = performance.now();
  const cancelled = (await Promise.allSettled(burst.map(keystroke))).filter(({ status }) => status === "rejected").length;
  console.log(`       ${burst.length} keystrokes at once: ${(performance.now() - start).toFixed(1)} ms, with ${cancelled} cancelled`);
} finally {
  hoarder.close();
}
