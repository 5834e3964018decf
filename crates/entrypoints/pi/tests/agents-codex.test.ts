import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { zstdCompressSync } from "node:zlib";

import { Codex, contents, machine, type Session, SharedBucket, turns, withMinio } from "./harness/agents/index.ts";
import type { Step } from "./harness/model.ts";

/** Leaves a rollout as Codex does one that has long been idle. */
function compress({ path }: Session): void {
  writeFileSync(`${path}.zst`, zstdCompressSync(readFileSync(path)));
  rmSync(path);
}

/** The replies that `show` gives as part of the conversation. */
async function shown({ box }: Codex, { id }: Session): Promise<string[]> {
  const { entries } = await box.archive.json("show", id);
  const current = entries.filter(({ standing }: { standing: string }) => standing !== "abandoned");
  return JSON.stringify(current).match(/(?<=Reply to )[\w ]+/g) ?? [];
}

test("a fork of a fork comes back with both ancestors, and reads as one conversation", Codex.needed, async (t) => {
  const codex = await machine(t, Codex);
  const first = await codex.start("apple");
  const second = await codex.fork(first, "pear");
  const third = await codex.fork(second, "plum");
  const before = contents(codex.files());
  await codex.fork(first, "only in a sibling");
  await codex.box.archive.json("import");
  codex.wipe();

  const { ancestors } = await codex.box.archive.json("restore", third.id);
  assert.deepEqual((await codex.resume(third, "quince")).earlier, turns("apple", "pear", "plum"));
  assert.deepEqual(ancestors.toSorted(), [first.path, second.path]);
  assert.deepEqual(codex.files(), Object.keys(before));
  assert.deepEqual(await shown(codex, third), ["apple", "pear", "plum"]);
});

test("a thread with an edited prompt resumes after the edit, and so does a fork of it", Codex.needed, async (t) => {
  const codex = await machine(t, Codex);
  const original = await codex.start("apple");
  await codex.resume(original, "a mistake");
  const edited = await codex.editLastPrompt(original, "pear");
  const fork = await codex.fork(edited, "fig");
  await codex.box.archive.json("import");
  codex.wipe();

  const { path, ancestors } = await codex.box.archive.json("restore", edited.id);
  assert.deepEqual((await codex.resume(edited, "plum")).earlier, turns("apple", "pear"));
  assert.deepEqual([path, ancestors], [edited.path, [original.path]]);
  assert.deepEqual(await shown(codex, edited), ["apple", "pear"]);

  codex.wipe();
  await codex.box.archive.json("restore", fork.id);
  assert.deepEqual((await codex.resume(fork, "quince")).earlier, turns("apple", "pear", "fig"));
});

for (const databases of ["kept", "deleted"]) {
  test(`an archived thread comes back archived, and resumes with Codex's databases ${databases}`, Codex.needed, async (t) => {
    const codex = await machine(t, Codex);
    const session = await codex.start("apple");
    await codex.box.archive.json("import");
    await codex.command(["archive", session.id]);
    await codex.box.archive.json("import");
    const path = join(codex.archived, basename(session.path));
    rmSync(path);
    if (databases === "deleted") codex.deleteDatabases();

    const { stdout, stderr } = await codex.box.hoarder(["restore", session.id]);
    assert.deepEqual(codex.files(), [path]);
    assert.match(stdout + stderr, new RegExp(`codex unarchive ${session.id}`));
    assert.deepEqual(await codex.resumeByHoarder([session.id], "pear"), { earlier: turns("apple"), folder: codex.folder });

    // Codex refuses to unarchive it twice.
    assert.doesNotMatch((await codex.box.archive.json("resume", session.id, "--print")).command.toString(), /unarchive/);
    assert.deepEqual(codex.files(), [session.path]);
  });
}

test("a rollout that exists only as .jsonl.zst is archived, and resumes, as does its fork", Codex.needed, async (t) => {
  const codex = await machine(t, Codex);
  const parent = await codex.start("apple");
  const fork = await codex.fork(parent, "pear");
  compress(parent);
  await codex.box.archive.json("import");
  assert.deepEqual(await shown(codex, parent), ["apple"]);

  rmSync(fork.path);
  await codex.box.archive.json("restore", fork.id);
  assert.deepEqual(codex.files(), [`${parent.path}.zst`, fork.path]);
  assert.deepEqual((await codex.resume(fork, "plum")).earlier, turns("apple", "pear"));

  codex.wipe();
  await codex.box.archive.json("restore", parent.id);
  assert.deepEqual((await codex.resume(parent, "quince")).earlier, turns("apple"));
});

test("a fork whose bytes were pruned is fetched with its parent", withMinio(Codex), async (t) => {
  const [codex, bucket] = [await machine(t, Codex), await SharedBucket.open(t)];
  const fork = await codex.fork(await codex.start("apple"), "pear");
  await bucket.move(codex, codex);
  codex.wipe();
  await codex.box.archive.json("prune", "--yes");
  assert.equal((await codex.box.archive.json("status")).objects, 0);

  await codex.box.archive.json("resume", fork.id, "--print");
  assert.deepEqual((await codex.resume(fork, "plum")).earlier, turns("apple", "pear"));
});

test("after an edit on another machine, Hoarder says how to move Codex to the new file", withMinio(Codex), async (t) => {
  const [laptop, desktop, bucket] = [await machine(t, Codex), await machine(t, Codex), await SharedBucket.open(t)];
  const session = await laptop.start("apple");
  await laptop.resume(session, "a mistake");
  await bucket.move(laptop, desktop);
  await desktop.box.archive.json("restore", session.id);
  await desktop.editLastPrompt(session, "pear");
  await bucket.move(desktop, laptop);

  // The laptop's databases name the old file, and Codex would resume that without a word.
  const { stdout, stderr } = await laptop.box.hoarder(["restore", session.id]);
  assert.match(stdout + stderr, /codex delete/);
  const refused = await laptop.box.hoarder(["resume", session.id]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /codex delete/);
  await laptop.command(["delete", "--force", session.id]);
  await laptop.box.archive.json("restore", session.id);
  assert.deepEqual(await laptop.resume(session, "plum"), { earlier: turns("apple", "pear"), folder: laptop.folder });
});

/** Where a search finds this word, which each snippet must show. */
async function foundIn({ box }: Codex, word: string): Promise<string[]> {
  const hits: { tool?: string; role: string; snippet: string }[] = await box.archive.json("search", word);
  for (const { snippet } of hits) assert.ok(snippet.includes(word), snippet);
  return hits.map(({ tool, role }) => tool ?? role);
}

const PATCH = "*** Begin Patch\n*** Add File: lock.rs\n+sparrow\n*** End Patch";
const COMMANDS = ["seq -f line%g 6000", "sleep 0.5; echo error: wal''rus; exit 3"];
const script = (input: string): Step => ({ tool: "exec", with: { input } });
const WORK: Record<string, Step[]> = {
  "gpt-5.5": [{ tool: "apply_patch", with: { input: PATCH } }, ...COMMANDS.map((bash) => ({ bash }))],
  "gpt-6-sol": [
    script(`await tools.apply_patch(${JSON.stringify(PATCH)}); text(await tools.exec_command({ cmd: "${COMMANDS[0]}" }))`),
    script(`// @exec: {"yield_time_ms": 100}\ntext(await tools.exec_command({ cmd: "${COMMANDS[1]}" }))`),
    { tool: "wait", with: { cell_id: "2" } },
  ],
};

for (const [model, steps] of Object.entries(WORK)) {
  test(`the edits, failures and long output of ${model} are read once`, Codex.needed, async (t) => {
    const codex = await machine(t, Codex);
    const { id } = await codex.startWith({ model }, "apple", ...steps);
    const { archive } = codex.box;
    await archive.json("import");

    assert.deepEqual((await archive.json("show", id)).facts, [{ kind: "changed", path: "lock.rs" }]);
    assert.match((await archive.json("compact", id, "--keep", "0")).summary, /exit 3` failed: “error: walrus”/);
    for (const word of ["line10", "line3000", "walrus"]) assert.deepEqual(await foundIn(codex, word), ["exec_command"], word);
    assert.equal((await foundIn(codex, "sparrow")).length, 1);
    const [{ entryId }] = await archive.json("search", "line3000");
    assert.match((await codex.box.hoarder(["get", id, entryId])).stdout, /line3000\n/);
  });
}

test("each request of a thread, its subagent, its compaction and its fork counts once", Codex.needed, async (t) => {
  const codex = await machine(t, Codex);
  const { archive, model } = codex.box;
  const spawn = { tool: "spawn_agent", namespace: "collaboration", with: { task_name: "pears", message: "Count the pears", fork_turns: "all" } };
  const parent = await codex.startWith({ model: "gpt-6-sol" }, "apple", spawn, { tool: "wait_agent", namespace: "collaboration", with: {} });
  await codex.compact(parent);
  await codex.fork(parent, "plum");
  await archive.json("import");

  assert.equal((await archive.json("stats")).totalTokens, 110 * model.requests.length);
  const sources = async (id: string) => (await archive.json("show", id)).entries.flatMap(({ body }: any) => (body.is === "note" ? [body.source] : []));
  const subagent = codex.files().find((file) => readFileSync(file, "utf8").includes("thread_spawn"));
  assert.deepEqual(await sources(parent.id), ["another agent"]);
  assert.deepEqual(await sources(subagent?.slice(-42, -6) ?? ""), ["the parent agent"]);
});

test("a thread's last name reaches another machine, and Codex's list there", withMinio(Codex), async (t) => {
  const [laptop, desktop, bucket] = [await machine(t, Codex), await machine(t, Codex), await SharedBucket.open(t)];
  // Codex keeps the names of its newer, paginated threads in its database, and reads the list only for the others.
  const { id: threadId } = await laptop.startWith({ historyMode: "legacy" }, "apple");
  await laptop.request("thread/name/set", { threadId, name: "A long first name" });
  await bucket.move(laptop, laptop);
  await laptop.request("thread/name/set", { threadId, name: "Orchard" });
  await bucket.move(laptop, desktop);
  assert.equal((await desktop.box.archive.json("sessions"))[0].title, "Orchard");
  await desktop.box.archive.json("restore", threadId);
  assert.equal((await desktop.request("thread/read", { threadId })).thread.name, "Orchard");
});
