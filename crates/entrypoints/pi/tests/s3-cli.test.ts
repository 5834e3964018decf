import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { test, type TestContext } from "node:test";

import { Bucket, CLI, grow, history, said, SAMPLES, Sandbox, WITH_MINIO } from "./harness/index.ts";

const OLD = join(SAMPLES, "data/hoarder-0.2.0");
const WITH_SAMPLES = { skip: WITH_MINIO.skip || (!existsSync(OLD) && `not run: there is no ${OLD}`) };

/** A sandbox with one session, which is in the bucket. */
async function uploaded(t: TestContext, settings: object = {}): Promise<{ box: Sandbox; bucket: Bucket; file: string }> {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure({ ...bucket.settings(), ...settings });
  const file = box.oldSession("one");
  await box.archive.json("sync");
  return { box, bucket, file };
}

async function newMachine(t: TestContext, bucket: Bucket): Promise<Sandbox> {
  const box = await Sandbox.open(t);
  await box.archive.json(...bucket.command, "--yes");
  return box;
}

/** Fails unless `work` only asks the bucket for its format and for what other machines have announced. */
async function assertOnlyLooks(bucket: Bucket, work: () => Promise<unknown>): Promise<void> {
  const requests = (await bucket.during(work)).map(({ method, url }) => `${method} ${decodeURIComponent(url)}`);
  assert.match(requests.join("\n"), /^GET \S+\/encryption\.json\nGET \S+prefix=session-hoarder\/changes\/\S*$/);
}

function texts(files: readonly string[]): string[] {
  return files.map((file) => readFileSync(file, "utf8")).toSorted();
}

function named(box: Sandbox): object {
  return Object.fromEntries(box.sessionFiles().map((file) => [relative(box.agent, file), readFileSync(file, "utf8")]));
}

function objects(box: Sandbox): string[] {
  return readdirSync(join(box.agent, "session-hoarder/objects/sha256"));
}

test("when the laptop is gone, the bucket alone gives back every session, revision and sidecar", WITH_MINIO, async (t) => {
  const laptop = await Sandbox.open(t);
  const bucket = await Bucket.open(await Sandbox.open(t));
  laptop.oldSession("old");
  await laptop.archive.json(...bucket.command, "--test");
  await laptop.print([laptop.model.script("count", { bash: "seq 30000" }), "/hoarder sync", "more", "/hoarder sync"]);
  const [id = ""] = await laptop.archive.ids();
  const [files, log] = [named(laptop), await laptop.archive.json("log", id)];
  await laptop.close();

  const box = await newMachine(t, bucket);
  const [status, pull] = await box.report("pull");
  assert.deepEqual([status, pull.found, pull.revisions, pull.failures], [0, 2, log.length + 1, []]);
  const { restored } = await box.archive.json("restore", "--all");
  assert.deepEqual(named(box), files);
  assert.deepEqual(await box.archive.json("log", id), log);
  const [sidecar] = restored.flatMap((it: { sidecars: string[] }) => it.sidecars);
  assert.equal(readFileSync(sidecar, "utf8"), Array.from({ length: 30_000 }, (_, index) => `${index + 1}\n`).join(""));
  await assertOnlyLooks(bucket, () => box.archive.json("sync"));
  assert.equal((await box.archive.json("verify", "--remote")).ok, true);
});

test("a note counts as waiting until it is uploaded, and a pull brings memory back by itself", WITH_MINIO, async (t) => {
  const { box: laptop, bucket } = await uploaded(t);
  await laptop.archive.json("memory", "remember", "Releases are cut from main");
  assert.match((await laptop.hoarder(["status"])).stdout, /is behind.*\n +1 memory record waiting/);
  history(laptop, "rule", [said("user", "Always use pnpm instead of npm in this project.")]);
  await laptop.archive.json("sync");
  assert.equal((await laptop.archive.json("status")).s3.memoryRecords, 0);

  const box = await newMachine(t, bucket);
  assert.equal((await box.archive.json("pull")).learned, 1);
  const memories: { text: string }[] = await box.archive.json("memory", "recall");
  assert.deepEqual(memories.map(({ text }) => text).toSorted(), ["Always use pnpm instead of npm in this project.", "Releases are cut from main"]);
  assert.equal((await box.archive.json("pull")).learned, 0);
});

test("two machines that continue one session both keep both histories", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t);
  const other = await newMachine(t, bucket);
  await other.archive.json("pull");
  const { path } = await other.archive.json("restore", "one");
  grow(file, "here");
  grow(path, "there");
  const both = texts([file, path]);
  for (const args of [["sync"], ["pull"], ["restore", "--all"]]) {
    for (const machine of [box, other]) await machine.archive.json(...args);
  }
  for (const machine of [box, other]) assert.deepEqual(texts(machine.sessionFiles()), both);
});

test("sync and status tell how the bucket stands", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t);

  await t.test("with nothing new, sync makes two requests, and status none", async () => {
    await assertOnlyLooks(bucket, async () => assert.match((await box.hoarder(["sync"])).stdout, /^s3:\/\/.* is up to date$/m));
    const requests = await bucket.during(async () => {
      const { stdout } = await box.hoarder(["status"]);
      assert.match(stdout, /^S3 +s3:\/\/.* \(backup\) has all of this machine's sessions\n +other machines' sessions: last pulled /m);
    });
    assert.deepEqual(requests, []);
  });
  await t.test("a dead server fails the sync after its checkpoint", async () => {
    bucket.server = "dead";
    grow(file, "more");
    const [failed, sync] = await box.report("sync");
    assert.deepEqual([failed, sync.archived, sync.upload], [2, 1, null]);
    assert.match(sync.error.message, /^cannot read from s3:.*connection closed/);
    const [status, { s3 }] = await box.report("status");
    assert.deepEqual([status, s3.waiting.revisions, s3.failure.attempts], [1, 1, 1]);
  });
  await t.test("the next sync sends what status said, and clears the failure", async () => {
    bucket.server = "up";
    const [, { s3 }] = await box.report("status");
    const { upload } = await box.archive.json("sync");
    assert.deepEqual(upload, { sessions: 1, revisions: 1, bytes: s3.waiting.bytes, withheld: 0, memoryRecords: 0, failures: [] });
    assert.equal((await box.archive.json("status")).s3.failure, null);
  });
  await t.test("with local storage, sync only archives, and the others refuse", async () => {
    assert.deepEqual(await box.report("storage", "local"), [0, { storageTarget: "local" }]);
    grow(file, "local");
    const requests = await bucket.during(async () => {
      const [status, { archived, upload }] = await box.report("sync");
      assert.deepEqual([status, archived, upload], [0, 1, null]);
      for (const args of [["pull"], ["prune", "--yes"], ["verify", "--remote"]]) {
        const [refused, { error }] = await box.report(...args);
        assert.deepEqual([refused, error.message], [2, "S3 is not the selected storage"]);
      }
    });
    assert.deepEqual(requests, []);
  });
});

test("a sync fails if a fault in the settings keeps it from the selected bucket", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t);
  box.configure(bucket.settings({ prefix: "../up" }));
  grow(file, "more");
  const { status, stdout, stderr } = await box.hoarder(["sync"]);
  assert.match(`${status} ${stderr}`, /^2 .*"s3\.prefix"/);
  assert.doesNotMatch(stdout, /storage is local/);
  assert.ok(await box.archive.holds(file));
  assert.equal((await box.hoarder(["status"])).status, 1);
});

test("a pull from an empty bucket finds nothing", WITH_MINIO, async (t) => {
  const box = await newMachine(t, await Bucket.open(await Sandbox.open(t)));
  assert.deepEqual(await box.report("pull"), [1, { found: 0, sessions: 0, revisions: 0, objects: 0, bytes: 0, memoryRecords: 0, learned: 0, purged: 0, failures: [], unreadable: [] }]);
});

test("prune removes only what the user agrees to and the bucket still has", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t);
  const [gone = ""] = await bucket.keys(/objects/);
  box.oldSession("two");
  await box.archive.json("sync");

  await t.test("a preview, a missing --yes and a no remove nothing", async () => {
    const requests = await bucket.during(async () => {
      const [status, preview] = await box.report("prune", "--dry-run");
      assert.deepEqual([status, preview.pruned, preview.objects], [0, false, 2]);
      assert.deepEqual(await box.report("prune"), [2, preview]);
      const cli = await box.terminal([CLI, "prune"]);
      await cli.answer(/2 objects .*Prune\?\s+\[y\/N\]/s, "n");
      await cli.exits(1);
    });
    assert.deepEqual([requests, objects(box).length], [[], 2]);
  });
  await t.test("an object that left the bucket stays, and goes up again", async () => {
    await bucket.delete(gone);
    const [status, { pruned, requeued }] = await box.report("prune", "--yes");
    assert.deepEqual([status, pruned, requeued.length, objects(box)], [1, true, 1, [basename(gone)]]);
    await box.archive.json("sync");
    assert.ok(await bucket.holds(file));
  });
  await t.test("a yes on the terminal removes the rest", async () => {
    const cli = await box.terminal([CLI, "prune"]);
    await cli.answer(/\[y\/N\]/, "y");
    await cli.exits(0);
    assert.deepEqual([objects(box), (await bucket.keys(/\/(objects|revisions)\//)).length], [[], 4]);
    assert.equal((await box.archive.json("verify")).remoteObjects, 2);
  });
});

test("a pruned session is fetched only from selected storage, and a large one only by consent", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t, { retrievalConfirmationBytes: 10 });
  const text = readFileSync(file, "utf8");
  await box.archive.json("prune", "--yes");
  rmSync(file);
  const requests = await bucket.during(async () => {
    const unasked = await box.hoarder(["cat", "one"]);
    assert.match(`${unasked.status} ${unasked.stderr}`, /^2 .*needs a download.*--yes/s);
    const declined = await box.terminal([CLI, "restore", "one"]);
    await declined.answer(/Download \d+ B from S3\?/, "n");
    await declined.exits(1);
    await box.archive.json("storage", "local");
    assert.match((await box.hoarder(["restore", "one", "--yes"])).stderr, /only in the S3 target "backup", at .*objects\/sha256/);
  });
  assert.deepEqual(requests, []);

  await box.archive.json(...bucket.command, "--yes");
  assert.equal((await box.hoarder(["cat", "one", "--yes"])).stdout, text);
  await box.archive.json("prune", "--yes");
  const cli = await box.terminal([CLI, "restore", "one"]);
  await cli.answer(/Download \d+ B from S3\?/, "y");
  await cli.exits(0);
  assert.equal(readFileSync(file, "utf8"), text);
});

test("pruned sessions outlive their receipts, and move to another bucket after a pull", WITH_MINIO, async (t) => {
  const { box, file } = await uploaded(t);
  const text = readFileSync(file, "utf8");
  await box.archive.json("prune", "--yes");
  rmSync(file);
  rmSync(join(box.agent, "session-hoarder/receipts"), { recursive: true });
  await box.archive.json("sync");
  assert.equal((await box.archive.json("verify")).remoteObjects, 1);

  const next = await Bucket.open(box);
  await box.archive.json("pull");
  await box.archive.json(...next.command, "--yes");
  assert.equal((await box.archive.json("prune", "--dry-run")).objects, 0);
  await box.archive.json("sync");
  assert.ok(await next.holds(box.write(file, text)));
});

test("verify --remote finds damage in the bucket, and each copy heals the other", WITH_MINIO, async (t) => {
  const { box, bucket, file } = await uploaded(t);
  const [key = ""] = await bucket.keys(/objects/);
  const sound = async (): Promise<void> =>
    assert.deepEqual((await box.archive.json("verify", "--remote")).bucket, { objects: 1, records: 1, waiting: 0, foreign: 0 });
  await sound();

  await t.test("a sync replaces what is missing", async () => {
    await bucket.delete(key);
    const [status, { damage }] = await box.report("verify", "--remote");
    assert.deepEqual([status, damage[0].message, damage[0].affects[0].id], [1, `${key} is missing from the bucket`, "one"]);
    await box.archive.json("sync");
    await sound();
  });
  await t.test("what is corrupt is not pulled, and only a repair overwrites it", async () => {
    await bucket.put(key, "rubbish");
    const [status, pull] = await (await newMachine(t, bucket)).report("pull");
    assert.deepEqual([status, pull.revisions, pull.failures[0].id], [1, 0, "one"]);
    assert.equal((await box.hoarder(["verify", "--remote"])).status, 1);
    assert.match((await box.hoarder(["sync"])).stderr, /is corrupt in the bucket/);
    assert.equal((await box.archive.json("verify", "--remote", "--repair")).repaired.length, 1);
    await sound();
  });
  await t.test("a repair fetches what is corrupt here", async () => {
    rmSync(file);
    box.write(join(box.agent, "session-hoarder/objects/sha256", basename(key)), "rubbish");
    assert.equal((await box.archive.json("verify", "--repair")).repaired.length, 1);
  });
});

/** A bucket as pi-session-hoarder 0.2.0 left it. */
async function oldBucket(box: Sandbox): Promise<Bucket> {
  const bucket = await Bucket.open(box);
  const folder = "session-hoarder/objects/sha256";
  for (const name of readdirSync(join(OLD, "bucket", folder))) {
    await bucket.put(`${folder}/${name}`, readFileSync(join(OLD, "bucket", folder, name)));
  }
  box.configure(bucket.settings());
  return bucket;
}

test("pi-session-hoarder's bucket is adopted with its archive, and nothing goes up twice", WITH_SAMPLES, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await oldBucket(box);
  const before = await bucket.keys();
  cpSync(join(OLD, "storage-root"), join(box.agent, "session-hoarder"), { recursive: true });
  const { s3 } = await box.archive.json("status");
  assert.deepEqual([s3.waiting.sessions, s3.unconfirmed.sessions], [1, 2]);
  assert.equal((await box.archive.json("sync")).upload.sessions, 3);
  assert.deepEqual(bucket.requests.filter(({ method, url }) => method === "PUT" && before.some((key) => url.endsWith(key))), []);
  await box.archive.json("prune", "--yes");

  const other = await newMachine(t, bucket);
  await other.archive.json("pull");
  for (const machine of [box, other]) {
    await machine.archive.json("restore", "--all");
    assert.deepEqual(texts(machine.sessionFiles()), texts(box.sessionFiles(join(OLD, "sessions"))));
  }
});

test("a session is recovered from pi-session-hoarder's bucket alone", WITH_SAMPLES, async (t) => {
  const box = await Sandbox.open(t);
  await oldBucket(box);
  assert.equal((await box.archive.json("pull")).sessions, 1);
  await box.archive.json("restore", "--all");
  const original = box.sessionFiles(join(OLD, "sessions")).filter((file) => file.includes("01a2cdde-affb"));
  assert.deepEqual(texts(box.sessionFiles()), texts(original));
});
