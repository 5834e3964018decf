import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Bucket, CLI, type Dialog, Sandbox, WITH_MINIO } from "./harness/index.ts";

function objects(box: Sandbox): string[] {
  return readdirSync(join(box.agent, "session-hoarder/objects/sha256"));
}

/** The secret line of the sandbox's recovery key. */
function secret(box: Sandbox): string {
  return /^AGE-SECRET-KEY-1\w+$/m.exec(readFileSync(box.keyFile, "utf8"))?.[0] ?? assert.fail("the file has no key");
}

async function assertEncrypted(bucket: Bucket): Promise<void> {
  const [marker, ...others] = [await bucket.keys(/\.json$/), await bucket.keys(/^(?!.*\.json$)/)].flat();
  assert.equal(marker, "session-hoarder/encryption.json");
  assert.notDeepEqual(others, []);
  for (const key of others) {
    assert.match(key, /^session-hoarder\/(objects\/|revisions\/\w{64}\/|changes\/\d+-)\w{64}(\.lasting)?\.age$/);
    assert.match(String(await bucket.get(key)), /^age-encryption\.org\/v1\n/);
  }
}

function testIfEncrypted({ title }: Dialog): RegExp {
  assert.match(title, /^Hoarder encrypts them first/m);
  return /^Test the upload/;
}

test("Pi's wizard encrypts, shows where the key is, and lets nothing be pruned until it is saved", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const pi = await box.rpc();
  await pi.ask("hello");
  const isSaved = (answer: RegExp) => ({ title }: Dialog): RegExp => {
    assert.ok(title.startsWith(`The recovery key is ${box.keyFile}\n`) && title.endsWith("Is it saved somewhere else?"), title);
    return answer;
  };

  await t.test("the key is created, and the bucket holds nothing readable", async () => {
    const target = [/S3-compatible/, bucket.endpoint, /In the path/, bucket.name, "", /standard AWS chain/, "", ""];
    const said = await pi.command("/hoarder storage s3", ...target, /^Encrypt it \(recommended\)/, testIfEncrypted, isSaved(/^Not yet/));
    assert.match(said, /the test upload was verified\n.*encrypted with the recovery key .*\nWithout that key .*`\/hoarder storage s3`/s);
    assert.deepEqual(box.settings().s3, bucket.settings({ keyFile: "session-hoarder.key" }).s3);
    await pi.command("/hoarder sync");
    await assertEncrypted(bucket);
    assert.ok(await bucket.holds(await pi.file(), box.keyFile));
  });
  await t.test("prune refuses, and it and the status name a step that Pi can take", async () => {
    const before = objects(box);
    for (const command of ["/hoarder prune yes", "/hoarder status"]) {
      assert.match(await pi.command(command), /you have not confirmed that the recovery key .* is saved elsewhere.*`\/hoarder storage s3`/s);
    }
    assert.deepEqual(objects(box), before);
  });
  await t.test("once the key is saved, prune works and the wizard no longer asks", async () => {
    assert.doesNotMatch(await pi.command("/hoarder storage s3", /^Save without/, isSaved(/^Yes/)), /Without that key/);
    await pi.command("/hoarder storage s3", /^Save without/);
    assert.ok((await pi.command("/hoarder status")).includes(`encrypted with ${box.keyFile}`));
    assert.match(await pi.command("/hoarder prune yes"), /^Removed \d+ object/);
    assert.deepEqual(objects(box), []);
  });
  await pi.quit();
  assert.ok(!JSON.stringify(pi.events).includes(secret(box)));
});

test("the command encrypts a bucket, which only its key opens", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const text = readFileSync(box.oldSession("old"), "utf8");
  const copy = join(box.folder("safe"), "saved.key");
  const unrelated = await (await Bucket.open(box)).machine(t, "unrelated", {}, "--encrypt");

  /** The command must fail with `message`, and change neither the settings nor the bucket. */
  const assertRefused = async (machine: Sandbox, args: string[], message: RegExp): Promise<void> => {
    const before = machine.settings();
    const requests = await bucket.during(async () => {
      const [status, { error }] = await machine.report(...args);
      assert.match(`${status} ${error?.message}`, new RegExp(`^2 .*${message.source}`), args.join(" "));
      assert.match(error.hint, /--key-file FILE/);
    });
    assert.deepEqual([machine.settings(), requests.filter(({ method }) => method !== "GET")], [before, []]);
  };

  await t.test("--encrypt creates a key that only the user can read, and prints only its place", async () => {
    const { status, stdout, stderr } = await box.hoarder([...bucket.command, "--encrypt", "--test"]);
    assert.match(`${status} ${stdout}`, /^0 .*recovery key .*session-hoarder\.key\n.*`hoarder storage confirm-key`/s);
    assert.ok(!(stdout + stderr).includes(secret(box)));
    assert.equal(statSync(box.keyFile).mode & 0o777, 0o600);
    await assertEncrypted(bucket);
  });
  await t.test("a second --encrypt keeps the key", async () => {
    const before = secret(box);
    const [status, { key, s3 }] = await box.report("storage", "s3", "--encrypt", "--yes");
    assert.deepEqual([status, key.file, key.saved, s3.keyFile, secret(box)], [0, box.keyFile, false, "session-hoarder.key", before]);
  });
  await t.test("prune waits for confirm-key", async () => {
    const [status, { error }] = await box.report("prune", "--yes");
    assert.match(`${status} ${error.message} ${error.hint}`, /^2 you have not confirmed.*`hoarder storage confirm-key`/);
    assert.deepEqual([objects(box).length, (await box.report("status"))[1].s3.key.saved], [1, false]);

    assert.deepEqual(await box.report("storage", "confirm-key"), [0, { saved: true }]);
    assert.deepEqual((await box.archive.json("status")).s3.key, { file: box.keyFile, saved: true, advice: null });
    await box.archive.json("prune", "--yes");
    assert.deepEqual(objects(box), []);
  });
  await t.test("a key that has gone stops uploads and downloads, until --key-file names its copy", async () => {
    renameSync(box.keyFile, copy);
    const file = box.oldSession("new");
    for (const args of [["sync"], ["pull"], ["restore", "old", "--to", "out"], ["storage", "confirm-key"]]) {
      await assertRefused(box, args, /recovery key is not at .*session-hoarder\.key/);
    }
    await assertRefused(box, ["storage", "s3", "--encrypt", "--yes"], /is encrypted, and this machine does not have its recovery key/);
    assert.deepEqual([await box.archive.holds(file), existsSync(box.keyFile)], [true, false]);
    assert.equal((await box.hoarder(["status"])).status, 1);

    assert.deepEqual((await box.archive.json("storage", "s3", "--key-file", copy, "--yes")).key, { file: copy, saved: true, advice: null });
    assert.equal((await box.archive.json("sync")).upload.sessions, 1);
    assert.equal(await box.archive.cat("old"), text);
  });
  await t.test("a new machine is refused without the right key", async () => {
    const other = await Sandbox.open(t);
    other.oldSession("theirs");
    const select = (...flags: string[]): string[] => [...bucket.command, "--test", ...flags];
    await assertRefused(other, select(), /is encrypted, and this machine does not have its recovery key/);
    await assertRefused(other, select("--encrypt"), /is encrypted, and this machine does not have its recovery key/);
    await assertRefused(other, select("--key-file", unrelated.keyFile), /is encrypted with another recovery key/);
    await assertRefused(other, select("--key-file", join(other.home, "absent.key")), /recovery key is not at .*absent\.key/);
    await assertRefused(other, select("--key-file", other.write(join(other.home, "notes.txt"), "hello")), /notes\.txt is not a recovery key/);
    assert.ok(!existsSync(other.keyFile));

    other.configure(bucket.settings({ keyFile: unrelated.keyFile }));
    for (const command of ["sync", "pull"]) await assertRefused(other, [command], /is encrypted with another recovery key/);
  });
  await t.test("and recovers everything with it, named from the current folder", async () => {
    const other = await Sandbox.open(t);
    const file = other.write(join(other.project, "saved.key"), readFileSync(copy, "utf8"));
    assert.equal((await other.archive.json(...bucket.command, "--key-file", "saved.key", "--yes")).key.file, file);
    assert.equal((await other.archive.json("pull")).sessions, 2);
    assert.equal(await other.archive.cat("old"), text);
  });
  await t.test("the wizard asks again after a wrong key", async () => {
    const other = await Sandbox.open(t);
    const cli = await other.terminal([CLI, ...bucket.command]);
    await cli.answer(/Encrypt what goes to.*Choose 1-3:\s*$/s, "2");
    await cli.answer(/The recovery key's file.*:\s*$/, unrelated.keyFile);
    await cli.answer(/another recovery key.*Choose 1-3:\s*$/s, "2");
    await cli.answer(/The recovery key's file.*:\s*$/, copy);
    await cli.answer(/Hoarder encrypts them first.*Choose 1-4:\s*$/s, "2");
    await cli.answer(/Is it saved somewhere else\?.*Choose 1-2:\s*$/s, "2");
    await cli.exits(0);
    assert.deepEqual((await other.archive.json("status")).s3.key, { file: copy, saved: true, advice: null });
  });
});

test("a plain prefix is not encrypted in place, and its sessions move to a new one", WITH_MINIO, async (t) => {
  const bucket = await Bucket.open(await Sandbox.open(t));
  const box = await bucket.machine(t, "laptop");
  const text = readFileSync(box.oldSession("old"), "utf8");
  await box.archive.json("sync");
  const plain = await bucket.keys();

  const [status, { error }] = await box.report("storage", "s3", "--encrypt", "--yes");
  assert.match(`${status} ${error.message}`, /^2 .*has sessions that are not encrypted/);
  assert.match((await box.report("storage", "confirm-key"))[1].error.message, /is not encrypted, so it has no recovery key/);
  assert.deepEqual([await bucket.keys(), existsSync(box.keyFile)], [plain, false]);

  await box.archive.json("storage", "s3", "--encrypt", "--prefix", "sealed", "--yes");
  await box.archive.json("sync");
  const other = await bucket.machine(t, "desktop", {}, "--prefix", "sealed", "--key-file", box.keyFile);
  await other.archive.json("pull");
  assert.deepEqual([await other.archive.cat("old"), await bucket.keys(/^session-hoarder\//)], [text, plain]);

  assert.equal((await box.archive.json("storage", "s3", "--no-encrypt", "--prefix", "session-hoarder", "--yes")).key, null);
  assert.deepEqual([(await box.archive.json("sync")).upload.revisions, existsSync(box.keyFile)], [0, true]);
});
