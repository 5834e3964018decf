/**
 * What the extension costs Pi: start-up, time in handlers, and CPU when idle. Exits with 1 if a target is missed.
 *
 *   node extension.ts [--runs 15] [--sessions 6000] [--idle 30]
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { CLI, type Launch, output, PROBE, ROOT, type Rpc, Sandbox, until } from "../tests/harness/index.ts";
import { report } from "./report.ts";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "15" },
    sessions: { type: "string", default: "6000" },
    idle: { type: "string", default: "30" },
  },
});
const [runs, sessions, idleSeconds] = [Number(values.runs), Number(values.sessions), Number(values.idle)];

const WITH: Launch = { extensions: [ROOT] };
const WITHOUT: Launch = { extensions: [] };

function median(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? NaN;
}

/** From the start of the process to its first answer, which comes after `session_start`. */
async function startUp(box: Sandbox, launch: Launch): Promise<number> {
  const start = performance.now();
  const pi = await box.rpc(launch);
  const answeredAt = pi.firstAnswerAt ?? NaN;
  await pi.quit();
  return answeredAt - start;
}

/** In pairs, so that both sides meet the same load. The first pair fills Pi's cache of compiled TypeScript. */
async function compareStartUp(box: Sandbox, work: string): Promise<void> {
  const pairs: (readonly [bare: number, loaded: number])[] = [];
  for (let run = 0; run <= runs; run++) pairs.push([await startUp(box, WITHOUT), await startUp(box, WITH)]);
  pairs.shift();
  const added = median(pairs.map(([bare, loaded]) => loaded - bare));
  report(work, added, "ms more", 100, `${median(pairs.map(([bare]) => bare)).toFixed(0)} ms without`);
}

async function timeHandlers(box: Sandbox): Promise<void> {
  const times = join(box.home, "handler-times.jsonl");
  const pi = await box.rpc({ extensions: [join(import.meta.dirname, "timed.ts"), PROBE], env: { HANDLER_TIMES: times } });
  for (let run = 0; run < runs; run++) {
    await pi.ask(box.model.script("count", { bash: "seq 30000" }));
    await pi.ask("more ".repeat(40));
    await pi.send({ type: "set_session_name", name: `Run ${run}` });
    await pi.send({ type: "compact" });
    await pi.command("/probe-branch");
    await pi.send({ type: "new_session" });
  }
  await pi.quit();
  const readings: { event: string; ms: number }[] = readFileSync(times, "utf8").trim().split("\n").map((it) => JSON.parse(it));
  for (const event of new Set(readings.map((it) => it.event))) {
    const all = readings.filter((it) => it.event === event).map((it) => it.ms);
    report(`Longest ${event} handler`, Math.max(...all), "ms", 5, `median ${median(all).toFixed(2)} of ${all.length}`);
  }
}

/** The time for which each of the process's threads has run, from Linux's scheduler. */
function threads({ pid }: Rpc): { id: string; name: string; ms: number }[] {
  const read = (id: string, file: string): string => readFileSync(`/proc/${pid}/task/${id}/${file}`, "utf8").trim();
  return readdirSync(`/proc/${pid}/task`).map((id) => ({ id, name: read(id, "comm"), ms: parseInt(read(id, "schedstat")) / 1e6 }));
}

/** What the whole process and the addon's threads use, in percent of one core. */
async function share(pi: Rpc): Promise<{ whole: number; addon: number }> {
  const before = new Map(threads(pi).map(({ id, ms }) => [id, ms]));
  await sleep(idleSeconds * 1000);
  const after = threads(pi);
  const percent = (some: typeof after): number =>
    some.reduce((sum, { id, ms }) => sum + ms - (before.get(id) ?? 0), 0) / (idleSeconds * 10);
  return { whole: percent(after), addon: percent(after.filter(({ name }) => name === "hoarder")) };
}

async function measureIdle(box: Sandbox): Promise<void> {
  const [bare, loaded] = [await box.rpc(WITHOUT), await box.rpc(WITH)];
  for (const pi of [bare, loaded]) await pi.ask("hello");
  await until("the sweep's end", async () => !/checking older/.test(await loaded.command("/hoarder status")));
  // V8 tidies its heap some seconds after the last work, and Tokio ends spare threads after ten.
  await sleep(20_000);
  const [without, within] = await Promise.all([share(bare), share(loaded)]);
  // Pi's own use varies by more than the target, so the difference of the two would be noise.
  const wholes = `all of Pi ${within.whole.toFixed(2)} % with, ${without.whole.toFixed(2)} % without`;
  report("CPU of the addon's threads when idle", within.addon, "% of a core", 0.1, wholes);
}

const box = await Sandbox.open();
try {
  box.configure({ debounceMs: undefined, shutdownTimeoutMs: undefined });
  await compareStartUp(box, "Start-up, empty archive");
  for (let index = 0; index < sessions; index++) {
    box.oldSession(`old-${index}`, join(box.agent, "sessions", `--project-${index % 60}--`));
  }
  await output(CLI, ["import"], { ...box.place(), timeout: 0 });
  await compareStartUp(box, `Start-up, ${sessions} archived sessions`);
  await timeHandlers(box);
  if (process.platform === "linux") await measureIdle(box);
} finally {
  await box.close();
}
