/** What no tool and no ranking may show a model. Each such text holds `Q7ZX`, and is put together at run time. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { called, edit, history, said, Sandbox, toolCaller } from "./harness/index.ts";

const MARK = "Q7ZX";
const TOKEN = ["ghp", MARK.repeat(9)].join("_");
const KEY = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`).join(`\n${`${MARK.repeat(16)}\n`.repeat(20)}`);
const SECRETS = `otter ${TOKEN} otter postgres://app:${MARK}@db/otter\n${KEY}\notter`;

test("a model sees no secret, no !! command and nothing that was edited out", async (t) => {
  const box = await Sandbox.open(t);
  const sidecar = (digit: string, text: string): object => ({
    truncated: true,
    fullOutputPath: box.write(join(box.home, `temp/pi-bash-${digit.repeat(16)}.log`), text),
  });
  const shared = [said("user", `otter ${MARK} hidden in the fork`), said("assistant", `otter ${MARK} replaced in the fork`)];
  const parent = history(box, "parent", [...shared, said("user", "otter in the open")]);
  const sessions = {
    // The title's cut and the first page's end each fall within a token.
    secrets: history(box, "secrets", [
      said("user", `otter ${"x".repeat(80)} ${TOKEN}`),
      said("assistant", SECRETS),
      called("cat otter.env", "the end", sidecar("a", `in the sidecar ${SECRETS}`)),
      said("user", `otter ${`${TOKEN} `.repeat(2000)}`),
    ]),
    named: history(box, "named", [said("user", "otter"), { type: "session_info", name: `otter ${TOKEN}` }]),
    bang: history(box, "bang", [called(`otter ${MARK}`, `otter ${MARK}`, { excludeFromContext: true, ...sidecar("b", `otter ${MARK} full`) }), said("user", "otter")]),
    edited: history(box, "edited", [said("user", `otter ${MARK} hidden`), said("assistant", `otter ${MARK} old`), edit("e1"), edit("e2", `otter ${MARK} overruled`), edit("e2", "otter anew")], { day: 2 }),
    parent,
    fork: history(box, "fork", [...shared, edit("e1"), edit("e2", "otter of the fork")], { parentSession: parent }),
    sibling: history(box, "sibling", [...shared, said("user", "otter of the sibling")], { parentSession: parent }),
  };
  // Only the first 4 MB of a sidecar are searched, and this token lies across that limit.
  history(box, "huge", [called("make", "the end", sidecar("c", `${"\n".repeat(3_999_980)}stoat ${TOKEN}`))], { day: 3 });
  await box.archive.json("import");
  const pi = await box.rpc();
  const caller = toolCaller(box, pi);
  const call = async (tool: string, given: object): Promise<string> => {
    const result = await caller(tool, given);
    assert.doesNotMatch(result, /q7z|7zx/i, `${tool} ${JSON.stringify(given)}`);
    return result;
  };

  await t.test("across sessions", async () => {
    assert.match(await call("search_archive", { query: "otter" }), /\[secret\]/);
    await call("search_archive", { query: "otter", page: 2 });
    assert.match(await call("search_archive", { query: "sidecar" }), /in the >>>sidecar<<< otter \[secret\]/);
    assert.match(await call("search_sessions", { query: "otter" }), /session named \(widget\) otter \[secret\]/);
    assert.match(await call("goose_sessions", {}), /x \[secret\]/);
    for (const query of [MARK, TOKEN]) assert.match(await call("search_archive", { query }), /^No results/);
  });
  const shown = { secrets: /in the sidecar otter \[secret\]/, named: /\[secret\]/, bang: /no entry e1/, edited: /otter anew/, parent: /in the open/, fork: /of the fork/, sibling: /of the sibling/ };
  for (const [session, expected] of Object.entries(shown)) {
    await t.test(`within the session ${session}`, async () => {
      const choice = { session, scope: "all" };
      assert.match(await call("goose_search", { query: "otter", ...choice }), />>>otter/);
      assert.match(await call("goose_grep", { pattern: "otter", ...choice }), />>>otter/);
      assert.match(await call("goose_grep", { pattern: MARK, ...choice }), /^No results/);
      assert.match(await call("goose_get", { ids: ["e1", "e2", "e3", "e4", "e5"], ...choice }), expected);
    });
  }
  await t.test("after a page's edge", async () => {
    assert.match(await call("goose_get", { ids: ["e4"], session: "secrets", page: 2 }), /\[secret\]/);
  });
  await t.test("at the end of what is searched of a sidecar", async () => {
    assert.match(await call("search_archive", { query: "stoat" }), />>>stoat<<</);
    await call("search_archive", { query: "ghp*" });
  });
  await t.test("in --deep", async () => {
    await pi.command("/search --deep otter", undefined, null);
    assert.match(box.model.received("user"), /<history>[^]*\[secret\]/);
    assert.doesNotMatch(box.model.received("user"), /q7z|7zx/i);
  });
  await t.test("of a !! command that was just run", async () => {
    await pi.send({ type: "bash", command: `echo lemur ${MARK}`, excludeFromContext: true });
    assert.match(await call("search_archive", { query: "lemur" }), /^No results/);
    assert.match(await call("goose_grep", { pattern: "lemur" }), /^No results/);
  });
  await t.test("while the archive stays exact, and the user sees all", async () => {
    for (const [id, file] of Object.entries(sessions)) assert.equal(await box.archive.cat(id), readFileSync(file, "utf8"));
    assert.match(await pi.command("/archive lemur"), new RegExp(MARK));
  });
  await pi.quit();
});
