import assert from "node:assert/strict";
import { test } from "node:test";

import { type Agent, AGENTS, contents, machine, makeOld, turns } from "./harness/agents/index.ts";

for (const Kind of AGENTS) {
  test(`${Kind.title} resumes a restored session`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const session = await agent.start("apple");
    const before = contents(agent.files());
    await agent.box.archive.json("import");
    agent.wipe();

    const { path, placement, ancestors, folder } = await agent.box.archive.json("restore", session.id);
    assert.deepEqual([path, placement, ancestors, folder], [session.path, "written", [], agent.folder]);
    assert.deepEqual(contents(agent.files()), before);
    assert.deepEqual(await agent.resume(session, "pear"), { earlier: turns("apple"), folder: agent.folder });
  });

  test(`${Kind.title} resumes a fork that alone was asked for`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const parent = await agent.start("apple");
    const fork = await agent.fork(parent, "pear");
    await agent.resume(parent, "only in the parent");
    await agent.box.archive.json("import");
    agent.wipe();

    const { ancestors } = await agent.box.archive.json("restore", fork.id);
    assert.deepEqual((await agent.resume(fork, "plum")).earlier, turns("apple", "pear"));
    // The other agents copy the parent's turns into the fork.
    assert.deepEqual(ancestors, agent.name === "codex" ? [parent.path] : []);
    assert.deepEqual(agent.files(), [...ancestors, fork.path].toSorted());
  });

  test(`${Kind.title} resumes a restored session that is 45 days old`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const { id, path: young } = await agent.start("apple");
    const path = makeOld(young);
    await agent.box.archive.json("import");
    agent.wipe();

    await agent.box.archive.json("restore", id);
    assert.deepEqual(agent.files(), [path]);
    assert.deepEqual((await agent.resume({ id, path }, "pear")).earlier, turns("apple"));
  });
}
