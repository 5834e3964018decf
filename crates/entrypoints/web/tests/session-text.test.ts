import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { call, diffRows, type Entry, IN_BROWSER, read, reply, result, unfold, until, user, Viewer } from "./harness/index.ts";

const SIDECAR = "pi-bash-0123456789abcdef.log";

test("what a person typed is shown exactly, also in a summary and in an earlier version", IN_BROWSER, async (t) => {
  const line = String.raw`Fix src/__init__.py, 2*3*4 and C:\Users\me\.config &amp; [a](b)`;
  const typed = `${line}\n\n# not a heading\n    1. indented\n\`\`\`sh\nls\n\`\`\``;
  const viewer = await Viewer.of(t, { one: [user(typed)] });
  viewer.write("one", [user(`${typed}\nagain`)]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  assert.equal(await page.locator(".prompt .prose").innerText(), `${typed}\nagain`);
  assert.equal(await (await unfold(page, line)).locator(".prose").innerText(), typed);
});

test("how a command ended is shown beside its full output, and after a result that is cut", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const tail = "line\n".repeat(2000);
  const fullOutputPath = viewer.box.write(join(viewer.box.folder("temp"), SIDECAR), `first of all\n${tail}`);
  viewer.write("one", [
    reply([call("a", "bash", { command: "make" }), call("b", "bash", { command: "yes" })]),
    result("a", `${tail}\nCommand exited with code 3`, { toolName: "bash", details: { fullOutputPath } }),
    result("b", `${tail.repeat(20)}\nCommand timed out after 5 seconds`),
  ]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  const fold = await unfold(page, "make");
  await fold.locator(".output", { hasText: "first of all" }).waitFor();
  assert.match(await fold.locator(".ends pre").innerText(), /^(line\n){3}⋯\n(line\n){4}Command exited with code 3$/);
  assert.match(await (await unfold(page, "yes")).innerText(), /Command timed out after 5 seconds/);
});

test("a diff has the file's line numbers if they were recorded, and otherwise none", IN_BROWSER, async (t) => {
  const diff = "    ...\n  9 same\n-10 a\n+10 b\n+11 c\n 11 \n    ...\n 50 far\n-51 d\n+52 e";
  const edits = [{ oldText: "a", newText: "b\nc" }, { oldText: "d", newText: "e", occurrence: 2 }];
  const page = await read(t, [
    reply([call("a", "edit", { path: "known.ts", edits }), call("b", "edit", { path: "unknown.ts", oldText: "x", newText: "y" })]),
    result("b", "Done", { details: { diff: "not a diff" } }),
    result("a", "Done", { details: { diff } }),
  ]);
  const known = await unfold(page, "known.ts");
  assert.deepEqual(await diffRows(known), ["9|same", "10|a", "10|b", "11|c", "12|", "|⋯", "51|far", "51|d", "52|e"]);
  assert.equal(await known.locator(".arguments").textContent(), "occurrence (edit 2)2");
  assert.deepEqual(await diffRows(await unfold(page, "unknown.ts")), ["|x", "|y"]);
});

const long = (lines: number) => `${"all is fine here\n".repeat(lines)}a walrus broke it\n${"fine\n".repeat(100)}`;
const ran = reply([call("a", "bash", { command: "make" })]);
const HITS: Record<string, (sidecar: (text: string) => Entry) => Entry[]> = {
  "a long result": () => [ran, result("a", long(10_000))],
  "a long reply": () => [user("Go"), reply(long(10_000))],
  "a long diff": () => [user("Go"), reply([call("a", "edit", { path: "a.txt", oldText: "", newText: long(4000) })])],
  "a diff's unchanged lines": () => [user("Go"), reply([call("a", "edit", { path: "a.txt", oldText: long(9), newText: `${long(9)}more` })])],
  "a sidecar": (sidecar) => [ran, sidecar(long(10_000))],
  "a sidecar that is only linked to": (sidecar) => [ran, sidecar(long(200_000))],
};

for (const [where, entries] of Object.entries(HITS)) {
  test(`a hit deep in ${where} is marked and in sight`, IN_BROWSER, async (t) => {
    const viewer = await Viewer.of(t);
    viewer.write("one", entries((text) => {
      const fullOutputPath = viewer.box.write(join(viewer.box.folder("temp"), SIDECAR), text);
      return result("a", "fine", { toolName: "bash", details: { fullOutputPath } });
    }));
    await viewer.hoarder("import");
    const page = await viewer.open("/session?id=one&entry=e2&mark=walrus&mark=fine");
    const inSight = `[...(CSS.highlights.get("found") ?? [])].filter((it) => {
      const { x, y } = it.getBoundingClientRect();
      return String(it) === "walrus" && document.elementFromPoint(x + 2, y + 2)?.contains(it.startContainer);
    }).length`;
    await until("the mark", async () => (await page.evaluate(inSight)) === 1);
    assert.equal(await page.locator(".beyond").count(), where === "a sidecar" ? 0 : 1);
  });
}
