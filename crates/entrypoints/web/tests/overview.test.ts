import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { assertInert, BUCKET, daysAgo, type Entry, HOSTILE, IN_BROWSER, message, reply, texts, user, Viewer } from "./harness/index.ts";

const UNPRICED = message("assistant", [{ type: "text", text: "Done." }], { provider: "acme", model: "local" });

const on = (days: number, ...entries: Entry[]) => entries.map((entry) => daysAgo(days, entry));

async function three(t: TestContext): Promise<Viewer> {
  const viewer = await Viewer.of(t);
  viewer.write("a", on(1, user("Cache the thumbnails"), reply("Cached.", { cost: 1 }), reply("Tested.", { cost: 0.5 })));
  viewer.write("b", on(3, user("Rename it"), reply("Done.", { model: "small", cost: 2 })));
  viewer.write("c", on(40, user("Port the shop"), reply("Ported.", { cost: 9 })), "/gone/shop");
  await viewer.hoarder("import");
  return viewer;
}

test("the range and the measure change every chart, and the address holds them", IN_BROWSER, async (t) => {
  const page = await (await three(t)).open("/overview");
  assert.deepEqual(await texts(page, ".tiles strong"), ["3", "7", "4.8k", "$12.50"]);
  assert.deepEqual(await texts(page, "[aria-label='By project'] li"), ["widget 5", "shop 2"]);
  await page.getByRole("link", { name: /^Estimated cost/ }).click();
  assert.deepEqual(await texts(page, "[aria-label='By project'] li"), ["shop $9.00", "widget $3.50"]);
  assert.deepEqual(await texts(page, ".tiles :focus > span"), ["Estimated cost"]);
  const heights = await page.locator(".column .value").evaluateAll((bars) => bars.map((bar) => Number(bar.getAttribute("height"))));
  assert.deepEqual(heights, [162, 36, 27], "$9, $2 and $1.50 below a top of $10");

  await page.getByRole("link", { name: "7 days" }).click();
  await page.reload();
  assert.deepEqual(await texts(page, "[aria-label='By model'] li"), ["small $2.00", "big $1.50"]);
  assert.equal(await page.locator(".column").count(), 7);
  await page.goBack();
  await page.getByText("$12.50").waitFor();
  await page.getByRole("link", { name: "small" }).click();
  assert.deepEqual(await page.locator("#list .title").first().innerText(), "Rename it");
});

test("exact values are reached by hovering, by keys and as a table", IN_BROWSER, async (t) => {
  const page = await (await three(t)).open("/overview?days=7");
  await page.getByRole("img", { name: /: 1 session · 2 messages · 1,200 tokens · \$2\.00$/ }).hover();
  assert.match(await page.locator(".readout").innerText(), /\$2\.00$/);
  await page.getByRole("link", { name: /^Estimated cost/ }).focus();
  await page.keyboard.press("Tab");
  assert.match(await page.locator(".readout").innerText(), /1 session · 3 messages · 2,400 tokens · \$1\.50$/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await page.locator(".readout").innerText(), /no activity$/);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await texts(page, "tbody td"), ["1", "3", "2,400", "$1.50", "1", "2", "1,200", "$2.00"]);
  await page.getByRole("link", { name: "small" }).focus();
  assert.deepEqual(await texts(page, ".exact:visible"), ["1 session · 1 message · 1,200 tokens · $2.00"]);
});

test("one day, years and absurd dates all make a chart of a sensible size", IN_BROWSER, async (t) => {
  const future = { ...user("Later"), timestamp: "8000-01-01T00:00:00.000Z" };
  const viewer = await Viewer.of(t, { a: [user("Now"), future] });
  const page = await viewer.open("/overview");
  assert.deepEqual(await texts(page, ".timeline h2"), ["Messages by day"]);
  assert.equal(await page.locator(".column").count(), 14);
  assert.match(await page.locator(".timeline .aside").innerText(), /in the future: 1 session · 1 message/);
  for (const [days, period] of [[200, "week"], [1095, "month"], [20_000, "year"]] as const) {
    viewer.write(period, on(days, user("Then")));
    await viewer.hoarder("import");
    await page.reload();
    assert.deepEqual(await texts(page, ".timeline h2"), [`Messages by ${period}`]);
    assert.ok((await page.locator(".column").count()) < 60);
    assert.equal(await page.locator(".column").first().locator(".value").count(), 1);
  }
});

test("a cost that was not recorded is never shown as zero", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: on(2, user("Hello"), UNPRICED), b: on(20, user("Hi"), reply("Hi.")) });
  const page = await viewer.open("/overview?measure=cost");
  assert.deepEqual(await texts(page, ".tiles [aria-current]"), ["Estimated cost $0.25 the agent's own estimate; missing in 1 of 2 sessions"]);
  assert.deepEqual(await texts(page, "[aria-label='By model'] li"), ["big $0.25", "local not recorded"]);
  assert.equal(await page.locator(".column .unrecorded").count(), 1);
  await page.getByRole("link", { name: "7 days" }).click();
  assert.deepEqual(await texts(page, ".tiles strong"), ["1", "2", "Not recorded", "Not recorded"]);
  assert.match(await page.locator(".readout").innerText(), /cost not recorded$/);
});

test("health names what is behind or failing with the next step, and space what is saved", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [user("walrus ".repeat(10_000))] });
  const page = await viewer.open("/overview");
  assert.deepEqual(await texts(page, ".health .badge"), ["Up to date"]);
  assert.match(await page.locator(".space .badge").innerText(), /^\d+\.\d kB saved, 99%$/);

  viewer.write("b", [user("New")]);
  viewer.box.configure(BUCKET);
  await page.reload();
  const behind = (await texts(page, ".health")).join();
  assert.match(behind, /Behind 1 file not archived yet Import now, or keep hoarder watch running/);
  assert.match(behind, /1 revision of 1 session \(.*\) waiting for your consent hoarder sync uploads to s3:\/\/hoard/);

  const catalogs = join(viewer.box.agent, "session-hoarder/catalog");
  viewer.box.write(join(catalogs, readdirSync(catalogs)[0] ?? "", "b.json"), { schemaVersion: 99 });
  await viewer.box.hoarder(["import"]);
  await page.reload();
  assert.match((await texts(page, ".health")).join(), /Needs attention 1 path could not be archived Remove the cause.*b\.jsonl.*1 attempt since/);
});

test("health names a damaged session and what mends it, and nothing counts as saved", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [user("walrus ".repeat(10_000))] });
  rmSync(join(viewer.box.agent, "session-hoarder/objects"), { recursive: true });
  const page = await viewer.open("/overview");
  assert.match((await texts(page, ".health")).join(), /Needs attention 1 fault in the archive Run hoarder verify --repair.* a object \w+ is missing.*Never verified/);
  assert.equal(await page.locator(".space .badge").count(), 0);

  await viewer.hoarder("verify", "--repair");
  await page.reload();
  assert.match((await texts(page, ".health")).join(), /Up to date.*Last verified: Today/);

  viewer.box.configure({ sources: [] });
  await page.reload();
  assert.match((await texts(page, ".health")).join(), /Needs attention No source is on/);
});

test("memories link to their entries, mark what was reversed, and can be searched", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { old: on(9, user("Hello"), user("Always use npm.")), new: on(1, user("Always use pnpm.")) });
  await viewer.hoarder("memory", "learn", "--all");
  const page = await viewer.open("/overview");
  assert.deepEqual(await texts(page, ".quote"), ["Always use pnpm.", "Always use npm."]);
  const stale = page.locator(".memories li", { hasText: "No longer current" });
  assert.match((await stale.getByRole("link", { name: "Source" }).getAttribute("href")) ?? "", /^\/session\?.*id=pi%3Aold%40.*entry=e2$/);
  assert.match((await stale.getByRole("link", { name: "What replaced it" }).getAttribute("href")) ?? "", /id=pi%3Anew%40.*entry=e1$/);

  for (const animal of "walrus otter heron badger lynx marten stoat ibex crane".split(" ")) await viewer.hoarder("memory", "remember", animal);
  await page.reload();
  await page.getByRole("link", { name: "Next" }).click();
  assert.deepEqual(await texts(page, ".quote"), ["Always use npm."]);
  await page.keyboard.press("/");
  await page.keyboard.type("otter");
  assert.deepEqual(await texts(page, ".quote"), ["otter"]);
  await page.getByLabel("Type").selectOption("episode");
  assert.deepEqual(await texts(page, "#memories h2"), ["No memory matches"]);
});

test("a slow part holds up no other, and all can be had without scripts", IN_BROWSER, async (t) => {
  const viewer = await three(t);
  const page = await viewer.open("/nowhere");
  await page.route("**/overview/activity?*", () => {});
  await page.goto(viewer.url("/overview"));
  await page.getByText("Up to date").waitFor();
  assert.equal(await page.locator("#activity").innerText(), "Adding up the sessions…");

  const plain = await viewer.open("/overview", { javaScriptEnabled: false });
  await plain.locator("noscript a").click();
  await plain.getByRole("link", { name: "7 days" }).click();
  assert.deepEqual(await plain.locator(".tiles strong").allInnerTexts(), ["2", "5", "3.6k", "$3.50"]);
});

test("an empty archive, an empty range and a server that has gone say what to do", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/overview?days=7");
  assert.match((await texts(page, ".blank")).join(), /Nothing to chart yet Import your sessions.*No memories yet hoarder memory learn --all/);
  viewer.write("a", on(40, user("Old")));
  await viewer.hoarder("import");
  await page.reload();
  await page.getByRole("link", { name: "Show all time" }).click();
  assert.deepEqual(await texts(page, ".tiles [aria-current] strong"), ["1"]);
  await viewer.stop();
  await page.getByRole("link", { name: "30 days" }).click();
  assert.match(await page.getByRole("alert").innerText(), /does not answer/);
});

test("hostile text stays text in every field of the overview, on a narrow window too", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const folder = `/gone/${HOSTILE.replaceAll("/", "")}`;
  viewer.write(HOSTILE, [user(HOSTILE), reply(HOSTILE, { model: HOSTILE.replaceAll("/", ""), cost: 1e300 })], folder);
  await viewer.hoarder("import");
  await viewer.hoarder("memory", "remember", HOSTILE);
  viewer.box.oldSession("<img data-evil src=x>");
  viewer.box.configure({ [HOSTILE]: 1 });
  const page = await viewer.open("/nowhere", { viewport: { width: 380, height: 700 } });
  const evil = encodeURIComponent(HOSTILE);
  for (const query of ["measure=cost", "whole=1&days=65535", `days=${evil}&measure=${evil}&q=${evil}&type=${evil}&page=${evil}&whole=${evil}`]) {
    await page.goto(viewer.url(`/overview?${query}`));
    await texts(page, "h1");
    await page.evaluate("for (const details of document.querySelectorAll('details')) details.open = true");
    for (const part of ["[aria-label='By model']", "[aria-label='By project']", ".health", "#memories"]) {
      assert.match(await page.locator(part).innerText(), /<img data-evil/, part);
    }
    await assertInert(page);
  }
});

test("a model's figure and the list behind it agree", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, {
    long: [...on(40, user("Long"), reply("Then.", { cost: 20 })), ...on(1, user("More"), reply("Now.", { cost: 1 }), reply("Too.", { model: "small", cost: 8 }))],
    switched: [...on(20, user("Switched"), reply("Then.", { cost: 5 })), ...on(2, reply("Now.", { model: "small" }))],
    // It is within 7 times 24 hours, but not within the 7 days that end today.
    edge: [{ ...reply("Edge.", { cost: 3 }), timestamp: new Date(Date.now() - 7 * 86_400_000 + 60_000).toISOString() }],
    recent: on(3, user("Recent"), reply("Now.", { cost: 0.5 })),
  });
  const page = await viewer.open("/overview?days=7&measure=cost");
  await page.getByRole("link", { name: "big" }).focus();
  assert.deepEqual(await texts(page, ".exact:visible"), ["2 sessions · 2 messages · 2,400 tokens · $1.50"]);
  await page.keyboard.press("Enter");
  await page.waitForURL(/model=big/);
  assert.match((await texts(page, ".summary")).join(), /^2 sessions · 2 messages · 2\.4k tokens · \$1\.50 .* only the replies of big since /);
  assert.deepEqual(await texts(page, "a.row .cost"), ["$1.00", "$0.50"]);
});

test("invalid settings are said once, with the file's path as it is", IN_BROWSER, async (t) => {
  const viewer = await three(t);
  const file = viewer.box.write(join(viewer.box.agent, "session-hoarder.json"), "{ not json");
  const page = await viewer.open("/overview");
  for (const path of ["/overview", "/project?name=shop", "/", "/imports", "/history?target=a"]) {
    await page.goto(viewer.url(path));
    assert.equal((await texts(page, "main")).join().split(file).length, 2, path);
    assert.equal(await page.locator("[role=alert] p, p[role=alert]").first().evaluate((it) => getComputedStyle(it, "::first-letter").textTransform), "none");
  }
});
