import assert from "node:assert/strict";
import { test } from "node:test";

import { type Agent, AGENTS, Gemini, machine, OpenCode } from "./harness/agents/index.ts";
import { history, said, until } from "./harness/index.ts";
import { CLI } from "./harness/paths.ts";

for (const Kind of [...AGENTS, OpenCode, Gemini]) {
  test(`hoarder handoff starts ${Kind.title} on the brief, which does not count as the user's words`, Kind.needed, async (t) => {
    const { box, name, folder } = await machine<Agent>(t, Kind);
    box.write(`${folder}/private.txt`, "narwhal");
    history(box, "earlier", [said("user", "Always use tabs. Finish the walrus schema in @private.txt"), said("assistant", "Two tables are left.")]);
    await box.archive.json("import");

    // OpenCode asks the model for a title, which would at some point replace the one that comes from the brief.
    if (Kind === OpenCode) box.model.toolless.push("hang");
    const terminal = await box.terminal([CLI, "handoff", "earlier", "--to", name, "--cwd", folder], { cwd: box.home });
    const received = (): string => JSON.stringify(box.model.requests);
    await until("the brief", () => /Session: pi:earlier.*Two tables are left/.test(received()));

    const started = async (): Promise<any> => (await box.archive.json("sessions")).find(({ id }: any) => id !== "earlier");
    await until("the new session", async () => (await box.archive.json("import")) && started());
    const { id } = await started();
    const shown = async (): Promise<any[]> => (await box.archive.json("show", id)).entries;
    await until("the reply", async () => (await box.archive.json("import")) && JSON.stringify(await shown()).includes("Reply to "));
    assert.doesNotMatch(received(), /narwhal/);
    const { provider, title } = await started();
    assert.deepEqual([provider, title.slice(0, 17)], [name, "Continue from Pi:"]);
    assert.deepEqual((await shown()).filter(({ body }) => body.is === "prompt"), []);
    await terminal.press("C-c");
  });
}
