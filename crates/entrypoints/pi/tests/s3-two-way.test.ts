import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";

import { Bucket, CLI, history, said, Sandbox, toolCaller, until, WITH_MINIO } from "./harness/index.ts";

/** A laptop with these `settings`, and a desktop that has uploaded the session `far`, whose text is given too. */
async function pair(t: TestContext, settings: object = {}): Promise<{ bucket: Bucket; laptop: Sandbox; desktop: Sandbox; text: string }> {
  const bucket = await Bucket.open(await Sandbox.open(t));
  const [laptop, desktop] = [await bucket.machine(t, "laptop", settings), await bucket.machine(t, "desktop")];
  const file = history(desktop, "far", [said("user", "Feed the walrus")]);
  await desktop.archive.json("sync");
  return { bucket, laptop, desktop, text: readFileSync(file, "utf8") };
}

async function machines(box: Sandbox): Promise<object> {
  const sessions: { id: string; machine: string | null }[] = await box.archive.json("sessions");
  return Object.fromEntries(sessions.map(({ id, machine }) => [id, machine]));
}

test("sync brings in another machine's session, and sessions names that machine", WITH_MINIO, async (t) => {
  const { laptop, desktop, text } = await pair(t);
  laptop.oldSession("near");
  assert.match((await laptop.hoarder(["status"])).stdout, /other machines' sessions: never pulled; run `hoarder sync`/);
  const { status, stdout } = await laptop.hoarder(["sync"]);
  assert.match(`${status} ${stdout}`, /^0 .*\nUploaded 1 revision of 1 session .*\nPulled 1 revision of 1 session /s);
  assert.equal(await laptop.archive.cat("far"), text);
  assert.match((await laptop.hoarder(["search", "walrus"])).stdout, /Feed the .?walrus/);
  assert.match((await laptop.hoarder(["status"])).stdout, /other machines' sessions: last pulled /);

  const table = (await laptop.hoarder(["sessions"])).stdout;
  for (const row of [/^SESSION +MACHINE /, /^far +desktop /m, /^near +- +2026/m]) assert.match(table, row);
  assert.equal((await desktop.archive.json("sync")).pull.sessions, 1);
  assert.deepEqual([await machines(laptop), await machines(desktop)], [{ far: "desktop", near: null }, { far: null, near: "laptop" }]);
});

test("with autoPull off, only pull brings it in", WITH_MINIO, async (t) => {
  const { laptop } = await pair(t, { autoPull: false });
  assert.deepEqual([(await laptop.archive.json("sync")).pull, await laptop.archive.ids()], [null, []]);
  assert.doesNotMatch((await laptop.hoarder(["sync"])).stdout, /up to date/);
  await laptop.archive.json("pull");
  assert.deepEqual(await machines(laptop), { far: "desktop" });
});

test("a running Pi gets another machine's sessions, finds them and offers them with that machine's name", WITH_MINIO, async (t) => {
  const { laptop, desktop } = await pair(t);
  const pi = await laptop.rpc();
  await until("the first round", async () => /other machines' sessions: last pulled/.test(await pi.command("/hoarder status")));
  assert.deepEqual(await machines(laptop), { far: "desktop" });

  const file = history(desktop, "later", [said("user", "Comb the otter")], { day: 2 });
  await desktop.archive.json("sync");
  await until("the next round to pull and index it", async () => (await laptop.hoarder(["sessions"])).stdout.includes("Comb the otter"));
  assert.match(await pi.command("/hoarder restore", /widget on desktop +Comb the otter/, false), /^Restored revision 1/);
  assert.equal(readFileSync(laptop.sessionFiles().find((it) => it.endsWith("_later.jsonl")) ?? "", "utf8"), readFileSync(file, "utf8"));
  assert.match(await toolCaller(laptop, pi)("search_sessions", { query: "walrus" }), /Feed the/);
  await pi.quit();
});

test("a large download waits for the user", WITH_MINIO, async (t) => {
  const { bucket, laptop, desktop, text } = await pair(t, { retrievalConfirmationBytes: 10 });
  const [key = ""] = await bucket.keys(/objects/);
  const bytes = (await bucket.get(key)).length;

  await t.test("without a terminal, sync uploads, succeeds and says what waits", async () => {
    laptop.oldSession("near");
    const requests = await bucket.during(async () => {
      const [status, { upload, pull, waitingBytes }] = await laptop.report("sync");
      assert.deepEqual([status, upload.sessions, pull, waitingBytes], [0, 1, null, bytes]);
      const { stdout } = await laptop.hoarder(["sync"]);
      assert.ok(stdout.includes(`${bytes} B from other machines is waiting; \`hoarder sync --yes\` downloads it`), stdout);
      assert.doesNotMatch(stdout, /up to date/);
    });
    assert.deepEqual([requests.filter(({ url }) => url.endsWith(key)), await laptop.archive.ids()], [[], ["near"]]);
    assert.equal((await laptop.report("status"))[1].s3.incoming.waitingBytes, bytes);
  });
  await t.test("a no on the terminal downloads nothing", async () => {
    const cli = await laptop.terminal([CLI, "sync"]);
    await cli.answer(/Download \d+ B from S3\?/, "n");
    await cli.exits(0);
    assert.deepEqual(await laptop.archive.ids(), ["near"]);
  });
  await t.test("--yes downloads it", async () => {
    const [status, { pull, waitingBytes }] = await laptop.report("sync", "--yes");
    assert.deepEqual([status, pull.sessions, waitingBytes, await laptop.archive.cat("far")], [0, 1, null, text]);
    assert.equal((await laptop.archive.json("status")).s3.incoming.waitingBytes, null);
  });
  await t.test("Pi says what waits, and its pull downloads it", async () => {
    desktop.oldSession("later");
    await desktop.archive.json("sync");
    await laptop.archive.json("sync");
    const pi = await laptop.rpc();
    await pi.notice(/\d+ B from other machines is waiting; `\/hoarder pull` downloads it/);
    assert.match(await pi.command("/hoarder status"), /other machines' sessions: \d+ B waiting; run `\/hoarder pull`/);
    assert.match(await pi.command("/hoarder pull"), /pulled 1 new revision/);
    assert.match(await pi.command("/hoarder status"), /other machines' sessions: last pulled/);
    await pi.quit();
  });
});
