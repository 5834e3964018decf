import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";

import { Gemini, machine, makeOld, turns } from "./harness/agents/index.ts";
import { until } from "./harness/index.ts";

test("a chat of Gemini CLI that is 45 days old", Gemini.needed, async (t) => {
  const gemini = await machine(t, Gemini);
  const { box, folder } = gemini;
  const { id, path: young } = await gemini.start("apple");
  const path = makeOld(young);
  const text = readFileSync(path, "utf8");
  await box.archive.json("import");
  gemini.wipe();

  await t.test("has its project, which its header does not name", async () => {
    assert.ok(!text.slice(0, text.indexOf("\n")).includes("gadget"));
    const { project, cwd } = await box.archive.json("show", id);
    assert.deepEqual([project, cwd], ["gadget", folder]);
  });

  await t.test("is restored with a notice that offers hoarder resume", async () => {
    const { status, stdout, stderr } = await box.hoarder(["restore", id]);
    assert.equal(status, 0, stderr);
    assert.match(stdout + stderr, /Gemini CLI.*delete[^]*hoarder resume/);
    assert.deepEqual([dirname(path), readFileSync(path, "utf8")], [gemini.listed, text]);
  });

  await t.test("outlasts the clean-up once it is resumed that way", async () => {
    assert.deepEqual(await gemini.resumeByHoarder([id], "pear"), { earlier: turns("apple"), folder });

    // The same chat under another id was not resumed, and shows that the clean-up has run.
    const other = (it: string): string => it.replaceAll(id.slice(0, 8), "0badcafe");
    const forgotten = box.write(other(path), other(text));
    await box.terminal(["gemini"], { cwd: folder });
    await until("Gemini CLI to delete the chat that was not resumed", () => !existsSync(forgotten));
    assert.match(readFileSync(path, "utf8"), /Reply to apple[^]*Reply to pear/);
  });
});
