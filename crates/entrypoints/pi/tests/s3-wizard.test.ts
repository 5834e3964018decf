import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { type Answer, Bucket, CLI, type Dialog, Sandbox, until, WITH_MINIO } from "./harness/index.ts";

/** The answers up to the summary, with the usual region, name and prefix, and no encryption. */
function target(bucket: Bucket, name = bucket.name): Answer[] {
  return [/S3-compatible/, bucket.endpoint, /In the path/, name, "", /standard AWS chain/, "", "", /^Do not encrypt/];
}

function exactBytes(summary: string, row: string): number {
  return Number(new RegExp(`^${row} .*\\(([\\d,]+) bytes\\)`, "m").exec(summary)?.[1]?.replaceAll(",", ""));
}

test("Pi's wizard tells the exact sizes, tests with this session, and uploads nothing twice", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const old = box.oldSession("old");
  const pi = await box.rpc();
  await pi.ask(box.model.script("count", { bash: "seq 30000" }));

  let summary = "";
  const said = await pi.command("/hoarder storage s3", ...target(bucket), ({ title }: Dialog) => {
    summary = title;
    assert.deepEqual(bucket.requests, []);
    return /^Test the upload/;
  });
  assert.match(said, /^Storage is s3:\/\/bucket-\w+\/session-hoarder, and the test upload was verified/);
  assert.match(summary, /^Private bytes will leave this machine/m);
  assert.deepEqual(box.settings().s3, bucket.settings().s3);
  assert.ok(await bucket.holds(await pi.file()));
  await bucket.catchesUpWith(old);
  await pi.quit();

  // The sizes are those of the sessions, without the announcements to other machines.
  const data = bucket.requests.filter(({ url }) => /\/(objects|revisions)\//.test(url));
  const sent = (some: typeof data): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  const tested = data.slice(0, data.findIndex(({ method }) => method === "GET"));
  assert.equal(exactBytes(summary, "This session"), sent(tested));
  assert.equal(exactBytes(summary, "Whole history"), sent(data));
  assert.equal(bucket.requests.filter(({ method }) => method === "PUT").length, (await bucket.keys()).length);
});

test("Pi's wizard saves nothing until it has ended well", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const before = box.settings();
  const pi = await box.rpc();
  await pi.ask("hello");

  await t.test("cancelling sends nothing", async () => {
    assert.match(await pi.command("/hoarder storage s3", /S3-compatible/, null), /^Cancelled/);
    assert.match(await pi.command("/hoarder storage s3", ...target(bucket), /^Cancel/), /^Cancelled/);
    assert.deepEqual([box.settings(), bucket.requests], [before, []]);
  });
  await t.test("an endpoint with a password is asked for again, and not repeated", async () => {
    const said = await pi.command("/hoarder storage s3", /S3-compatible/, bucket.endpoint.replace("//", "//me:hunter2@"), null);
    assert.match(said, /no user, password/);
    assert.doesNotMatch(JSON.stringify(pi.events), /hunter2/);
  });
  await t.test("after a failed test the target can be changed", async () => {
    const failing = [...target(bucket, "no-such-bucket"), /^Test/];
    await pi.command("/hoarder storage s3", ...failing, null);
    assert.deepEqual(box.settings(), before);
    const answers = [...failing, /^Change the target/, ...target(bucket), /^Save without/];
    assert.match(await pi.command("/hoarder storage s3", ...answers), /^The test failed.*does not exist.*\nStorage is s3:/);
    await bucket.catchesUpWith(await pi.file());
  });
  await t.test("an open question does not keep Pi from exiting", async () => {
    const from = pi.events.length;
    const unanswered = pi.send({ type: "prompt", message: "/hoarder storage s3" }).catch(() => undefined);
    await pi.wait("the summary", () => pi.events.slice(from).some(({ method }) => method === "select"));
    await pi.quit();
    await unanswered;
  });
});

test("Pi's wizard works from the keyboard", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const pi = await box.tui();
  await pi.shows(/^◇hoard$/m);
  await pi.submit("hello");
  await pi.shows(/Reply to hello/);
  await pi.submit("/hoarder storage s3");
  await pi.shows(/Where is the bucket\?/);
  await pi.press("Down", "Enter");
  await pi.answer(/Endpoint URL/, bucket.endpoint);
  await pi.answer(/expect the bucket's name/);
  await pi.answer(/^ *Bucket$/m, bucket.name);
  await pi.answer(/Region \[us-east-1\]/);
  await pi.answer(/Where do the credentials come from\?/);
  await pi.answer(/A name for this target \[backup\]/);
  await pi.answer(/Key prefix/);
  await pi.answer(/Encrypt what goes to.*→ Encrypt it \(recommended\)/s);
  await pi.shows(/This session .* bytes\).*Private bytes will leave.*Test the upload/s);
  bucket.server = "dead";
  await pi.press("Enter");
  await pi.answer(/The test failed.*→ OK/s);
  bucket.server = "up";
  await pi.answer(/→ Test the upload/);
  await pi.shows(/The recovery key is.*session-hoarder\.key.*Is it saved somewhere else\?.*→ Not yet/s);
  await pi.press("Down", "Enter");
  await pi.shows(/the test upload was verified.*It is encrypted with/s);
  await pi.submit("/hoarder status");
  await pi.shows(/Target +s3:\/\/.* has this session/);
  await pi.quit();
  assert.ok(await bucket.holds(box.sessionFiles()[0] ?? "", box.keyFile));
});

test("headless Pi asks nothing, sends nothing and names the settings file", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure({ ...bucket.settings(), storageTarget: "local" });
  const [before, file] = [box.settings(), join(box.agent, "session-hoarder.json")];
  for (const args of [[], ["--mode", "json"]]) {
    const { status, stdout } = await box.print(["hello", "/hoarder storage s3"], { args });
    assert.ok(status === 0 && stdout.includes(`The S3 settings are in ${file}`), stdout);
  }
  assert.deepEqual([box.settings(), bucket.requests], [before, []]);
});

test("a target that was not confirmed gets only opened sessions, until the offer is taken", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const [opened, closed] = [box.oldSession("opened"), box.oldSession("closed")];
  box.configure(bucket.settings());
  const first = await box.rpc({ args: ["--session", opened] });
  await first.notice(/1 older session \(.*B\) not in S3.*`\/hoarder storage s3`/);
  await first.quit();
  assert.deepEqual(await bucket.ids(), ["opened"]);

  const pi = await box.rpc();
  await until("the sweep's end", async () => !/checking older/.test(await pi.command("/hoarder status")));
  assert.match(await pi.command("/hoarder status"), /1 session \(.*\) not uploaded until/);
  assert.deepEqual(await bucket.ids(), ["opened"]);
  await pi.command("/hoarder storage s3", /^Save without/);
  await bucket.catchesUpWith(closed);
  assert.deepEqual(pi.notices().filter(({ text }) => /older session/.test(text)), []);
  await pi.quit();
});

test("the status names the step that uploads a note to a target that was not confirmed", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  box.configure((await Bucket.open(box)).settings());
  await box.archive.json("memory", "remember", "Releases are cut from main");
  const pi = await box.rpc();
  assert.match(await pi.command("/hoarder status"), /1 memory record not uploaded yet.*`\/hoarder storage s3`/);
  await pi.command("/hoarder storage s3", /^Do not encrypt/, /^Save without/);
  await until("the note's upload", async () => !/memory record/.test(await pi.command("/hoarder status")));
  await pi.quit();
});

test("the command's wizard asks on a terminal, and keeps the other settings", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.oldSession("old");
  const before = box.settings();
  const cli = await box.terminal([CLI, "storage", "s3"]);
  await cli.answer(/Where is the bucket\?.*Choose 1-2:\s*$/s, "2");
  await cli.answer(/Endpoint URL:\s*$/, bucket.endpoint);
  await cli.answer(/expect the bucket's name.*Choose 1-2:\s*$/s, "1");
  await cli.answer(/Bucket:\s*$/, "not a name");
  await cli.answer(/a bucket's name\nBucket:\s*$/, bucket.name);
  await cli.answer(/Region \[us-east-1\]:\s*$/);
  await cli.answer(/credentials come from.*Choose 1-2:\s*$/s, "1");
  await cli.answer(/\[backup\]:\s*$/, "laptop");
  await cli.answer(/\[session-hoarder\]:\s*$/, "team/me");
  await cli.answer(/Encrypt what goes to s3:.*team\/me\?.*Choose 1-3:\s*$/s, "3");
  await cli.answer(/Whole history .* in 1 session.*Private bytes.*Choose 1-4:\s*$/s, "1");
  await cli.exits(0);
  assert.deepEqual(box.settings(), { ...before, ...bucket.settings({ targetId: "laptop", prefix: "team/me" }) });
  assert.equal((await bucket.keys(/^team\/me\/(objects|revisions)\//)).length, 2);

  await t.test("and with a target, goes straight to the summary", async () => {
    const again = await box.terminal([CLI, "storage", "s3"]);
    await again.answer(/named laptop.*Choose 1-4:\s*$/s, "4");
    await again.exits(1);
  });
});

test("the command's flags take the place of its questions", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.oldSession("old");
  const before = box.settings();

  await t.test("an incomplete target or a failed test saves nothing", async () => {
    const [incomplete, { error }] = await box.report("storage", "s3", "--endpoint", bucket.endpoint);
    assert.match(`${incomplete} ${error.message}`, /^2 .*"bucket".*"region"/);
    const [failed, report] = await box.report(...bucket.command.map((it) => it.replace(bucket.name, "no-such-bucket")), "--test");
    assert.match(`${failed} ${report.error.message}`, /^2 .*the bucket does not exist/);
    assert.deepEqual(box.settings(), before);
  });
  await t.test("a plain save warns, and makes no request", async () => {
    const requests = await bucket.during(async () => {
      const { status, stderr } = await box.hoarder([...bucket.command, "--yes"]);
      assert.match(`${status} ${stderr}`, /^0 .*Private bytes will leave/s);
    });
    assert.deepEqual([box.settings(), requests], [{ ...before, ...bucket.settings() }, []]);
  });
  await t.test("a test uploads the last session", async () => {
    const [status, { tested, storageTarget, s3 }] = await box.report(...bucket.command, "--test");
    assert.deepEqual([status, tested, storageTarget, s3.bucket], [0, true, "s3", bucket.name]);
    assert.deepEqual(await bucket.ids(), ["old"]);
  });
});
