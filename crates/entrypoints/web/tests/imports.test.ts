import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { CLI } from "../../pi/tests/harness/index.ts";
import { assertInert, BUCKET, HOSTILE, IN_BROWSER, until, user, Viewer } from "./harness/index.ts";

const rowOf = (page: Page, source: string) => page.locator("li.source", { has: page.locator(`input[value=${source}]`) });

async function importNow(page: Page, name = "Import now"): Promise<string> {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);
  return (await page.locator(".report").innerText()).replaceAll(/\s+/g, " ");
}

async function save(page: Page): Promise<void> {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Save selection" }).click()]);
  assert.match(await page.getByRole("status").innerText(), /^Saved/);
}

test("Import now archives, and reports skips and failures with their reasons", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/imports");
  assert.match(await rowOf(page, "pi").innerText(), /\.pi\/agent\/sessions\s[^]*No sessions\s+Never/);
  assert.match(await importNow(page), /^No sessions found .*Enable the agents that you use/);

  viewer.write("a", [user("One")]);
  assert.match(await importNow(page), /^Archived 1 session \(/);
  assert.match(await rowOf(page, "pi").innerText(), /1 session\s+Today/);

  const catalogs = join(viewer.box.agent, "session-hoarder/catalog");
  viewer.box.write(join(catalogs, readdirSync(catalogs)[0] ?? "", "b.json"), { schemaVersion: 99 });
  viewer.write("b", [user("Two")]);
  viewer.box.write(join(viewer.box.agent, "sessions/--made-up--/notes.txt"), "no session");
  const report = await importNow(page);
  assert.match(report, /Archived 0 Unchanged 1 Skipped 1 Failed 1 1 file failed.*b\.jsonl .*newer.* 1 file skipped: it is not named like a session file/);
  await page.getByText("1 file skipped").click();
  await page.getByText("notes.txt").waitFor();
});

test("lost sidecars are summed up in one line, which opens to a list", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/imports");
  for (const id of ["a", "b"]) {
    const fullOutputPath = join(viewer.box.home, `temp/pi-bash-${id.repeat(16)}.log`);
    viewer.write(id, [{ type: "message", message: { role: "bashExecution", fullOutputPath } }]);
  }
  assert.match(await importNow(page), /Failed 0 2 sidecars \(.*\) of 2 sessions had already been deleted, so only the shortened output is archived$/);
  await page.getByText("2 sidecars").click();
  await page.getByText(`pi-bash-${"b".repeat(16)}.log`).waitFor();
});

test("an import shows its progress, runs alone, and goes on when the page is closed", { skip: IN_BROWSER.skip || process.platform !== "linux" }, async (t) => {
  const viewer = await Viewer.of(t, { held: [user("One")] });
  viewer.write("held", [user("One"), user("Two")]);
  viewer.write("free", [user("Three")]);
  const locks = join(viewer.box.agent, "session-hoarder/locks");
  const holder = spawn("flock", [join(locks, readdirSync(locks).find((name) => name.startsWith("session-")) ?? ""), "cat"]);
  t.after(() => holder.stdin.end());
  holder.stdin.write("locked?\n");
  await once(holder.stdout, "data");

  const first = await viewer.open("/imports");
  await first.getByRole("button", { name: "Import now" }).click();
  await first.getByText("1 of 2").waitFor();
  await first.close();
  // A second import would find this one.
  viewer.write("late", [user("Four")]);
  assert.equal((await fetch(viewer.url("/imports"), { method: "POST", body: new URLSearchParams() })).status, 200);

  const page = await viewer.open("/imports");
  assert.equal(await page.getByRole("progressbar").getAttribute("max"), "2");
  assert.equal(await page.getByRole("button", { name: "Import now" }).isDisabled(), true);
  await page.getByLabel("Custom").check();
  holder.stdin.end();
  await page.getByText("Archived 2 sessions").waitFor();
  assert.match(await rowOf(page, "pi").innerText(), /2 sessions/);
  assert.equal(await page.getByRole("button", { name: "Import now" }).isEnabled(), true);
  assert.equal(await page.getByLabel("Custom").isChecked(), true, "a choice that is not saved yet stays");
});

test("the command, the watcher and Pi's sweep each count as the last import", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [user("One")] });
  const page = await viewer.open("/imports");
  const shows = (wanted: RegExp) => until(`${wanted}`, () => page.reload().then(async () => wanted.test(await rowOf(page, "pi").innerText())));
  const forget = async () => {
    rmSync(join(viewer.box.agent, "session-hoarder/cache/imports"), { recursive: true });
    await shows(/Not recorded/);
  };
  await shows(/1 session\s+Today/);

  await forget();
  viewer.box.configure({ debounceMs: 0 });
  const watcher = spawn(CLI, ["watch"], { ...viewer.box.place(), stdio: "ignore" });
  t.after(() => watcher.kill());
  await shows(/1 session\s+Today/);
  await forget();
  viewer.write("b", [user("Two")]);
  await shows(/2 sessions\s+Today/);
  watcher.kill();
  await once(watcher, "exit");

  await forget();
  await viewer.box.rpc();
  await shows(/Today/);
});

test("the selection is saved, keeps other settings, and says when it uploads", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  viewer.write("a", [user("One")]);
  const page = await viewer.open("/imports");
  assert.doesNotMatch(await page.locator("#sources").innerText(), /upload/);
  viewer.box.configure({ ...BUCKET, sources: ["pi", "newer"] });
  await page.reload();
  assert.match(await page.locator("#sources").innerText(), /S3 is selected. The sessions of Pi are uploaded to s3:\/\/hoard/);

  const pi = page.getByRole("checkbox", { name: "Pi", exact: true });
  await pi.uncheck();
  await save(page);
  assert.deepEqual([viewer.box.settings().sources, viewer.box.settings().s3], [["newer"], BUCKET.s3]);
  assert.match(await importNow(page), /^No sessions found/);
  assert.match(await importNow(page, "Import once from Pi"), /^Archived 1 session/);
  assert.equal(await pi.isChecked(), false);

  await page.getByLabel("Automatic").check();
  assert.equal(await pi.isChecked(), true);
  await save(page);
  assert.equal(viewer.box.settings().sources, "auto");
  await pi.uncheck();
  assert.equal(await page.getByLabel("Custom").isChecked(), true);
  await save(page);
  assert.deepEqual(viewer.box.settings().sources, []);
});

test("an agent that is off is left alone, one that is chosen stays local, and each keeps its own last import", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [user("One")] });
  viewer.box.configure({ ...BUCKET, sources: ["pi"] });
  const prompt = { type: "user", uuid: "u", parentUuid: null, sessionId: "d", cwd: "/gone", timestamp: "2020-01-01T00:00:00Z" };
  const line = JSON.stringify({ ...prompt, message: { role: "user", content: "Elsewhere" } });
  viewer.box.write(join(viewer.box.home, ".claude/projects/-gone/d.jsonl"), `${line}\n`);
  const page = await viewer.open("/overview");
  await page.locator("li", { hasText: "Claude Code is installed but not archived" }).getByRole("link").click();
  assert.match(await importNow(page), /^Nothing new to archive/);
  assert.match(await rowOf(page, "claude").innerText(), /No sessions\s+Never/);

  await page.getByLabel("Automatic").check();
  await save(page);
  assert.match(await importNow(page), /^Archived 1 session/);
  assert.equal(await rowOf(page, "codex").isVisible(), false);
  await page.getByText("Not installed: Codex, Gemini CLI").click();
  assert.match(await rowOf(page, "codex").innerText(), /not installed[^]*No sessions\s+Never/);
  assert.match(await rowOf(page, "claude").innerText(), /1 session\s+Today/);
  assert.match(await page.locator("#uploads").innerText(), /Claude Code stay local; hoarder storage allow claude/);
  await rowOf(page, "claude").getByRole("link").click();
  assert.equal(await page.locator("#list .title").innerText(), "Elsewhere");
  await page.goto(viewer.url("/overview"));
  assert.match(await page.locator(".health").innerText(), /of Claude Code stays local\s+hoarder storage allow claude/);
});

test("Import now saves a changed selection first, and leaves an unchanged one alone", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  viewer.write("a", [user("One")]);
  viewer.box.configure({ sources: [] });
  const page = await viewer.open("/imports");
  const pi = page.getByRole("checkbox", { name: "Pi", exact: true });
  await pi.check();
  assert.match(await importNow(page), /^Archived 1 session/);
  assert.deepEqual([await pi.isChecked(), viewer.box.settings().sources], [true, ["pi"]]);

  viewer.box.configure({ sources: "auto" });
  await importNow(page);
  assert.equal(viewer.box.settings().sources, "auto");
});

test("the overview's Import now imports", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [user("One")] });
  viewer.write("b", [user("Two")]);
  assert.match(await importNow(await viewer.open("/overview")), /^Archived 1 session/);
});

test("archiving that is off, and settings that cannot be changed, say what to do", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.box.configure({ enabled: false });
  const page = await viewer.open("/imports");
  await page.getByText("hoarder config set enabled true").first().waitFor();
  assert.match(await importNow(page), /^The import stopped .*enabled/);
  viewer.box.write(file, "{ broken");
  await page.getByRole("button", { name: "Save selection" }).click();
  assert.match(await page.locator(".failure").innerText(), /session-hoarder\.json/);
});

test("hostile text stays text in every field of the imports, on a narrow window too", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const name = HOSTILE.replaceAll("/", "").slice(0, 240);
  const folder = join(viewer.box.agent, "sessions", name);
  viewer.box.write(join(folder, name), "no session");
  viewer.box.write(join(folder, `${name}.jsonl`), `${JSON.stringify({ type: "session", version: 3, id: HOSTILE, cwd: HOSTILE })}\n${HOSTILE}\n`);
  viewer.box.configure({ [HOSTILE]: 1, ...BUCKET, s3: { ...BUCKET.s3, prefix: "<img data-evil>" } });
  const page = await viewer.open(`/imports?saved=${encodeURIComponent(HOSTILE)}`, { viewport: { width: 380, height: 700 } });
  await importNow(page);
  await page.evaluate("for (const details of document.querySelectorAll('details')) details.open = true");
  for (const part of [".report", ".imports > .notice"]) assert.match(await page.locator(part).first().innerText(), /<img data-evil/, part);
  await assertInert(page);
});
