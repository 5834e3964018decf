import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Bucket, type Dialog, history, said, Sandbox, toolCaller, until, WITH_MINIO } from "./harness/index.ts";

/** A sandbox whose user has confirmed a bucket. */
async function confirmed(t: TestContext, settings: object = {}): Promise<[Sandbox, Bucket]> {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure(settings);
  await box.archive.json(...bucket.command, "--yes");
  return [box, bucket];
}

test("the live session and all others go up in the background, and the rest at shutdown", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t);
  const old = box.oldSession("old");
  const pi = await box.rpc();
  await pi.ask("hello");
  const file = await pi.file();
  await bucket.catchesUpWith(file);
  await bucket.catchesUpWith(old);
  await pi.footer("◇hoard");
  assert.match(await pi.command("/hoarder status"), /^Target +s3:.* \(backup\) has this session up to revision \d/m);

  await pi.send({ type: "bash", command: "echo by-hand" });
  assert.ok(!(await bucket.holds(file)));
  await pi.quit();
  assert.ok(await bucket.holds(file));
});

test("a dead server shows in the footer and the status, and checkpoints go on", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t);
  bucket.server = "dead";
  const pi = await box.rpc();
  await pi.ask("one");
  await pi.footer("!hoard");
  await pi.ask("two");
  const file = await pi.file();
  await box.archive.catchesUpWith(file);
  const status = await pi.command("/hoarder status");
  assert.match(status, /^Hoarder +failing: uploads$/m);
  assert.match(status, /does not have this session yet\n.*waiting to be uploaded\n +failing since .*cannot read from s3:/);
  assert.match(await pi.command("/hoarder sync"), /evision \d.*, but cannot read from s3:/);
  assert.equal(pi.notices().filter(({ level }) => level === "warning").length, 1);

  await t.test("a later Pi finishes the upload", async () => {
    await pi.kill();
    bucket.server = "up";
    const next = await box.rpc();
    await bucket.catchesUpWith(file);
    await next.footer("◇hoard");
    assert.doesNotMatch(await next.command("/hoarder status"), /failing/i);
  });
});

test("a hung server holds up neither checkpoints nor the exit, and comes to show as a failure", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t, { shutdownTimeoutMs: 200 });
  bucket.server = "hung";
  const pi = await box.rpc();
  await pi.ask("one");
  const stuck = await until("a request", () => bucket.requests[0]);
  await pi.ask("two");
  await box.archive.catchesUpWith(await pi.file());
  await pi.footer("↑1 hoard");
  assert.ok(stuck.open);

  await pi.footer("!hoard");
  assert.match(await pi.command("/hoarder status"), /failing since .*the server does not answer/);
  await pi.quit();
});

test("storage local ends a running upload, and selecting S3 again resumes", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t);
  const before = box.settings();
  bucket.server = "hung";
  const pi = await box.rpc();
  await pi.ask("one");
  const stuck = await until("a request", () => bucket.requests[0]);
  assert.match(await pi.command("/hoarder storage local"), /^Storage is local/);
  await until("the request's end", () => !stuck.open);
  await pi.footer("◇hoard");
  assert.deepEqual(box.settings(), { ...before, storageTarget: "local" });

  bucket.server = "up";
  const requests = await bucket.during(async () => {
    await pi.ask("two");
    assert.doesNotMatch(await pi.command("/hoarder sync"), /S3/);
    assert.match(await pi.command("/hoarder status"), /^Target +local; s3:.* is not selected/m);
    assert.match(await pi.command("/hoarder prune"), /S3 is not the selected storage/);
  });
  assert.deepEqual(requests, []);
  assert.deepEqual(pi.notices().filter(({ level }) => level === "warning"), []);

  await t.test("also when another process selects it", async () => {
    await box.archive.json(...bucket.command, "--yes");
    await bucket.catchesUpWith(await pi.file());
  });
  await pi.quit();
});

test("a pruned session goes on growing, and is restored from the bucket", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t, { retrievalConfirmationBytes: 10 });
  const objects = (): string[] => readdirSync(join(box.agent, "session-hoarder/objects/sha256"));
  const lost = box.oldSession("lost");
  const text = readFileSync(lost, "utf8");
  await box.archive.json("sync");
  rmSync(lost);
  const pi = await box.rpc();
  await pi.ask("one");
  await box.archive.catchesUpWith(await pi.file());

  await t.test("sync answers once all of it is in the bucket", async () => {
    await pi.send({ type: "bash", command: "echo by-hand" });
    assert.match(await pi.command("/hoarder sync"), /^Archived revision \d\nThe whole session is in S3$/);
    assert.ok(await bucket.holds(await pi.file()));
  });
  await t.test("prune removes nothing without a yes", async () => {
    const before = objects();
    assert.match(await pi.command("/hoarder prune", false), /^Nothing was removed/);
    assert.match((await box.print(["/hoarder prune"])).stdout, /^Nothing was removed\. `\/hoarder prune yes` frees \d objects/);
    assert.deepEqual(objects(), before);
  });
  await t.test("after a prune, the next checkpoint downloads nothing", async () => {
    assert.match(await pi.command("/hoarder prune", true), /^Removed \d objects/);
    assert.deepEqual(objects(), []);
    const requests = await bucket.during(async () => {
      await pi.ask("two");
      await pi.command("/hoarder sync");
    });
    const forData = requests.filter(({ url }) => !/encryption\.json$|changes(\/|%2F)/.test(url));
    assert.deepEqual([...new Set(forData.map(({ method }) => method))], ["PUT"]);
    assert.ok(await bucket.holds(await pi.file()));
  });
  await t.test("restore downloads nothing without a yes", async () => {
    const requests = await bucket.during(async () => {
      assert.equal(await pi.command("/hoarder restore lost", false), "Cancelled");
      assert.match((await box.print(["/hoarder restore lost"])).stderr, /needs a download of \d+ B/);
    });
    assert.deepEqual([requests, existsSync(lost)], [[], false]);
  });
  await t.test("and with one, brings the session back", async () => {
    const answer = await pi.command("/hoarder restore lost", ({ message = "" }: Dialog) => /^Download \d+ B from S3/.test(message), false);
    assert.match(answer, /^Restored revision 1/);
    assert.equal(readFileSync(lost, "utf8"), text);
  });
  await pi.quit();
});

test("a Git catalog is written after the upload, and names the bucket but not its endpoint", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t);
  await box.git("init");
  await box.archive.json("git", "enable");
  bucket.server = "dead";
  const pi = await box.rpc();
  await pi.ask("hello");
  await pi.footer("!hoard");
  const catalog = join(box.project, `.pi/session-hoarder/catalog/${(await pi.send({ type: "get_state" })).sessionId}.json`);
  assert.ok(!existsSync(catalog));

  bucket.server = "up";
  await pi.command("/hoarder sync");
  const text = readFileSync(catalog, "utf8");
  assert.equal(JSON.parse(text).locations[1].bucket, bucket.name);
  assert.doesNotMatch(text, /127\.0\.0\.1/);
});

test("a fault in the S3 settings leaves local archiving on", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure(bucket.settings({ prefix: "../up" }));
  const pi = await box.rpc();
  await pi.ask("hello");
  await box.archive.catchesUpWith(await pi.file());
  await pi.notice(/"s3\.prefix".*so nothing is uploaded/);
  await pi.quit();
  assert.deepEqual(bucket.requests, []);
});

test("a project's settings cannot route uploads", WITH_MINIO, async (t) => {
  const [box, bucket] = await confirmed(t);
  const theirs = await Bucket.open(box);
  box.write(join(box.agent, "trust.json"), { [box.project]: true });
  box.write(join(box.project, ".pi/session-hoarder.json"), theirs.settings());
  const { stderr } = await box.print(["hello", "/hoarder sync"]);
  assert.match(stderr, /can be set only in the global settings/);
  assert.equal((await box.hoarder(["sync"])).status, 2);
  assert.deepEqual([theirs.requests, bucket.requests.filter(({ method }) => method !== "GET")], [[], []]);
});

test("Pi alone brings sessions, search and memory back on a new machine", WITH_MINIO, async (t) => {
  const [laptop, bucket] = await confirmed(t);
  const rule = "Always use pnpm instead of npm in this project.";
  const file = history(laptop, "old", [said("user", rule)]);
  await laptop.archive.json("memory", "remember", "Releases are cut from main");
  await laptop.archive.json("sync");

  const box = await Sandbox.open(t);
  // Otherwise the background work might get there before the command.
  box.configure({ ...bucket.settings(), autoPull: false });
  const pi = await box.rpc();
  assert.match(await pi.command("/hoarder pull"), /^The bucket has 1 session; pulled 1 new revision.*\nPulled 1 memory record\nLearned 1 memory /);
  const call = toolCaller(box, pi);
  assert.ok((await call("goose_recall", { query: "pnpm", allProjects: true })).includes(rule));
  assert.match(await call("search_sessions", { query: "instead" }), /Always use pnpm/);
  assert.match(await pi.command("/hoarder restore --all"), /^Restored 1 session/);
  const restored = box.sessionFiles().find((it) => it.endsWith("_old.jsonl")) ?? "";
  assert.equal(readFileSync(restored, "utf8"), readFileSync(file, "utf8"));
  await pi.quit();
});
