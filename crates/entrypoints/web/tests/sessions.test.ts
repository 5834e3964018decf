import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { assertInert, call, daysAgo, HOSTILE, IN_BROWSER, lists, message, reply, result, sessionText, texts, user, Viewer } from "./harness/index.ts";

function by(provider: string | undefined, model: string, usage?: object) {
  return message("assistant", [{ type: "text", text: "Done." }], { provider, model, usage });
}

async function three(t: TestContext): Promise<Viewer> {
  const viewer = await Viewer.of(t);
  viewer.write("a", [user("Cache the thumbnails"), reply("The walrus cache is in.", { cost: 1 })]);
  viewer.write("b", [daysAgo(3, user("Walrus walrus walrus")), daysAgo(3, reply("Done.", { model: "small", cost: 2 }))]);
  viewer.write("c", [daysAgo(40, user("Port the shop")), daysAgo(40, reply("Ported.", { cost: 9 }))], "/gone/shop");
  await viewer.hoarder("import");
  return viewer;
}

test("typing searches and highlights, and the address holds the state for links and Back", IN_BROWSER, async (t) => {
  const page = await (await three(t)).open();
  await lists(page, "Cache", "Walrus", "Port");
  await page.getByLabel("Search").pressSequentially("walrus");
  await lists(page, "Walrus", "Cache");
  await page.locator("mark").getByText("walrus", { exact: true }).first().waitFor();
  await page.getByLabel("Sort").selectOption("date");
  await lists(page, "Cache", "Walrus");

  await page.reload();
  await lists(page, "Cache", "Walrus");
  assert.deepEqual([await page.getByLabel("Search").inputValue(), await page.getByLabel("Sort").inputValue()], ["walrus", "date"]);
  await page.goBack();
  await lists(page, "Walrus", "Cache");
  await page.goBack();
  await lists(page, "Cache", "Walrus", "Port");
  assert.equal(await page.getByLabel("Search").inputValue(), "");
});

test("each filter narrows the list, and cost sorts it", IN_BROWSER, async (t) => {
  const viewer = await three(t);
  const prompt = { type: "user", uuid: "u", parentUuid: null, sessionId: "d", cwd: "/gone", timestamp: "2020-01-01T00:00:00Z" };
  const file = `${viewer.box.home}/.claude/projects/-gone/d.jsonl`;
  viewer.box.write(file, `${JSON.stringify({ ...prompt, message: { role: "user", content: "Elsewhere" } })}\n`);
  await viewer.hoarder("import", file);
  const page = await viewer.open();
  const cases = [
    ["Source", "claude", ["Elsewhere"]],
    ["Time", "7", ["Cache", "Walrus"]],
    ["Project", "shop", ["Port"]],
    ["Model", "small", ["Walrus"]],
    ["Sort", "cost", ["Port", "Walrus", "Cache", "Elsewhere"]],
  ] as const;
  for (const [label, value, titles] of cases) {
    await page.getByLabel(label).selectOption(value);
    await lists(page, ...titles);
    await page.getByLabel(label).selectOption("");
    await lists(page, "Cache", "Walrus", "Port", "Elsewhere");
  }
  await page.goto(viewer.url("/?q=walrus&folder=/gone/shop"));
  await page.getByRole("link", { name: "Search without the filters" }).click();
  await lists(page, "Walrus", "Cache");
});

test("a long list has pages, which keep the query", IN_BROWSER, async (t) => {
  const sessions = Array.from({ length: 52 }, (_, index) => [`s${index}`, [daysAgo(index, user(`N${index} walrus`))]]);
  const page = await (await Viewer.of(t, Object.fromEntries(sessions))).open("/?q=walrus&sort=date");
  await page.getByRole("link", { name: "Next" }).click();
  await lists(page, "N50", "N51");
  assert.deepEqual(await texts(page, ".summary, .range"), ["52 of 52 sessions match.", "51–52 of 52"]);
});

test("the keyboard alone finds a session and opens it at the match", IN_BROWSER, async (t) => {
  const page = await (await three(t)).open();
  await page.keyboard.press("/");
  await page.keyboard.type("walrus");
  await lists(page, "Walrus", "Cache");
  for (const key of ["ArrowDown", "j", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(/\/session\?.*id=pi%3Aa%40.*entry=e2/);
  await page.keyboard.press("1");
  await lists(page, "Cache", "Walrus", "Port");
});

test("an empty archive, an unknown page and a server that has gone say what to do", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/nowhere");
  await page.getByRole("link", { name: "Back to all sessions" }).click();
  assert.match(await page.locator(".blank").innerText(), /No sessions yet\s+Import your sessions, or run hoarder import/);
  await viewer.stop();
  await page.getByLabel("Search").fill("x");
  assert.match(await page.getByRole("alert").innerText(), /does not answer. Run “hoarder serve” again/);
});

test("hostile text stays text in every field of the list, on a narrow window too", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  viewer.write(HOSTILE, [user(HOSTILE), reply(HOSTILE, { model: HOSTILE })], `/gone/${HOSTILE}`);
  await viewer.hoarder("import");
  const page = await viewer.open("/", { viewport: { width: 380, height: 700 } });
  const evil = encodeURIComponent(HOSTILE);
  for (const query of ["", "q=onerror", `q=${evil}`, `q=${evil}&source=${evil}&project=${evil}&folder=${evil}&model=${evil}&sort=${evil}&page=${evil}`]) {
    await page.goto(viewer.url(`/?${query}`));
    assert.match(await page.locator("#list").innerText(), /<img data-evil/);
    await assertInert(page);
  }
});

test("of a repeated parameter the last counts, on every page", async (t) => {
  const viewer = await three(t);
  const text = async (path: string): Promise<string> => {
    const response = await fetch(viewer.url(path));
    assert.equal(response.status, 200, path);
    return response.text();
  };
  assert.equal(await text("/sessions/list?q=walrus&q=thumbnails"), await text("/sessions/list?q=thumbnails"));
  assert.notEqual(await text("/sessions/list?q=walrus"), await text("/sessions/list?q=thumbnails"));
  assert.match(await text("/session?id=b&id=a"), /The walrus cache is in/);
  for (const path of ["/?page=1&page=2", "/overview?days=7&days=30", "/imports?saved=1&saved=1"]) await text(path);
});

test("a huge name of a model or a folder is clipped on every page, and a long one still filters", async (t) => {
  const viewer = await Viewer.of(t, { plain: [user("Plain")] });
  // The readers keep a model's name up to 1,024 bytes, and a folder's up to 32,768.
  const [huge, long] = ["é".repeat(10_000), "m".repeat(1000)];
  viewer.write("huge", [user("Always use pnpm for installing packages.")], `/gone/${huge}`);
  viewer.write("long", [user("Long"), reply("Done.", { model: long })]);
  await viewer.hoarder("import");
  await viewer.hoarder("memory", "learn", "--all");
  const text = async (path: string): Promise<string> => (await fetch(viewer.url(path))).text();
  for (const path of ["/", "/overview?whole=1", "/session?id=huge"]) assert.ok((await text(path)).includes("é…"), path);
  for (const path of ["/", "/sessions/form", "/overview?whole=1", "/session?id=huge", "/session?id=long"]) {
    const shown = (await text(path)).replaceAll(`value="${long}"`, "").replaceAll(`model=${long}`, "");
    assert.ok(!/(é|%C3%A9){129}|m{257}/.test(shown), path);
  }
  assert.ok((await text("/sessions/form")).includes(`value="${long}"`));
  assert.deepEqual((await text(`/?model=acme/${long}`)).match(/(?<=class="title">)\w+/g), ["Long"]);
});

test("after Back, the keys go on from the session that was opened", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { a: [daysAgo(1, user("First"))], b: [daysAgo(2, user("Second"))], c: [daysAgo(3, user("Third"))] });
  const page = await viewer.open();
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: "Second" }).waitFor();
  await page.goBack();
  await page.locator("a.row:focus", { hasText: "Second" }).waitFor();
  await page.keyboard.press("j");
  assert.equal(await page.locator("a.row:focus .title").textContent(), "Third");
});

test("a subagent is folded under its parent, in the list and in a search", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const parent = "2026-03-01T09-00-00-000Z_parent";
  const folder = join(viewer.box.agent, "sessions/--gone-shop--");
  viewer.box.write(join(folder, `${parent}.jsonl`), sessionText("parent", "/gone/shop", [user("Survey the orchard"), reply("Done.", { cost: 1 })]));
  viewer.box.write(join(folder, parent, "472fe4e5/run-0/session.jsonl"), sessionText("child", "/gone/shop", [user("Task: Count pears"), reply("A sawfly.", { cost: 2 })]));
  await viewer.hoarder("import");
  const page = await viewer.open();
  assert.deepEqual(await page.locator("#list .title:visible").allTextContents(), ["Survey the orchard"]);
  await page.getByText("1 subagent · $3.00 with the session").click();
  await page.getByText("Count pears").waitFor();

  await page.getByLabel("Search").pressSequentially("sawfly");
  await page.locator("#list li > .row", { hasText: "Survey the orchard" }).getByText("subagent · assistant").click();
  await page.getByRole("heading", { name: "Count pears" }).waitFor();
});

test("weaker matches stay apart and labelled in every order, and the matches are counted", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, {
    old: [daysAgo(9, user("Old: move the queue to redis")), daysAgo(9, reply("Moved.", { cost: 2 }))],
    // Only its tool's output has the very word.
    deep: [daysAgo(5, user("Deep: redistribute the load")), daysAgo(5, reply([call("c", "bash", { command: "ps" })], { cost: 1 })), daysAgo(5, result("c", "redis 6379"))],
    probe: [user("Probe the readiness"), reply("Probed.", { cost: 50 })],
    longer: [daysAgo(1, user("Longer: redistribute, redistribute")), daysAgo(1, reply("Done.", { cost: 60 }))],
    other: [user("Unrelated")],
  });
  const page = await viewer.open();
  for (const [sort, exact, weaker] of [["", ["Old:", "Deep:"], ["Longer:", "Probe"]], ["date", ["Deep:", "Old:"], ["Probe", "Longer:"]], ["cost", ["Old:", "Deep:"], ["Longer:", "Probe"]]] as const) {
    await page.goto(viewer.url(`/?q=redis&sort=${sort}`));
    await lists(page, ...exact, ...weaker);
    assert.deepEqual((await texts(page, ".weaker .speaker")).toSorted(), ["user · longer word", "user · similar words"]);
    assert.deepEqual(await texts(page, ".summary"), ["2 of 5 sessions match, and 2 more only weakly."]);
  }
});

test("a model is one filter entry under all of its names", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, {
    a: [daysAgo(1, user("Direct")), daysAgo(1, by("anthropic", "claude-opus-4-6"))],
    b: [daysAgo(2, user("Dated")), daysAgo(2, by(undefined, "claude-opus-4-6-20260201"))],
    c: [daysAgo(3, user("Routed")), daysAgo(3, by("openrouter", "anthropic/claude-opus-4.6"))],
    d: [daysAgo(4, user("Bedrock")), daysAgo(4, by("amazon-bedrock", "us.anthropic.claude-opus-4-6-v1"))],
    e: [daysAgo(5, user("Older")), daysAgo(5, by("anthropic", "claude-opus-4-5-20251101"))],
  });
  const page = await viewer.open();
  await page.getByLabel("Model").selectOption("claude-opus-4-6");
  await lists(page, "Direct", "Dated", "Routed", "Bedrock");
  assert.deepEqual(await page.getByLabel("Model").locator("option").allTextContents(), ["All models", "claude-opus-4-5", "claude-opus-4-6"]);
  await page.goto(viewer.url("/overview"));
  assert.deepEqual(await texts(page, "[aria-label='By model'] li"), ["claude-opus-4-6 4", "claude-opus-4-5 1"]);
});

test("Enter straight after typing waits for the results, and the first has the focus", IN_BROWSER, async (t) => {
  const page = await (await three(t)).open();
  const { promise: pressed, resolve } = Promise.withResolvers<void>();
  await page.route("**/sessions/list?*", (route) => pressed.then(() => route.continue()));
  await page.getByLabel("Search").fill("shop");
  await page.keyboard.press("Enter");
  resolve();
  await page.locator("a.row:focus", { hasText: "Port the shop" }).waitFor();
});

test("the list follows the archive, and keeps the focus", IN_BROWSER, async (t) => {
  const viewer = await three(t);
  const page = await viewer.open();
  for (const key of ["j", "j"]) await page.keyboard.press(key);
  viewer.write("d", [user("Newest"), reply("Done.", { model: "fresh" })]);
  await viewer.hoarder("import");
  await lists(page, "Newest", "Cache", "Walrus", "Port");
  assert.deepEqual(await texts(page, "a.row:focus .title"), ["Walrus walrus walrus"]);
  await page.getByLabel("Model").selectOption("fresh");
  await lists(page, "Newest");
  await viewer.hoarder("purge", "pi:d", "--yes");
  await lists(page);
});

test("a cost that lacks unpriced tokens is marked and explained", IN_BROWSER, async (t) => {
  const usage = { input: 1_000_000, output: 0 };
  const page = await (await Viewer.of(t, { a: [user("Mixed"), by("anthropic", "claude-haiku-4-5", usage), by("anthropic", "unheard-of", usage)] })).open();
  assert.deepEqual(await texts(page, ".row .cost"), ["$1.00+"]);
  assert.match((await texts(page, ".summary")).join(), /\$1\.00\+ \(at list price; no price for 1,000,000 tokens\)/);
  await page.getByText("A cost with + leaves out tokens that have no list price").waitFor();
});
