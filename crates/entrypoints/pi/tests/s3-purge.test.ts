import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Bucket, called, CLI, history, said, Sandbox, WITH_MINIO } from "./harness/index.ts";

const DATA = /\/(objects|revisions)\//;

/** A laptop that has uploaded the sessions `kept` and `leak`, with the keys of each. */
async function uploaded(t: TestContext, { versioned = false, sidecars = 0 } = {}): Promise<{ bucket: Bucket; laptop: Sandbox; kept: string[]; leak: string[] }> {
  const bucket = await Bucket.open(await Sandbox.open(t));
  if (versioned) await bucket.enableVersioning();
  const laptop = await bucket.machine(t, "laptop");
  laptop.oldSession("kept");
  await laptop.archive.json("sync");
  const kept = await bucket.keys(DATA);
  const outputs = Array.from({ length: sidecars }, (_, index) => {
    const fullOutputPath = laptop.write(join(laptop.folder("temp"), `pi-bash-${String(index).padStart(16, "0")}.log`), `output ${index}`);
    return called("make", "output", { truncated: true, fullOutputPath });
  });
  history(laptop, "leak", [said("user", "The password is walrus"), ...outputs]);
  await laptop.archive.json("sync");
  return { bucket, laptop, kept, leak: (await bucket.keys(DATA)).filter((key) => !kept.includes(key)) };
}

test("sync asks before it erases a session that was purged on another machine", WITH_MINIO, async (t) => {
  const { bucket, laptop, kept } = await uploaded(t);
  const desktop = await bucket.machine(t, "desktop");
  await desktop.archive.json("sync");
  const text = await desktop.archive.cat("leak");
  await laptop.archive.json("purge", "leak", "--remote", "--yes");
  const question = /Session leak was purged on laptop\nThis erases session leak: 1 revision.*Purge\?\s+\[y\/N\]/s;

  await t.test("without a terminal it only says so, even with --yes", async () => {
    const [status, { purgedElsewhere }] = await desktop.report("sync", "--yes");
    assert.deepEqual([status, purgedElsewhere.length, purgedElsewhere[0].id, purgedElsewhere[0].machine], [0, 1, "leak", "laptop"]);
    assert.match((await desktop.hoarder(["sync"])).stdout, /^Note: session leak was purged on laptop.*`hoarder purge leak`/m);
    assert.deepEqual([await desktop.archive.cat("leak"), (await desktop.hoarder(["search", "walrus"])).status], [text, 1]);
  });
  await t.test("Pi says so too", async () => {
    const pi = await desktop.rpc();
    await pi.notice(/session leak was purged on laptop/);
    await pi.quit();
  });
  await t.test("a no keeps the copy", async () => {
    const cli = await desktop.terminal([CLI, "sync"]);
    await cli.answer(question, "n");
    await cli.exits(0);
    assert.match(await cli.screen(), /Nothing was erased\n.*Note: session leak was purged on laptop/s);
    assert.equal(await desktop.archive.cat("leak"), text);
  });
  await t.test("a yes erases it, and nothing is left to ask", async () => {
    const cli = await desktop.terminal([CLI, "sync"]);
    await cli.answer(question, "y");
    await cli.exits(0);
    assert.match(await cli.screen(), /^Erased session leak/m);
    assert.doesNotMatch(await cli.screen(), /Note: session/);
    await (await desktop.terminal([CLI, "sync"])).exits(0);
    assert.deepEqual([await desktop.archive.ids(), await desktop.archive.cat("leak")], [["kept"], ""]);
  });
  assert.deepEqual(await bucket.keys(DATA), kept);
  assert.equal((await desktop.archive.json("verify", "--remote")).ok, true);
});

test("purge --remote needs one permission more than the documented policy gives", WITH_MINIO, async (t) => {
  const { bucket, laptop, kept, leak } = await uploaded(t);
  const purge = ["purge", "leak", "--remote", "--yes"];
  const refused = await laptop.hoarder(purge, await bucket.keysOfDocumentedPolicy());
  assert.match(`${refused.status} ${refused.stderr}`, /^2 .*s3:DeleteObject/s);
  assert.match(refused.stdout, /^Erased session leak.*2 keys in s3:/s);
  assert.deepEqual(await bucket.keys(DATA), [...kept, ...leak].toSorted());

  const { status, stdout } = await laptop.hoarder(purge, await bucket.keysOfDocumentedPolicy("s3:DeleteObject"));
  assert.match(`${status} ${stdout}`, /^0 .*\nDeleted 2 keys from s3:/);
  assert.doesNotMatch(stdout, /Bucket keys/);
  assert.deepEqual(await bucket.keys(DATA), kept);
});

test("purge --remote --forgotten deletes only the notes that were forgotten", WITH_MINIO, async (t) => {
  const { bucket, laptop } = await uploaded(t);
  for (const note of ["The password is otter", "Releases are cut from main"]) await laptop.archive.json("memory", "remember", note);
  await laptop.archive.json("sync");
  await laptop.archive.json("memory", "forget", (await laptop.archive.json("memory", "recall", "otter"))[0].hash);
  const [status, { deleted, oldVersions }] = await laptop.report("purge", "--remote", "--forgotten");
  assert.deepEqual([status, deleted, oldVersions], [0, 1, []]);
  const left = (await Promise.all((await bucket.keys(/\/memory\//)).map((key) => bucket.get(key)))).join("");
  assert.match(left, /Releases are cut/);
  assert.doesNotMatch(left, /otter/);
});

test("purge's text is a summary of hundreds of keys, and on a versioned bucket it reports the old versions", WITH_MINIO, async (t) => {
  const { bucket, laptop, kept, leak } = await uploaded(t, { versioned: true, sidecars: 200 });
  assert.equal(leak.length, 202);
  const summary = async (expected: number, ...flags: string[]): Promise<string> => {
    const { status, stdout, stderr } = await laptop.hoarder(["purge", "leak", ...flags]);
    assert.ok(status === expected && stdout.split("\n").length <= 35, `${status}\n${stdout}${stderr}`);
    return stdout;
  };
  assert.match(await summary(0, "--dry-run"), /^ +and 190 more, which --json lists$.*^ +202 keys in s3:/ms);
  const { remains } = await laptop.archive.json("purge", "leak", "--dry-run");
  assert.deepEqual(remains.bucketKeys.map(({ key }: { key: string }) => key).toSorted(), leak);

  assert.match(await summary(1, "--remote", "--yes"), /^Deleted 202 keys .*\nThe bucket has versioning, and still keeps the content of 202 keys/m);
  assert.deepEqual(await bucket.keys(DATA), kept);
  const [status, { remote }] = await laptop.report("purge", "leak", "--remote", "--yes");
  assert.deepEqual([status, remote.deleted, remote.oldVersions], [1, 0, leak]);
});
