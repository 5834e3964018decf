import assert from "node:assert/strict";
import { test } from "node:test";

import { call, IN_BROWSER, isInSight, message, PNG, read, reply, result, turns, unfold, until, user, Viewer } from "./harness/index.ts";

test("Back and a reload return to the same place, with the same folds open", IN_BROWSER, async (t) => {
  const page = await read(t, [
    ...turns(462),
    reply([call("a", "bash", { command: "make" })]),
    result("a", "built\n".repeat(12)),
    message("user", [{ type: "image", mimeType: "image/png", data: PNG }]),
    ...turns(119),
  ]);
  const picture = page.locator(".picture");
  await until("the picture", async () => {
    await page.evaluate("scrollTo(0, 1e6)");
    return (await picture.count()) > 0;
  });
  await unfold(page, "make");
  await page.evaluate("document.querySelector('.fold').scrollIntoView(), scrollBy(0, 100)");
  const top = async () => (await picture.boundingBox())?.y ?? NaN;
  const before = await top();
  const isBack = async () => Math.abs((await top()) - before) < 2;

  await picture.click();
  await page.waitForURL(/image/);
  await page.goBack();
  await until("the same place after Back", isBack);
  await page.reload();
  await until("the same place after a reload", isBack);
  assert.match(await page.locator(".fold[open]").innerText(), /built/);
});

test("j and k stop at an answer after a call, and go on from where the page was scrolled to", IN_BROWSER, async (t) => {
  const page = await read(t, [user("Go"), reply([call("a", "bash", { command: "make" })]), result("a", "built"), reply("It builds."), ...turns(50)]);
  const focused = page.locator(":focus");
  for (const key of "jjjj") await page.keyboard.press(key);
  assert.equal(await focused.innerText(), "It builds.");
  for (const key of "jk") await page.keyboard.press(key);
  assert.equal(await focused.innerText(), "It builds.");
  for (const [key, top] of [["j", 1500], ["k", 600]] as const) {
    await page.evaluate(`scrollTo(0, ${top})`);
    await page.keyboard.press(key);
    assert.ok(await isInSight(focused));
    assert.ok(Math.abs((await page.evaluate<number>("scrollY")) - top) < 200, `${key} left the place`);
  }
});

test("G goes to the end that a session has now, and g to its start", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: turns(100) });
  const page = await viewer.open("/session?id=one");
  const end = viewer.url((await page.getByRole("link", { name: "End" }).getAttribute("href")) ?? "");
  await viewer.grow("one", turns(300));
  await page.keyboard.press("G");
  await until("the new end", () => isInSight(page.getByText("Line 300.")));
  await page.keyboard.press("g");
  await until("the start", () => isInSight(page.locator("[data-entry=e1]")));
  await page.goto(end);
  await until("the new end by its link", () => isInSight(page.getByText("Line 300.")));
});

for (const width of [1280, 380]) {
  test(`the details are reached by Tab and by their key, in a window of ${width} pixels`, IN_BROWSER, async (t) => {
    const page = await read(t, turns(400), "", { viewport: { width, height: 720 } });
    const details = page.locator("#about :focus, .jump .details:focus");
    for (let presses = 0; presses < 15 && (await details.count()) === 0; presses++) await page.keyboard.press("Tab");
    assert.equal(await details.count(), 1);
    await page.keyboard.press("j");
    await page.keyboard.press("d");
    await until("the focus in the panel", () => isInSight(page.locator("#about :focus")));
  });

  test(`deep in an abandoned branch a link leads to the fork, which the notice does not cover, at ${width} pixels`, IN_BROWSER, async (t) => {
    const entries = [...turns(40), user("By sea"), ...turns(200), { ...user("By air"), parentId: "e40" }];
    const page = await read(t, entries, "&entry=e200", { viewport: { width, height: 720 } });
    await page.getByRole("link", { name: "go to the fork" }).click();
    await page.locator("[data-entry=e41] :focus").waitFor();
    assert.ok(await isInSight(page.locator(".fork a", { hasText: "By sea" })));
    await page.evaluate("scrollBy(0, document.querySelector('.target').getBoundingClientRect().top - 110)");
    for (const key of "kkk") {
      await page.keyboard.press(key);
      assert.ok(await isInSight(page.locator(":focus")));
    }
  });
}
