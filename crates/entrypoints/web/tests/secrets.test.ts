import assert from "node:assert/strict";
import { test } from "node:test";

import { assertInert, call, HOSTILE, IN_BROWSER, reply, result, user, Viewer } from "./harness/index.ts";

const SECRET = "Tr0ub4dor-made-up";
const LEAK = [user("Go"), reply([call("a", "bash", { command: "env" })]), result("a", `<img data-evil> DB_PASSWORD=${SECRET}`)];

test("a session's page does not wait for its secrets, and each links to its entry", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [...LEAK, user(`Is DB_PASSWORD=${SECRET} right?`)], clean: [user("Go")] });
  const page = await viewer.open("/session?id=clean");
  await page.locator(".secrets").getByText("None recognised.").waitFor();

  const held = Promise.withResolvers<void>();
  await page.route("**/session/secrets?*", (route) => held.promise.then(() => route.continue()));
  await page.goto(viewer.url("/session?id=one"));
  await page.locator(".secrets").getByText("Loading…").waitFor();
  held.resolve();
  await page.getByText("1 secret found").click();
  assert.match(await page.locator(".found li").innerText(), /^#1 \S+ tool result, and 1 more place\s+<img data-evil> DB_PASSWORD=\[secret\]$/);
  assert.match(await page.locator(".secrets").innerText(), /Rotate each real secret first.*hoarder purge 'pi:one@\w+'/);
  await page.locator(".found").getByRole("link", { name: "tool result" }).click();
  await page.locator(".target", { hasText: SECRET }).waitFor();
});

test("the archive or one project is scanned on request, and the page has no secret", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: LEAK, clean: [user("Go")] });
  viewer.write(HOSTILE, [user(`DB_PASSWORD=${SECRET}`)], viewer.box.folder("gadget"));
  await viewer.hoarder("import");
  const page = await viewer.open("/secrets", { viewport: { width: 380, height: 800 } });
  assert.equal(await page.locator(".outcome").count(), 0);

  // A page cannot be looked at once the browser has begun to leave it.
  await page.evaluate("addEventListener('submit', (event) => event.preventDefault(), { once: true })");
  await page.getByRole("button", { name: "Scan" }).click();
  await page.getByRole("status").waitFor();
  await page.getByRole("button", { name: "Scanning…" }).click();
  assert.match(await page.locator(".outcome").innerText(), /^1 secret in 2 places, in 2 of 3 sessions/);
  assert.equal(await page.locator(".card").count(), 2);
  assert.equal((await page.content()).includes(SECRET), false);
  await assertInert(page);

  await page.goto(viewer.url("/secrets?project=widget"));
  await page.getByRole("button", { name: "Scan" }).click();
  assert.match(await page.locator(".outcome").innerText(), /in 1 of 2 sessions/);
  const [entry] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "tool result" }).click()]);
  await entry.locator(".target", { hasText: SECRET }).waitFor();
  assert.equal((await page.goto(viewer.url("/secrets?project=unheard-of&scan=yes")))?.status(), 404);
});

test("a scan claims nothing of an empty archive, and lists only the start of many finds", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/secrets?scan=yes");
  assert.match(await page.locator(".outcome").innerText(), /^There is no session to scan/);
  const many = Array.from({ length: 23 }, (_, index) => `DB_PASSWORD=${SECRET}-${index}x`).join("\n");
  for (let index = 0; index < 102; index++) viewer.write(`s${index}`, [user(many)]);
  await viewer.hoarder("import");
  await page.reload();
  assert.deepEqual([await page.locator(".card").count(), await page.locator(".found b").count()], [100, 2000]);
  assert.match(await page.locator("main").innerText(), /And 3 more\. hoarder secrets lists them all[^]*And 2 more sessions\./);
});
