/**
 * What replication sends to a real MinIO, counted at a proxy. Exits with 1 if a target is missed.
 *
 *   node upload.ts SESSION_FILE
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { Bucket, Sandbox } from "../tests/harness/index.ts";
import { report } from "./report.ts";

const STEPS = 100;

const [, , named] = process.argv;
if (!named) {
  console.error("Usage: node upload.ts SESSION_FILE");
  process.exit(2);
}
const sample = readFileSync(named);
const lines = sample.toString("latin1").split(/(?<=\n)/);
assert.ok(lines.length >= STEPS, `${named} has fewer than ${STEPS} lines`);

const box = await Sandbox.open();
try {
  const bucket = await Bucket.open(box);
  box.configure(bucket.settings());
  const file = box.write(join(box.agent, "sessions/--bench--/session.jsonl"), "");
  const end = (step: number): number => Math.floor((lines.length * step) / STEPS);
  for (let step = 0; step < STEPS; step++) {
    appendFileSync(file, lines.slice(end(step), end(step + 1)).join(""), "latin1");
    await box.archive.json("sync");
  }
  assert.ok(await bucket.holds(file), "the bucket does not give the session back");

  const { requests } = bucket;
  const sent = (like: RegExp): number => requests.reduce((sum, { url, bytes }) => sum + (like.test(url) ? bytes : 0), 0);
  const packed = execFileSync("gzip", ["-6"], { input: sample, maxBuffer: Infinity }).length;
  const parts = `${sent(/\/objects\//)} bytes of objects and ${sent(/\/revisions\//)} of records, against ${packed}`;
  report(`Uploaded by ${STEPS} checkpoints`, sent(/./) / packed, "times one gzip -6", 1.7, parts);
  report("Made by them", requests.filter(({ method }) => method === "PUT").length, "PUTs", 300, `of ${requests.length} requests`);
  const idle = await bucket.during(() => box.archive.json("sync"));
  report("Made by one more sync", idle.length, "requests", 2, "nothing is new");
} finally {
  await box.close();
}
