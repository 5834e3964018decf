import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { type Agent, AGENTS, contents, filesIn, machine, turns } from "./harness/agents/index.ts";
import { output, type Sandbox } from "./harness/index.ts";

/** Every file in the home but Hoarder's own. */
function snapshot(box: Sandbox): object {
  return contents(filesIn(box.home).filter((file) => !file.startsWith(join(box.agent, "session-hoarder/"))));
}

/** A `PATH` that has Git and no agent. */
async function onlyGit(box: Sandbox): Promise<string> {
  const folder = box.folder("only-git");
  symlinkSync((await output("sh", ["-c", "command -v git"], box.place())).trim(), join(folder, "git"));
  return folder;
}

for (const Kind of AGENTS) {
  test(`hoarder resume restores a session and starts ${Kind.title} in its folder, and so does the printed line`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind, "it's $mine");
    const { box, folder } = agent;
    const session = await agent.start("apple");
    await box.archive.json("import");
    agent.wipe();
    assert.deepEqual(await agent.resumeByHoarder([session.id], "pear"), { earlier: turns("apple"), folder });

    // The file is now ahead of the archive.
    const report = await box.archive.json("resume", session.id, "--print");
    assert.deepEqual([report.folder, report.path], [folder, session.path]);
    const { status, stdout: line } = await box.hoarder(["resume", session.id, "--print", "--", "a plum"]);
    assert.equal(status, 0);
    assert.match(line, /^.+\n$/);
    assert.deepEqual(await agent.inTerminal(["sh", "-c", line], "a plum"), { earlier: turns("apple", "pear"), folder });
    assert.deepEqual(agent.files(), [session.path]);
  });

  test(`a session of ${Kind.title} whose project moved keeps the turns that were not yet archived`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const { box } = agent;
    const session = await agent.start("apple");
    await box.archive.json("import");
    await agent.resume(session, "not archived");
    const latest = readFileSync(session.path, "utf8");
    const moved = agent.moveProject("code/renamed");

    const { path } = await box.archive.json("restore", session.id, "--cwd", moved);
    assert.ok(readFileSync(path, "utf8") === latest, `${path} lacks the last turn`);
    assert.deepEqual(await agent.resumeByHoarder([session.id, "--cwd", moved], "pear"), { earlier: turns("apple", "not archived"), folder: moved });
  });

  test(`bad input for a session of ${Kind.title} gets a clear error and changes no file`, Kind.needed, async (t) => {
    const agent = await machine<Agent>(t, Kind);
    const { box } = agent;
    const { id } = await agent.start("apple");
    await box.archive.json("import");
    agent.wipe();
    const [file, missing, PATH] = [box.write(join(box.home, "a-file"), "text"), join(box.home, "missing"), await onlyGit(box)];
    const before = snapshot(box);

    const refuses = async (args: string[], expected: number, message: RegExp, env = {}): Promise<void> => {
      const { status, stdout, stderr } = await box.hoarder(args, env);
      assert.match(stderr, message);
      assert.deepEqual([status, stdout], [expected, ""], stderr);
      assert.deepEqual(snapshot(box), before);
    };
    for (const command of ["restore", "resume"]) {
      await refuses([command, "unheard-of"], 1, /no archived session.*unheard-of/i);
      await refuses([command, id, "--cwd", file], 2, /a-file.* folder/);
      await refuses([command, id, "--cwd", missing], 2, /missing.* folder/);
    }
    await refuses(["resume", id], 2, new RegExp(`${agent.name}.*PATH`), { PATH });
  });
}
