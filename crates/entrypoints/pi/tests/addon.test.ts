import assert from "node:assert/strict";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ADDON, Bucket, copyPackage, MANIFEST, ROOT, run, Sandbox, WITH_MINIO } from "./harness/index.ts";

const FAULTS: Record<string, readonly [spoil: (box: Sandbox, folder: string) => void, message: RegExp]> = {
  missing: [(_, folder) => rmSync(join(folder, ADDON)), /did not load: there is no .*\.node\. Run `npm install`/],
  corrupt: [(box, folder) => box.write(join(folder, ADDON), "rubbish"), /did not load: .*\.node.* Run `npm install`/],
  "of another version": [
    (box, folder) => box.write(join(folder, "package.json"), { ...MANIFEST, version: "99.0.0" }),
    /version 99\.0\.0 is installed, but .* is running\. Restart Pi/,
  ],
};

for (const [fault, [spoil, message]] of Object.entries(FAULTS)) {
  test(`an addon that is ${fault} gives one message, and Pi goes on`, async (t) => {
    const box = await Sandbox.open(t);
    const folder = copyPackage(box.folder("package"));
    spoil(box, folder);
    const pi = await box.rpc({ extensions: [folder] });
    await pi.ask("hello");
    await pi.footer("!hoard");
    await pi.notice(message);
    assert.equal(pi.notices().length, 1);
    assert.match(await pi.command("/hoarder status"), message);
    await pi.quit();
  });
}

/** Runs a program that has the package among its dependencies, and gives the JSON that it prints. */
async function program(box: Sandbox, runtime: string, name: string, text: string): Promise<unknown> {
  symlinkSync(ROOT, join(box.folder("widget/node_modules"), "pi-hoarder"));
  const { status, stdout, stderr } = await run(runtime, [box.write(join(box.project, name), text)], box.place());
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  return JSON.parse(stdout);
}

test("of the searches for a burst of keystrokes, the last one is answered", async (t) => {
  const box = await Sandbox.open(t);
  box.oldSession("old");
  await box.archive.json("import");
  const text = `
    import { Hoarder } from "pi-hoarder";
    const [hoarder, answers] = [await Hoarder.open(), new Set()];
    for (let burst = 0; burst < 100; burst++) {
      const searches = ["p", "pr", "pro", "prom"].map((query) => hoarder.search({ query, typing: true, limit: 1 }));
      answers.add((await Promise.allSettled(searches)).at(-1).status);
    }
    console.log(JSON.stringify([...answers]));`;
  assert.deepEqual(await program(box, process.execPath, "burst.mjs", text), ["fulfilled"]);
});

test("ids in a command are quoted, or left out if they would hide or be taken for an option", async (t) => {
  const text = `
    import { entryCommand } from "pi-hoarder";
    const ids = [["s1", "e2.1"], ["$(a)", "b c"], ["--json", "-y"], ["a\\nb", "a\\u202eb"]];
    console.log(JSON.stringify(ids.map(([session, entry]) => entryCommand(session, entry))));`;
  const expected = ["s1 e2.1", "'$(a)' 'b c'", "SESSION ENTRY", "SESSION ENTRY"].map((ids) => `hoarder get ${ids}`);
  assert.deepEqual(await program(await Sandbox.open(t), process.execPath, "main.mjs", text), expected);
});

const LOSE_AND_RESTORE = `
  (async () => {
    const hoarder = await Hoarder.open();
    const { checkpoints: [{ path }] } = await hoarder.import();
    (await import("node:fs")).rmSync(path);
    const [{ id }] = await hoarder.lostSessions();
    const { placement } = await hoarder.restore(id);
    const refusal = await hoarder.restore("nobody").catch((error) => error.message.split(".")[0]);
    console.log(JSON.stringify([version(), placement, refusal, (await hoarder.verify()).ok]));
  })();`;

for (const [how, runtime, name, first] of [
  ["Node imports", process.execPath, "main.mjs", 'import { Hoarder, version } from "pi-hoarder";'],
  ["Node requires", process.execPath, "main.cjs", 'const { Hoarder, version } = require("pi-hoarder");'],
  ["Bun imports", "bun", "main.mjs", 'import { Hoarder, version } from "pi-hoarder";'],
] as const) {
  test(`${how} the addon, and archives and restores with it`, async (t) => {
    const box = await Sandbox.open(t);
    const file = box.oldSession("old");
    const text = readFileSync(file, "utf8");
    const printed = await program(box, runtime, name, first + LOSE_AND_RESTORE);
    assert.deepEqual(printed, [MANIFEST.version, "written", 'no archived session matches "nobody"', true]);
    assert.equal(readFileSync(file, "utf8"), text);
  });
}

test("a callback that throws ends nothing, and a session left open does not keep Node alive", async (t) => {
  const box = await Sandbox.open(t);
  const file = box.oldSession("old");
  const text = `
    import { Hoarder } from "pi-hoarder";
    let calls = 0;
    const following = { file: ${JSON.stringify(file)}, cwd: process.cwd(), trusted: true };
    globalThis.live = (await Hoarder.open()).follow(following, () => { throw new Error("call " + ++calls); });
    while (calls < 2) await live.sync();
    console.log(JSON.stringify((await live.status()).session.id));`;
  assert.equal(await program(box, process.execPath, "main.mjs", text), "old");
});

test("wrong arguments and calls after close are errors that can be caught", async (t) => {
  const text = `
    import { Hoarder } from "pi-hoarder";
    const hoarder = await Hoarder.open();
    const calls = [() => hoarder.checkpoint(7), () => hoarder.follow({}, () => {}), () => (hoarder.close(), hoarder.verify())];
    const results = await Promise.allSettled(calls.map(async (call) => call()));
    console.log(JSON.stringify(results.map(({ reason }) => reason instanceof Error)));`;
  assert.deepEqual(await program(await Sandbox.open(t), process.execPath, "main.mjs", text), [true, true, true]);
});

test("a plain Node program uploads, prunes and pulls", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  box.configure((await Bucket.open(box)).settings());
  box.oldSession("old");
  const text = `
    import { Hoarder } from "pi-hoarder";
    const hoarder = await Hoarder.open();
    await hoarder.import();
    const { revisions } = await hoarder.upload();
    const [preview, done] = [await hoarder.prune(), await hoarder.prune(async () => "yes")];
    const { found } = await hoarder.pull();
    console.log(JSON.stringify([revisions, preview.pruned, done.pruned, found, (await hoarder.verify()).remoteObjects]));`;
  assert.deepEqual(await program(box, process.execPath, "main.mjs", text), [1, false, true, 1, 0]);
});
