import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { call, IN_BROWSER, isInSight, reply, result, sessionText, turns, unfold, until, user, Viewer } from "./harness/index.ts";

test("new turns and results come in, and the place, the folds and the focus stay", IN_BROWSER, async (t) => {
  const start = [...turns(20), reply([call("a", "bash", { command: "make" }), call("b", "bash", { command: "ls" })]), result("b", "notes.txt\n".repeat(40))];
  const viewer = await Viewer.of(t, { one: start });
  const page = await viewer.open("/session?id=one");
  const listing = await unfold(page, "ls");
  const waiting = await unfold(page, "make");
  await waiting.getByText("This call has no result").waitFor();
  await page.evaluate("document.querySelector('.output pre').scrollTop = 50, scrollTo(0, 900)");

  await viewer.grow("one", [...start, result("a", "no rule", { isError: true }), user("And now?"), reply("Fixed.")]);
  await page.getByText("Fixed.").waitFor();
  await waiting.getByText("no rule").waitFor();
  assert.match(await page.locator("summary:focus").innerText(), /make\s+failed/);
  assert.equal(await listing.locator(".output pre").evaluate((it: any) => it.scrollTop), 50);
  assert.equal(await page.evaluate("scrollY"), 900);
  assert.match(await page.locator(".heading").innerText(), /25 entries/);
  assert.match((await page.locator("#about").textContent()) ?? "", /And now\?/);
  assert.deepEqual([await page.locator(".entry").count(), await page.locator("#news").textContent()], [23, ""]);
});

test("a reader at the end stays at the end, however much comes", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [] });
  const page = await viewer.open("/session?id=one");
  for (const count of [2, 30, 200]) {
    await viewer.grow("one", turns(count));
    await until(`line ${count}`, () => isInSight(page.locator(`[data-entry=e${count}]`)));
  }
  assert.equal(await page.getByText("This session has no messages").count(), 0);
});

test("an unchanged session is not fetched again, and a hidden page asks nothing", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: turns(2) });
  const page = await viewer.open();
  await page.clock.install();
  await page.goto(viewer.url("/session?id=one"));
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  for (let times = 0; times < 2; times++) assert.equal(await (await page.waitForResponse(/changes/)).text(), "unchanged");
  assert.ok(!asked.includes("/session"));

  const hide = (hidden: boolean) => page.evaluate(`Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true }), document.dispatchEvent(new Event("visibilitychange"))`);
  await hide(true);
  asked.length = 0;
  await viewer.grow("one", turns(3));
  await page.clock.runFor(60_000);
  assert.deepEqual(asked, []);
  await hide(false);
  await page.locator("[data-entry=e3]").waitFor();
});

test("a rewrite, a purge and a viewer that has stopped are each explained", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [user("Go"), reply("First try.")] });
  const page = await viewer.open("/session?id=one");
  const news = page.locator("#news");
  viewer.write("one", [user("Go"), reply("Second try.")]);
  await viewer.hoarder("import");
  await news.getByText("was rewritten").waitFor();
  await viewer.hoarder("purge", "one", "--yes");
  await news.getByText("no longer in the archive").waitFor();
  await viewer.stop();
  await news.getByText("Run “hoarder serve” again").waitFor();
  assert.equal(await page.locator(".reply .prose").innerText(), "Second try.");
});

test("a session that waits for a subagent shows that subagent's progress", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const parent = join(viewer.box.agent, "sessions/--gone-shop--/2026-03-01T09-00-00-000Z_parent");
  viewer.box.write(`${parent}.jsonl`, sessionText("parent", "/gone/shop", [user("Survey"), reply("Asking.", { cost: 1 })]));
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=parent");
  viewer.box.write(join(parent, "472fe4e5/run-0/session.jsonl"), sessionText("child", "/gone/shop", [user("Task: Count"), reply("Two.", { cost: 2 })]));
  await viewer.hoarder("import");
  await page.locator("#about").getByText("$3.00").waitFor();
  assert.equal(await page.locator("#news").textContent(), "");
});

test("the way back from a handoff returns to the reader's place", IN_BROWSER, async (t) => {
  const page = await (await Viewer.of(t, { one: turns(50) })).open("/session?id=one");
  await page.evaluate("scrollTo(0, 900)");
  await page.getByRole("button", { name: "Hand off" }).click();
  await page.getByRole("link", { name: "Back to the session" }).click();
  await page.waitForFunction(() => Math.abs(scrollY - 900) < 2);
  assert.equal(new URL(page.url()).pathname, "/session");
});
