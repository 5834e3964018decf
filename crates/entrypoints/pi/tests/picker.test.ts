import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { called, history, said, Sandbox } from "./harness/index.ts";

const OPEN = /esc close/;

for (const tuiMode of ["regular", "fullscreen"]) {
  test(`the picker works in the ${tuiMode} terminal`, async (t) => {
    const box = await Sandbox.open(t);
    box.configurePi({ tuiMode });
    box.write(join(box.agent, "extensions/session-search.json"), { extraRoots: [{ path: box.folder("mount"), label: "laptop" }] });
    history(box, "best", [said("user", "Walrus walrus walrus"), said("assistant", "Tusks are teeth")]);
    history(box, "abroad", [said("user", "Elsewhere, with many other words, a walrus")], { cwd: box.folder("gadget"), day: 9 });
    history(box, "rooted", [said("user", "Mounted, with some words, a walrus"), said("assistant", "From the other machine")], { folder: box.folder("mount"), day: 2 });
    history(box, "wide", [said("user", `${"認証🔑".repeat(30)} ibis`), said("assistant", "ok"), called("make", "\u001b[31mnarwhal\u001b[0m\tfailed")]);
    const rounds = [said("user", "The start"), said("assistant", "Begun"), said("user", "Try a tapir"), said("assistant", "That went badly")];
    history(box, "tree", [...rounds, said("user", "Try again", { parentId: "e2" }), said("assistant", "The last word")]);
    history(box, "linear", [said("user", "An old okapi"), said("assistant", "Striped legs"), said("user", "More"), said("assistant", "The last word")], { linear: true });
    const lost = history(box, "lost", [said("user", "A lost dodo"), said("assistant", "Back again")]);
    await box.archive.json("import");
    rmSync(lost);
    const pi = await box.tui();
    await pi.shows(/hoard$/m);
    const search = async (query: string, first: RegExp): Promise<void> => {
      await pi.submit(`/search ${query}`);
      await pi.shows(first);
    };
    const leave = async (key: string, shown: RegExp): Promise<void> => {
      await pi.press(key);
      await pi.hides(OPEN);
      await pi.shows(shown);
    };

    await t.test("it lists the latest sessions, and searches as one types", async () => {
      await search("", /→ Elsewhere.* gadget +2026-03-09[^]*1\/7/);
      await pi.press("w", "a", "l", "r");
      await pi.shows(/→ Walrus walrus[^]*1\/3/);
    });
    await t.test("the arrows move, and wrap around", async () => {
      await pi.press("Up");
      await pi.shows(/3\/3/);
      await pi.press("Down");
      await pi.shows(/1\/3/);
    });
    await t.test("alt+p previews", async () => {
      await pi.press("M-p");
      await pi.shows(/answer: Tusks are teeth/);
      await pi.press("M-p");
      await pi.hides(/Tusks/);
    });
    await t.test("ctrl+s sorts, tab narrows, and alt+r leaves out the roots", async () => {
      await pi.press("C-s");
      await pi.shows(/by date[^]*→ Elsewhere/);
      await pi.press("Tab");
      await pi.shows(/this directory[^]*→ Mounted.* in laptop[^]*1\/2/);
      await pi.press("M-r");
      await pi.shows(/no extra roots[^]*→ Walrus[^]*1\/1/);
    });
    await t.test("with no results Enter does nothing, and escape closes", async () => {
      await pi.press("z", "q", "z", "q");
      await pi.shows(/Nothing matches in this directory/);
      await pi.press("Enter", "Tab");
      await pi.shows(/all sessions[^]*Nothing matches$/m);
      await leave("Escape", /hoard$/m);
    });
    await t.test("it finds output, and fits wide characters into any terminal", async () => {
      await search("narwhal", /→ 認証🔑[^]*narwhal failed/);
      await pi.press("M-p");
      await pi.shows(/you: 認証/);
      for (const [columns, rows] of [[41, 24], [20, 16], [100, 50]] as const) {
        await pi.resize(columns, rows);
        await pi.shows(new RegExp(`^─{${columns}}\\nSearch[^]*→ 認証[^]*^╌{${columns}}$`, "m"));
      }
      await leave("C-c", /hoard$/m);
    });
    await t.test("Enter resumes, after a restore if need be", async () => {
      await search("dodo", /→ A lost dodo/);
      await leave("Enter", /Back again/);
      assert.ok(existsSync(lost));
      await search("mounted", /→ Mounted/);
      await leave("Enter", /From the other machine/);
      assert.ok(box.sessionFiles().some((file) => file.endsWith("_rooted.jsonl")));
    });
    for (const [place, query, first, reached] of [
      ["on an abandoned branch", "tapir", /→ The start.*\n.*other branch/, /That went badly/],
      ["in an old linear file", "okapi", /→ An old okapi/, /Striped legs/],
    ] as const) {
      await t.test(`alt+j jumps to a round ${place}`, async () => {
        await search(query, first);
        await leave("M-j", reached);
        await pi.shows(/Resumed session/);
        await pi.submit("after");
        await pi.shows(/Reply to after/);
        const context = JSON.stringify(box.model.requests.at(-1));
        assert.match(context, reached);
        assert.doesNotMatch(context, /The last word/);
      });
    }
    await t.test("escape cancels --deep", async () => {
      box.model.toolless.push("hang");
      await search("--deep walrus", /esc cancels/);
      await pi.press("Escape");
      await pi.shows(/In search order[^]*1\. Walrus/);
      await pi.press("Escape");
      await pi.hides(/In search order/);
    });
    await t.test("a tool's call and result take a line each", async () => {
      await pi.submit(box.model.script("look", { tool: "search_archive", with: { query: "tusks" } }));
      await pi.shows(/search_archive tusks *\n *1 result[^]*Reply to look/);
    });
    await pi.quit();
  });
}

test("the picker folds a subagent under its parent, and resumes the parent", async (t) => {
  const box = await Sandbox.open(t);
  const parent = history(box, "parent", [said("user", "Survey the orchard"), said("assistant", "All is well")]);
  history(box, "child", [said("user", "Task: Count pears"), said("assistant", "A sawfly")], { folder: join(parent.replace(/\.jsonl$/, ""), "472fe4e5/run-0"), day: 2 });
  await box.archive.json("import");
  const pi = await box.tui();
  await pi.shows(/hoard$/m);
  await pi.submit("/search ");
  await pi.shows(/→ Survey the orchard[^]*1\/1/);
  await pi.press("s", "a", "w", "f");
  await pi.shows(/→ Survey the orchard.*\n.*assistant \(in a subagent\): A sawfly/);
  await pi.press("Enter");
  await pi.shows(/All is well/);
  await pi.quit();
});
