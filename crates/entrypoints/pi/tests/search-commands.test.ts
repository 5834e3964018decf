import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { test } from "node:test";

import { type Answer, Bucket, type Dialog, history, said, Sandbox, WITH_MINIO } from "./harness/index.ts";

/** Seven sessions about a walrus, of which `s7` is the newest. */
async function seed(box: Sandbox): Promise<string[]> {
  const files = [1, 2, 3, 4, 5, 6, 7].map((day) => history(box, `s${day}`, [said("user", `Walrus plan ${day}`), said("assistant", `Step\n\tnumber${day}`)], { day }));
  await box.archive.json("import");
  return files;
}

/** Checks a list's title and options, and then answers. */
function list(title: RegExp, options: RegExp, answer: Answer = null): Answer {
  return (dialog: Dialog) => {
    assert.match(dialog.title, title);
    assert.match(dialog.options?.join("\n") ?? "", options);
    return answer;
  };
}

test("the commands work over RPC", async (t) => {
  const box = await Sandbox.open(t);
  const files = await seed(box);
  const pi = await box.rpc();

  await t.test("/archive", async () => {
    assert.match(await pi.command("/archive walrus NOT 6"), /^Walrus plan 7 .* s7\n {2}user: «Walrus» plan 7\nWalrus plan 5/);
    assert.match(await pi.command("/archive stats"), /^This project +7 sessions, 14 messages/);
    assert.match(await pi.command("/archive"), /<query>/);
  });
  await t.test("/search is a plain list, which resumes and restores", async () => {
    assert.equal(await pi.command("/search zzzqqq"), "Nothing matches");
    rmSync(files[2] ?? "");
    await pi.command("/search number3", /Walrus plan 3/);
    assert.equal(await pi.file(), files[2]);
    assert.ok(existsSync(files[2] ?? ""));
  });
  await t.test("/goose-search prompts, and expands a result", async () => {
    assert.equal(await pi.command("/goose-search", "number3", /^e2 assistant/), "Entry e2\nStep\n  number3");
    assert.equal(await pi.command("/goose-search", null), "");
    assert.match(await pi.command("/goose-search zzzqqq"), /Nothing matches/);
  });
  await t.test("--deep offers the model's five, with reasons", async () => {
    box.model.toolless.push({ text: "Here:\n6: the very one\n6: again\n99: unknown\n1: b\n2: c\n3: d\n4: e\n5: f" });
    const five = /^1\. Walrus plan 2 .*: the very one(\n.*){4}$/;
    await pi.command("/search --deep walrus", undefined, list(/by the model/, five, /the very one/));
    assert.equal(await pi.file(), files[1]);
  });
  await t.test("--deep falls back to the plain ranking", async () => {
    box.model.toolless.push("hang");
    await pi.command("/search --deep walrus", /Cancel/, list(/In search order.*cancelled/, /^1\. Walrus plan (.*\n){4}.*$/));
  });
  await t.test("/goose-sessions lists and deletes", async () => {
    assert.match(await pi.command("/goose-sessions list"), /s2 \(active\)/);
    assert.match(await pi.command("/goose-sessions delete s2"), /active session cannot/);
    assert.match(await pi.command("/goose-sessions", /s5/, false), /nothing was deleted/);
    assert.match(await pi.command("/goose-sessions", /s5/, true), /^Deleted session s5\. The archive keeps it[^\n]*$/);
    assert.ok(!existsSync(files[4] ?? ""));
    assert.doesNotMatch(await pi.command("/archive walrus"), /s5/);
    await pi.command("/hoarder restore s5", false);
    assert.match(await pi.command("/archive walrus"), /s5/);
  });
  await pi.quit();
});

test("the command for the rest of a long entry quotes its id", async (t) => {
  const box = await Sandbox.open(t);
  const file = history(box, "s1", [said("user", "Count"), said("assistant", `Walrus${"\nmore".repeat(300)}`, { id: "a; b" })]);
  await box.archive.json("import");
  const pi = await box.rpc({ args: ["--session", file] });
  assert.match(await pi.command("/goose-search walrus", /^a; b assistant/), /`hoarder get s1 'a; b'` shows the full text$/);
  await pi.quit();
});

test("the commands work in print mode", async (t) => {
  const box = await Sandbox.open(t);
  const [file = ""] = await seed(box);
  box.model.toolless.push({ text: "2: the very one" }, { text: "I cannot say" });
  const commands = ["/search number4", "/search --deep walrus", "/search --deep walrus", "/archive stats", "/goose-search number1", "/goose-sessions", "/goose-sessions delete s2"];
  const { stdout, stderr } = await box.print(commands, { args: ["--session", file] });
  for (const expected of [/plan 4 .* s4\n.*«number4»/, /by the model\n1\. .*the very one/, /In search order.*\n1\. /, /All projects +7 sessions/, /^e2 assistant: .*«number1»/m, /s1 \(active\)/]) {
    assert.match(stdout, expected);
  }
  assert.match(stderr, /needs the user's confirmation/);
});

test("a session that is only in the bucket is downloaded and resumed", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const [file = ""] = await seed(box);
  await box.archive.json(...bucket.command, "--yes");
  await box.archive.json("sync");
  rmSync(file);
  await box.archive.json("prune", "--yes");
  const pi = await box.tui();
  await pi.shows(/hoard$/m);
  await pi.submit("/search number1");
  await pi.shows(/→ Walrus plan 1/);
  const downloads = await bucket.during(async () => {
    await pi.press("Enter");
    await pi.shows(/Step\s*\n\s*number1/);
  });
  assert.ok(existsSync(file) && downloads.some(({ method, url }) => method === "GET" && url.includes("/objects/")));
  await pi.quit();
});
