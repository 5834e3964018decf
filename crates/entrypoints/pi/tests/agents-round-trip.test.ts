import assert from "node:assert/strict";
import { test } from "node:test";

import { type Agent, Gemini, machine, OpenCode, type Session, turns } from "./harness/agents/index.ts";

/** Checks that the archive has one session, with each of these turns once and the tokens of each request once. */
async function assertHolds({ box, name }: Agent, { id }: Session, ...prompts: string[]): Promise<void> {
  const { archive, model } = box;
  assert.deepEqual(await archive.ids(), [id]);
  const { provider, entries, problems } = await archive.json("show", id);
  assert.deepEqual([provider, problems], [name, []]);
  const bodies: any[] = entries.map(({ body }: any) => body);
  const spoken = bodies.filter(({ is }) => ["prompt", "reply"].includes(is)).flatMap(({ content }) => content);
  assert.deepEqual(spoken.filter(({ type }) => type === "text").map(({ text }) => text), turns(...prompts));

  // A request for a title has no tools, and its tokens are not recorded. Each turn's last request calls none.
  const requests = model.requests.length - model.summaries;
  assert.equal(bodies.filter(({ is }) => is === "toolResult").length, requests - prompts.length);
  assert.equal((await archive.json("stats")).totalTokens, 110 * requests);
}

/** Each hit of a word, as its role and whether it is in the session or in a file of long output. */
async function hits({ box }: Agent, word: string): Promise<string[]> {
  return (await box.archive.json("search", word)).map((hit: { role: string; in: string }) => `${hit.role} in ${hit.in}`);
}

// Each start of these agents takes seconds, so one session goes through every step.
for (const Kind of [OpenCode, Gemini]) {
  test(`a session of ${Kind.title} is read, grows, and resumes from the archive in its folder and in another`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const { box } = agent;
    const { archive } = box;
    // On a busy machine, OpenCode cuts its file of long output short if the command ends at once.
    const session = await agent.start("apple", { bash: "echo error: wal''rus; exit 3" }, { bash: "seq -f line%g 12000; sleep 1" });
    const { id } = session;

    await t.test("its prompt, failure and long output are read once", async () => {
      await archive.json("import");
      await assertHolds(agent, session, "apple");
      assert.deepEqual(await hits(agent, "walrus"), ["toolResult in output"]);
      // Neither agent gave this line to the model.
      assert.doesNotMatch(JSON.stringify(box.model.requests), /line1500\b/);
      assert.deepEqual(await hits(agent, "line1500"), ["toolResult in sidecar"]);
      assert.match((await archive.json("compact", id, "--keep", "0")).summary, /User: apple[^]*exit 3` failed: “error: walrus”/);
    });

    await t.test("a second turn is appended", async () => {
      const before = await archive.cat(id);
      await agent.resume(session, "pear");
      await archive.json("import");
      assert.deepEqual((await archive.json("log", id)).map(({ change }: { change: string }) => change).toSorted(), ["appended", "created"]);
      assert.ok((await archive.cat(id)).startsWith(before));
      await assertHolds(agent, session, "apple", "pear");
    });

    await t.test("hoarder resume brings it back, and the next import continues it", async () => {
      agent.wipe();
      assert.equal((await archive.json("restore", id)).placement, "written");
      assert.deepEqual(await agent.resumeByHoarder([id], "plum"), { earlier: turns("apple", "pear"), folder: agent.folder });
      await archive.json("import");
      await assertHolds(agent, session, "apple", "pear", "plum");
    });

    await t.test("so does the printed line, after the project has moved", async () => {
      agent.wipe();
      const folder = agent.moveProject("code/renamed");
      const { status, stdout: line, stderr } = await box.hoarder(["resume", id, "--cwd", folder, "--print"]);
      assert.equal(status, 0, stderr);
      assert.deepEqual(await agent.inTerminal(["sh", "-c", line], "fig"), { earlier: turns("apple", "pear", "plum"), folder });
      await archive.json("import");
      await assertHolds(agent, session, "apple", "pear", "plum", "fig");
      assert.deepEqual(await hits(agent, "line1500"), ["toolResult in sidecar"]);
      await archive.assertSound();
    });
  });
}
