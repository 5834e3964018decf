import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { assertInert, call, daysAgo, type Entry, HOSTILE, IN_BROWSER, lists, reply, result, texts, user, Viewer } from "./harness/index.ts";

const CODE = "export const retries = computeRetryBudget(settings);\n";

function wrote(path: string, content: string): Entry[] {
  return [reply([{ type: "text", text: "Reading the budget from the settings." }, call("w", "write", { path, content })], { cost: 1 }), result("w", "Done", { toolName: "write" })];
}

async function widget(t: TestContext): Promise<Viewer> {
  const viewer = await Viewer.of(t);
  viewer.box.write(join(viewer.box.project, "src/retry.ts"), CODE);
  viewer.write("a", [user("Make retries configurable"), ...wrote("src/retry.ts", CODE)]);
  viewer.write("b", [user("Sketch the retries"), ...wrote(join(viewer.box.project, "src/retry.ts"), "// later\n")].map((entry) => daysAgo(20, entry)));
  viewer.write("c", [user("Port the shop"), ...wrote("shop.ts", "open();\n")], "/gone/shop");
  await viewer.hoarder("import");
  return viewer;
}

test("a project's row in the overview leads to its page, which has only that project", IN_BROWSER, async (t) => {
  const viewer = await widget(t);
  await viewer.hoarder("memory", "remember", "Widgets ship on Fridays");
  const page = await viewer.open("/overview?measure=cost");
  assert.deepEqual(await texts(page, "[aria-label='By project'] li"), ["widget $2.00", "shop $1.00"]);
  await page.getByRole("link", { name: "widget", exact: true }).click();
  await page.getByRole("heading", { name: "widget", level: 1 }).waitFor();
  assert.deepEqual(await texts(page, ".tiles strong"), ["2", "4", "2.4k", "$2.00"]);
  assert.deepEqual(await texts(page, "#latest .title"), ["Make retries configurable", "Sketch the retries"]);
  assert.deepEqual(await texts(page, ".paths li"), ["src/retry.ts 2 sessions", `${viewer.box.project} 2 sessions`]);
  assert.deepEqual(await texts(page, ".quote"), ["Widgets ship on Fridays"]);

  await page.getByRole("link", { name: "7 days" }).click();
  await page.getByRole("link", { name: "List all 1" }).click();
  await lists(page, "Make");
  assert.match((await texts(page, ".summary")).join(), /^1 session · 2 messages · 1\.2k tokens · \$1\.00/);

  await page.goto(viewer.url("/project?name=shop"));
  assert.ok(!(await texts(page, "#memories")).join().includes("Fridays"));
  await page.getByRole("link", { name: "/gone/shop" }).click();
  await lists(page, "Port");
  assert.equal(await page.getByLabel("Folder").inputValue(), "/gone/shop");

  await page.goto(viewer.url("/project?name=nowhere"));
  assert.match((await texts(page, "[role=alert]")).join(), /o archived session is in a project named nowhere/);
  assert.equal(await page.getByRole("alert").count(), 1);
});

test("a file's history names the sessions behind it, and leads to their entries", IN_BROWSER, async (t) => {
  const page = await (await widget(t)).open("/project?name=widget");
  await page.getByRole("link", { name: "src/retry.ts" }).click();
  await page.getByRole("heading", { name: "History of src/retry.ts" }).waitFor();
  assert.deepEqual(await texts(page, ".history li header a"), ["Make retries configurable", "Sketch the retries"]);
  assert.match((await texts(page, ".history li"))[0] ?? "", /Wrote 1 line .* Prompt Make retries configurable Agent Reading the budget/);

  const ask = async (target: string): Promise<void> => {
    await page.getByLabel("File, line or commit").fill(target);
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  };
  await ask("src/retry.ts:99");
  assert.match(await page.getByRole("alert").innerText(), /1 line/);
  await ask("src/unknown.ts");
  await page.getByText("No archived session wrote src/unknown.ts").waitFor();
  await ask("src/retry.ts:1");
  await page.getByRole("link", { name: "Make retries configurable" }).click();
  assert.match(await page.locator(".target").first().innerText(), /Reading the budget/);
});

test("hostile text stays text on a project's page and in a history, on a narrow window too", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const name = HOSTILE.replaceAll("/", "").slice(0, 200);
  viewer.write("a", [user(HOSTILE), ...wrote(name, HOSTILE)], `/gone/${name}`);
  await viewer.hoarder("import");
  const page = await viewer.open("/overview", { viewport: { width: 380, height: 700 } });
  await page.locator("[aria-label='By project'] a").click();
  await page.waitForURL(/\/project/);
  for (const part of ["h1", "#latest", "[aria-label=Files]", "[aria-label=Folders]"]) assert.match((await texts(page, part)).join(), /<img data-evil/, part);
  await assertInert(page);
  await page.locator("[aria-label=Files] li a").click();
  await page.waitForURL(/\/history/);
  assert.match((await texts(page, ".history li")).join(), /<img data-evil/);
  await assertInert(page);
});

test("the history of a project that is not on this machine covers all of its clones", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const pushed = [reply([call("p", "bash", { command: "git push" })]), result("p", "To github.com:acme/shop.git\n   1234567..89abcde  main -> main", { toolName: "bash" })];
  for (const [days, folder] of [[1, "/gone/laptop/shop"], [2, "/gone/desktop/shop"]] as const) {
    viewer.write(`s${days}`, [user(`In ${folder}`), ...wrote("src/cart.ts", CODE), ...pushed].map((entry) => daysAgo(days, entry)), folder);
  }
  await viewer.hoarder("import");
  const page = await viewer.open("/project?name=acme/shop");
  assert.deepEqual(await texts(page, "[aria-label=Files] li"), ["src/cart.ts 2 sessions"]);
  await page.getByRole("link", { name: "src/cart.ts" }).click();
  await page.waitForURL(/\/history/);
  assert.equal((await texts(page, ".history li")).filter((row) => row.includes("Changed")).length, 2);
});

test("a file counts the sessions that changed it under any spelling, and no fork's copy", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("a", [user("Write"), ...["src/a.ts", "../outside.ts", "~/home.ts"].flatMap((path) => wrote(path, CODE))], "/gone/shop");
  viewer.write("b", [user("Again"), ...wrote("./docs/../src/a.ts", "again\n")], "/gone/shop");
  const [header = "", ...copied] = readFileSync(file, "utf8").split("\n");
  viewer.box.write(`${file}.fork.jsonl`, [JSON.stringify({ ...JSON.parse(header), id: "fork", parentSession: file }), ...copied].join("\n"));
  await viewer.hoarder("import");
  const page = await viewer.open("/project?name=shop");
  assert.deepEqual(await texts(page, "[aria-label=Files] li, .tiles a:first-child strong"), ["3", "src/a.ts 2 sessions"]);
});
