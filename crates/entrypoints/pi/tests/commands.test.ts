import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { type Event, Sandbox, until } from "./harness/index.ts";

/** Each command in turn, after one prompt, and what it answers in every mode. */
const ANSWERS: readonly (readonly [line: string, answer: RegExp])[] = [
  ["/hoarder sync", /^(Archived revision \d|Revision \d already holds)/m],
  ["/hoarder status", /^Hoarder +up to date\nSession .*\(widget\)\nRevisions .*\nSize .*\nArtifacts +0 sidecars\nTarget +local/m],
  ["/hoarder verify", /^Checked 2 sessions.*\nEverything is intact/m],
  ["/hoarder verify repair", /^Everything is intact/m],
  ["/hoarder restore lost", /^Restored revision 1 to .*_lost\.jsonl/m],
  ["/hoarder restore --all", /^Restored 0 sessions; 2 already there/m],
  ["/hoarder git enable", /^Git catalogs are on in /m],
  ["/hoarder git disable", /^Git catalogs are off in /m],
  ["/hoarder help", /^\/hoarder restore \[session\] \[revision\] +Restore a/m],
];
const LINES = ANSWERS.map(([line]) => line);

/** Archives a session and deletes its file. */
async function lose(box: Sandbox, ...ids: string[]): Promise<{ file: string; text: string }> {
  const files = ids.map((id) => box.oldSession(id));
  const [file = ""] = files;
  const text = readFileSync(file, "utf8");
  await box.archive.json("import");
  for (const it of files) rmSync(it);
  return { file, text };
}

test("every command answers on stdout in print mode, and a mistake on stderr", async (t) => {
  const box = await Sandbox.open(t);
  await Promise.all([box.git("init"), lose(box, "lost")]);
  const { status, stdout, stderr } = await box.print(["hello", "/hoarder restore", ...LINES, "/hoarder dance", "/hoarder restore nobody"]);
  for (const [, answer] of ANSWERS) assert.match(stdout, answer);
  assert.match(stdout, /^\/hoarder restore \S*lost\S* .*widget/m);
  assert.match(stderr, /^There is no \/hoarder dance\. The commands are:/);
  assert.match(stderr, /no archived session matches "nobody"/);
  assert.equal(status, 2);

  await t.test("the exit status tells damage from success", async () => {
    assert.equal((await box.print(["/hoarder verify"])).status, 0);
    const objects = join(box.agent, "session-hoarder/objects/sha256");
    for (const file of box.sessionFiles()) rmSync(file);
    box.write(join(objects, readdirSync(objects)[0] ?? ""), "rubbish");
    assert.equal((await box.print(["/hoarder verify", "/hoarder help"])).status, 1);
  });
});

test("every command answers with one event in JSON mode, and every line stays JSON", async (t) => {
  const box = await Sandbox.open(t);
  await Promise.all([box.git("init"), lose(box, "lost")]);
  const { status, stdout, stderr } = await box.print(["hello", ...LINES, "/hoarder dance"], { args: ["--mode", "json"] });
  const events: Event[] = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  const answers = events.filter(({ type }) => type === "hoarder");
  assert.deepEqual(answers.map(({ level }) => level), [...LINES.map(() => "info"), "error"]);
  ANSWERS.forEach(([, answer], index) => assert.match(answers[index]?.text, answer));
  assert.equal(answers[1]?.data.session.id, events[0]?.id);
  assert.equal(answers[2]?.data.ok, true);
  assert.deepEqual([status, stderr], [2, ""]);
});

test("every command answers with a notice in RPC mode, and leaves the session as it is", async (t) => {
  const box = await Sandbox.open(t);
  await Promise.all([box.git("init"), lose(box, "lost")]);
  const pi = await box.rpc();
  await pi.ask("hello");
  const before = readFileSync(await pi.file(), "utf8");
  for (const [line, answer] of ANSWERS) assert.match(await pi.command(line, ...(line.includes("restore lost") ? [false] : [])), answer);
  assert.match(await pi.command("/hoarder"), /^Hoarder +up to date/);
  assert.equal(readFileSync(await pi.file(), "utf8"), before);

  await t.test("verify names damage, and repair heals it", async () => {
    const objects = join(box.agent, "session-hoarder/objects/sha256");
    box.write(join(objects, readdirSync(objects)[0] ?? ""), "rubbish");
    assert.match(await pi.command("/hoarder verify"), /^Damaged: object .*`\/hoarder verify --repair` repairs/s);
    assert.match(await pi.command("/hoarder verify --repair"), /Repaired 1 fault\nEverything is intact/);
  });
  await pi.quit();
});

test("restore brings back what is picked, and offers to resume it", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc();

  await t.test("or says that there is nothing to restore", async () => {
    assert.match(await pi.command("/hoarder restore"), /^Nothing to restore/);
  });
  const first = await pi.file();
  await pi.ask("one");
  await pi.command("/hoarder sync");
  const earlier = readFileSync(first, "utf8");
  const revision = (await box.archive.json<unknown[]>("log", first)).length;
  await pi.ask("two");
  await pi.command("/hoarder sync");
  const later = readFileSync(first, "utf8");
  const lost = await lose(box, "lost", ...Array.from({ length: 11 }, (_, index) => `gone-${index}`));

  await t.test("a cancelled dialog restores nothing", async () => {
    assert.equal(await pi.command("/hoarder restore", /lost session \(12\)/, /^2 more/, null), "");
    assert.deepEqual(box.sessionFiles(), [first]);
  });
  await t.test("lost sessions are listed with their titles", async () => {
    await pi.command("/hoarder restore", /lost session/, ({ options }) => {
      assert.match(options?.[0] ?? "", /widget {2}Prompt of ([\w-]+) {2}.*B {2}\1$/);
      return null;
    });
  });
  await t.test("an earlier revision goes beside the file, which stays as it is", async () => {
    const said = await pi.command("/hoarder restore", /earlier revision/, new RegExp(`^revision ${revision} `), true);
    assert.match(said, /a different file already has the original name/);
    assert.equal(await pi.file(), first.replace(/jsonl$/, `revision-${revision}.jsonl`));
    assert.equal(readFileSync(await pi.file(), "utf8"), earlier);
    assert.equal(readFileSync(first, "utf8"), later);
    await pi.ask("another way");
    await until("the new line of history", async () => (await box.archive.cat(first)).includes("another way"));
  });
  await t.test("a lost session returns to its place", async () => {
    await pi.command("/hoarder restore lost", () => {
      assert.equal(readFileSync(lost.file, "utf8"), lost.text);
      return true;
    });
    assert.equal(await pi.file(), lost.file);
    await pi.ask("go on");
    await box.archive.catchesUpWith(lost.file);
  });
  await pi.quit();
  await box.archive.assertSound();
});

test("a fresh clone gets catalogs only between git enable and git disable", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc();
  assert.match(await pi.command("/hoarder git enable"), /is not in a Git worktree/);

  await box.git("init");
  box.write(join(box.project, ".pi/session-hoarder.json"), { gitCatalogEnabled: true });
  const { sessionId, sessionFile } = await pi.send({ type: "get_state" });
  const catalog = join(box.project, `.pi/session-hoarder/catalog/${sessionId}.json`);
  const work = async (): Promise<string> => {
    await pi.ask("work");
    await pi.command("/hoarder sync");
    return readFileSync(sessionFile, "utf8");
  };
  await work();
  assert.ok(!existsSync(catalog));
  assert.match(await pi.command("/hoarder status"), /^Git catalog +requested by the project/m);

  await pi.command("/hoarder git enable");
  assert.ok(existsSync(catalog));
  const named = await work();
  await pi.command("/hoarder git disable");
  await work();
  assert.equal(await box.archive.cat(catalog), named);
});

test("an error's next step is a command that Pi has", async (t) => {
  const box = await Sandbox.open(t);
  const { status, stderr } = await box.print(["/hoarder pull"]);
  assert.equal(status, 2);
  assert.match(stderr, /S3 is not the selected storage\. Run `\/hoarder storage s3`/);
});

test("a session that went on elsewhere is warned of when Pi opens it, and restore gives the model the rest", async (t) => {
  const box = await Sandbox.open(t);
  const first = await box.rpc();
  await first.ask("laptop");
  const file = await first.file();
  await first.quit();
  const stale = readFileSync(file, "utf8");
  const { id: parentId, timestamp } = JSON.parse(stale.trimEnd().split("\n").at(-1) ?? "");
  const entry = { type: "message", id: "0000aaaa", parentId, timestamp, message: { role: "user", content: "desktop" } };
  const pulled = join(box.home, "desktop", basename(file));
  box.write(pulled, `${stale}${JSON.stringify(entry)}\n`);
  await box.archive.json("import", pulled);
  rmSync(pulled);

  const pi = await box.rpc({ args: ["--session", file] });
  await pi.notice(/continued on another machine/);
  assert.match(await pi.command(`/hoarder restore ${JSON.parse(stale.split("\n")[0] ?? "").id}`), /^Brought .* up to revision/);
  await pi.ask("again");
  assert.ok(box.model.context().includes("desktop"));
  assert.deepEqual(box.sessionFiles(), [file]);
  await pi.quit();
});
