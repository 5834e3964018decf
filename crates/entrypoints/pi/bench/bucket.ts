/**
 * A first sync and a recovery through a proxy that adds 50 ms to each request. Exits with 1 if a target is missed.
 *
 *   node bucket.ts HOARDER CORPUS [PART...]
 *
 * `HOARDER_BASELINE` names the command of the release to compare with. restic is measured if it is on `PATH`.
 */

import { spawn, spawnSync } from "node:child_process";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Sandbox } from "../tests/harness/index.ts";
import { run } from "../tests/harness/process.ts";
import { report } from "./report.ts";
import { type Cost, SlowServer } from "./slow-server.ts";

const ROUNDS = 5;
const PARTS = { corpus: measureCorpus, growth: measureGrowth, checkpoints: measureCheckpoints, watch: measureWatch };

const [, , hoarder = "", corpus = "", ...named] = process.argv;
if (!corpus) {
  console.error(`Usage: node bucket.ts HOARDER CORPUS [${Object.keys(PARTS).join("|")}...]`);
  process.exit(2);
}
const baseline = process.env.HOARDER_BASELINE;
const server = await SlowServer.start();
for (const [name, measure] of Object.entries(PARTS)) {
  if (named.length === 0 || named.includes(name)) await measure();
}
process.exit();

type Trip = Record<"import" | "upload" | "pull" | "restore", Cost>;

async function measureCorpus(): Promise<void> {
  const [plain, encrypted, before]: [Trip[], Trip[], Trip[]] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    plain.push(await roundTrip(hoarder, false));
    encrypted.push(await roundTrip(hoarder, true));
    if (baseline && round < 3) before.push(await roundTrip(baseline, false));
  }
  const time = (trips: Trip[], ...steps: (keyof Trip)[]): number =>
    median(trips.map((trip): number => steps.reduce((sum, step): number => sum + trip[step].seconds, 0)));
  const works: [string, ...(keyof Trip)[]][] = [
    ["First sync of an imported archive", "upload"],
    ["First sync, with the import", "import", "upload"],
    ["Recovery: pull", "pull"],
    ["Recovery: pull and restore --all", "pull", "restore"],
  ];
  for (const [work, ...steps] of works) {
    const [now, sealed] = [time(plain, ...steps), time(encrypted, ...steps)];
    const then = time(before, ...steps);
    if (baseline) report(work, now / then, "of the baseline", 0.5, `${now.toFixed(2)} s against ${then.toFixed(2)}`);
    report(`${work}, encrypted`, (sealed / now - 1) * 100, "% more", 10, `${sealed.toFixed(2)} s against ${now.toFixed(2)}`);
  }
  const [sent = 0, sealed = 0] = [plain, encrypted].map((trips): number => trips[0]?.upload.bytes ?? 0);
  report("Bytes uploaded, encrypted", (sealed / sent - 1) * 100, "% more", 3, `${sealed} against ${sent}, in ${plain[0]?.upload.requests} requests`);
  if (spawnSync("restic", ["version"]).status === 0) await measureRestic();
}

async function roundTrip(program: string, encrypt: boolean): Promise<Trip> {
  const bucket = await server.newBucket();
  const first = await server.machine(program, bucket, encrypt ? ["--encrypt"] : []);
  const second = await server.machine(program, bucket, encrypt ? ["--key-file", join(first.agent, "session-hoarder.key")] : []);
  cpSync(corpus, join(first.agent, "sessions"), { recursive: true });
  spawnSync("sync");
  const trip = {
    import: await server.measure(first, program, ["import"]),
    upload: await server.measure(first, program, ["sync"]),
    pull: await server.measure(second, program, ["pull"]),
    restore: await server.measure(second, program, ["restore", "--all", "--to", second.folder("restored")]),
  };
  await Promise.all([first.close(), second.close()]);
  return trip;
}

async function measureRestic(): Promise<void> {
  const [backups, restores]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const bucket = await server.newBucket();
    const box = await server.machine(hoarder, bucket);
    const env = { RESTIC_REPOSITORY: `s3:${server.endpoint}/${bucket}`, RESTIC_PASSWORD: "dummy" };
    const restic = async (...args: string[]): Promise<number> => (await server.measure(box, "restic", ["--quiet", ...args], env)).seconds;
    await restic("init");
    backups.push(await restic("backup", corpus));
    restores.push(await restic("--cache-dir", box.folder("empty"), "restore", "latest", "--target", box.folder("restored")));
    await box.close();
  }
  console.log(`  restic, which only stores: backup ${median(backups).toFixed(2)} s, restore ${median(restores).toFixed(2)} s`);
}

async function measureGrowth(): Promise<void> {
  const costs: Cost[] = [];
  for (const sessions of [2000, 20_000]) {
    const box = await server.machine(hoarder, await server.newBucket());
    for (let number = 0; number < sessions; number++) box.oldSession(`session-${number}`);
    await server.measure(box, hoarder, ["import"]);
    costs.push(await server.measure(box, hoarder, ["sync"]));
    const idle = await server.measure(box, hoarder, ["sync"]);
    report(`A sync with nothing new, ${sessions} sessions`, idle.requests, "requests", 3, `${idle.seconds.toFixed(2)} s`);
    await box.close();
  }
  const [few, many] = costs as [Cost, Cost];
  const detail = costs.map(({ cpu, seconds }): string => `${cpu.toFixed(1)} s of CPU in ${seconds.toFixed(1)} s`).join(", then ");
  report("First sync of 10 times the sessions", many.cpu / few.cpu, "times the CPU", 12, detail);
}

async function measureCheckpoints(): Promise<void> {
  const bucket = await server.newBucket();
  const box = await server.machine(hoarder, bucket);
  const file = box.oldSession("long");
  for (let number = 0; number < 3000; number++) {
    addTurn(file, `turn ${number}`);
    await run(hoarder, ["import", file], box.place());
  }
  server.delayMs = 0;
  await server.measure(box, hoarder, ["sync"]);
  server.delayMs = 50;
  for (const program of [hoarder, ...(baseline ? [baseline] : [])]) {
    const other = await server.machine(program, bucket);
    const { seconds, requests } = await server.measure(other, program, ["pull"]);
    console.log(`  Recovery of 3,000 checkpoints${program === baseline ? ", baseline" : ""}: ${seconds.toFixed(1)} s, ${requests} requests`);
    await other.close();
  }
  await box.close();
}

async function measureWatch(): Promise<void> {
  const bucket = await server.newBucket();
  const [one, two] = [await server.machine(hoarder, bucket), await server.machine(hoarder, bucket)];
  const file = one.oldSession("shared");
  const watch = (box: Sandbox): Disposable => spawn(hoarder, ["watch"], { ...box.place(), stdio: "ignore" });
  // This makes the second machine ask just before the first one uploads, which is the worst case.
  const watchers = [watch(two), await sleep(2000).then((): Disposable => watch(one))];
  const waits: number[] = [];
  for (const pause of [1, 3, 4]) {
    await sleep(pause * 1000);
    const [start, word] = [performance.now(), `walrus${pause}x`];
    addTurn(file, word);
    while (!(await finds(two, word))) await sleep(500);
    waits.push((performance.now() - start) / 1000);
  }
  watchers.forEach((watcher): void => watcher[Symbol.dispose]());
  report("From a turn until another machine finds it", Math.max(...waits), "s", 120, `the slowest of ${waits.map(Math.round).join(", ")}`);
  await Promise.all([one.close(), two.close()]);
}

async function finds(box: Sandbox, word: string): Promise<boolean> {
  return (await run(hoarder, ["search", "--fts", word], box.place())).status === 0;
}

function addTurn(file: string, text: string): void {
  const message = { role: "user", content: text, timestamp: 0 };
  const entry = { type: "message", id: text.replace(" ", ""), parentId: "00000001", timestamp: new Date().toISOString(), message };
  appendFileSync(file, `${JSON.stringify(entry)}\n`);
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b): number => a - b)[Math.floor(values.length / 2)] ?? NaN;
}
