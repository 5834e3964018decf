import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test, type TestContext } from "node:test";

import { type Agent, AGENTS, cloneRepository, Codex, contents, machine, SharedBucket, turns, withMinio } from "./harness/agents/index.ts";
import { CLI, output } from "./harness/index.ts";

function assertListed(agent: Agent, path: string): void {
  assert.ok(path.startsWith(`${agent.listed}/`), `${path} is not in ${agent.listed}`);
}

for (const Kind of AGENTS) {
  test(`a session of ${Kind.title} resumes in another home`, withMinio(Kind), async (all) => {
    const [laptop, bucket] = [await machine<Agent>(all, Kind), await SharedBucket.open(all)];
    await cloneRepository(laptop);
    const { id } = await laptop.start("apple");
    await bucket.leave(laptop);

    const newDesktop = async (t: TestContext): Promise<Agent> => {
      const desktop = await machine<Agent>(t, Kind, "src/my gadget");
      await bucket.arrive(desktop);
      return desktop;
    };

    await all.test("at the clone that is the current folder", async (t) => {
      const desktop = await newDesktop(t);
      await cloneRepository(desktop);
      const { path, folder } = JSON.parse(await output(CLI, ["--json", "restore", id], desktop.box.place({ cwd: desktop.folder })));
      assertListed(desktop, path);
      assert.deepEqual([folder, desktop.files()], [desktop.folder, [path]]);
    });

    await all.test("at the clone that another session ran in", async (t) => {
      const desktop = await newDesktop(t);
      await cloneRepository(desktop);
      await desktop.start("unrelated");
      await desktop.box.archive.json("import");
      assert.deepEqual(await desktop.resumeByHoarder([id], "pear"), { earlier: turns("apple"), folder: desktop.folder });
      assert.equal(desktop.files().length, 2);
      for (const file of desktop.files()) assertListed(desktop, file);
    });

    await all.test("at the folder that --cwd names", async (t) => {
      const desktop = await newDesktop(t);
      const { path, folder } = await desktop.box.archive.json("restore", id, "--cwd", "../src/my gadget");
      assertListed(desktop, path);
      assert.equal(folder, desktop.folder);
      assert.deepEqual(await desktop.resumeByHoarder([id, "--cwd", folder], "pear"), { earlier: turns("apple"), folder });
      assert.deepEqual(desktop.files(), [path]);
    });

    await all.test("with neither, once the user has done as Hoarder says", async (t) => {
      const desktop = await newDesktop(t);
      const { box, folder } = desktop;
      const refused = await box.hoarder(["resume", id]);
      assert.match(refused.stderr, /--cwd/);
      assert.deepEqual([refused.status, desktop.files()], [2, []]);

      const { status, stdout, stderr } = await box.hoarder(["restore", id]);
      assert.match(stdout + stderr, /--cwd/);
      assert.deepEqual([status, desktop.files().length], [0, 1]);
      assert.equal((await box.archive.json("restore", id)).folder, null);
      assert.deepEqual(await desktop.resumeByHoarder([id, "--cwd", folder], "pear"), { earlier: turns("apple"), folder });
    });
  });

  test(`a session of ${Kind.title} goes back and forth four times, and stays one file on each side`, withMinio(Kind), async (t) => {
    const [laptop, desktop, bucket] = [await machine<Agent>(t, Kind), await machine<Agent>(t, Kind), await SharedBucket.open(t)];
    for (const agent of [laptop, desktop]) await cloneRepository(agent);
    const session = await laptop.start("apple");
    const prompts = ["apple"];

    for (const round of [1, 2, 3, 4]) {
      await bucket.move(laptop, desktop);
      const away = await desktop.resumeByHoarder([session.id], `desktop ${round}`);
      assert.deepEqual(away, { earlier: turns(...prompts), folder: desktop.folder });
      assert.equal(desktop.files().length, 1);
      prompts.push(`desktop ${round}`);

      await bucket.move(desktop, laptop);
      const report = await laptop.box.archive.json("restore", round % 2 ? "--all" : session.id);
      assert.equal((report.restored?.[0] ?? report).placement, "appended");
      const home = round < 4 ? await laptop.resume(session, `laptop ${round}`) : await laptop.resumeByHoarder([session.id], `laptop ${round}`);
      assert.deepEqual(home, { earlier: turns(...prompts), folder: laptop.folder });
      assert.deepEqual(laptop.files(), [session.path]);
      prompts.push(`laptop ${round}`);
    }

    await laptop.box.archive.json("import");
    assert.ok(await laptop.box.archive.holds(session.path));
    await laptop.box.archive.assertSound();
  });

  test(`when a session of ${Kind.title} went on in both homes, both versions are kept and it still resumes`, withMinio(Kind), async (t) => {
    const [laptop, desktop, bucket] = [await machine<Agent>(t, Kind), await machine<Agent>(t, Kind), await SharedBucket.open(t)];
    for (const agent of [laptop, desktop]) await cloneRepository(agent);
    const session = await laptop.start("apple");
    await bucket.move(laptop, desktop);
    await bucket.arrive(laptop);
    await laptop.resume(session, "on the laptop");
    await bucket.leave(laptop);
    await desktop.resumeByHoarder([session.id], "on the desktop");
    const theirs = Object.values(contents(desktop.files()));
    await bucket.move(desktop, laptop);
    const ours = readFileSync(session.path, "utf8");

    const { status, stdout, stderr } = await laptop.box.hoarder(["restore", session.id]);
    assert.equal(status, 0, stderr);
    assert.match(stdout + stderr, /\bboth\b/i);
    const { path, placement, revision } = await laptop.box.archive.json("restore", session.id);
    assert.ok((stdout + stderr).includes(path), `${placement}: ${path} is not named in\n${stdout}${stderr}`);
    assert.deepEqual(Object.values(contents([session.path, path])), [ours, ...theirs]);

    // Codex then looks through its folders, where a copy under another name would stop it.
    if (laptop instanceof Codex) laptop.deleteDatabases();
    assert.deepEqual((await laptop.resume(session, "pear")).earlier, turns("apple", "on the laptop"));

    await laptop.box.archive.json("import");
    if (laptop.name === "pi") {
      assert.deepEqual((await laptop.resume({ ...session, path }, "plum")).earlier, turns("apple", "on the desktop"));
      return;
    }
    // The others know one file for an id, so the user swaps them as the note says.
    assert.match(stderr, new RegExp(`hoarder restore ${session.id} --revision ${revision}`));
    rmSync(session.path);
    await laptop.box.archive.json("restore", session.id, "--revision", String(revision));
    assert.deepEqual((await laptop.resumeByHoarder([session.id], "plum")).earlier, turns("apple", "on the desktop"));
    assert.deepEqual((await laptop.resume(session, "quince")).earlier, turns("apple", "on the desktop", "plum"));
  });
}
