/** Runs the recipe of `docs/storage.md` for an encrypted bucket, taken from the page, with the real `age`. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";

import { Bucket, called, type Ended, grow, history, output, ROOT, run, said, Sandbox, WITH_MINIO } from "./harness/index.ts";

const HAS_AGE = process.env.CI === "true" || spawnSync("age", ["--version"]).status === 0;
const WITH_AGE = { skip: WITH_MINIO.skip || (!HAS_AGE && "not run: `age` is not on PATH") };

const PAGE = readFileSync(join(ROOT, "docs/storage.md"), "utf8");
const RECIPE = ["## Recovery without Hoarder", "### From an encrypted bucket"]
  .map((heading) => new RegExp(`${heading}\\n.*?\`\`\`sh\\n(.*?)\`\`\``, "s").exec(PAGE)?.[1])
  .join("\n");

async function download(bucket: Bucket, folder: string): Promise<void> {
  for (const key of await bucket.keys()) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), await bucket.get(key));
  }
}

test("age, gzip and jq recover an encrypted bucket", WITH_AGE, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  const laptop = await bucket.machine(t, "laptop", {}, "--encrypt");
  const desktop = await bucket.machine(t, "desktop", {}, "--key-file", laptop.keyFile);

  const sidecar = laptop.write(join(laptop.folder("temp"), "pi-bash-0123456789abcdef.log"), "the whole output");
  const file = history(laptop, "long", [said("user", "count"), called("seq 9", "9", { truncated: true, fullOutputPath: sidecar })]);
  const revisions: string[] = [];
  for (let number = 1; number <= 11; number++) {
    revisions.push(number === 6 ? readFileSync(history(laptop, "long", [said("user", "anew")]), "utf8") : grow(file, `turn ${number}`));
    await laptop.archive.json("import");
  }
  const forked = laptop.oldSession("diverged");
  for (const machine of [laptop, desktop]) await machine.archive.json("sync");
  const { path } = await desktop.archive.json("restore", "diverged");
  const versions = [grow(forked, "here"), grow(path, "there")];
  for (const machine of [laptop, desktop]) await machine.archive.json("sync");

  await download(bucket, box.folder("the bucket"));
  const copy = join(box.home, "the bucket/session-hoarder");
  const shell = (folder: string, commands: string, key = laptop.keyFile): Promise<Ended> =>
    run("sh", ["-c", `${RECIPE}\n${commands}`, "sh", key, copy], box.place({ cwd: box.folder(folder) }));
  const recovered = async (commands: string, folder = "all"): Promise<string> => {
    const { status, stdout, stderr } = await shell(folder, commands);
    assert.deepEqual([status, stderr], [0, ""]);
    return stdout;
  };
  await recovered('decrypt "$1" "$2"');

  await t.test("every revision, and a sidecar", async () => {
    for (const [index, text] of revisions.entries()) assert.equal(await recovered(`session history/*/long.jsonl ${index + 1}`), text);
    assert.equal(await recovered("session history/*/long.jsonl"), revisions.at(-1));
    assert.equal(await recovered(`sidecar history/*/long.jsonl ${basename(sidecar)}`), "the whole output");
  });
  await t.test("both versions of a session that diverged", async () => {
    const both = await Promise.all([2, 3].map((number) => recovered(`session history/*/diverged.jsonl ${number}`)));
    assert.deepEqual(both.toSorted(), versions);
  });
  await t.test("nothing with another key", async () => {
    const other = box.write(join(box.home, "other.key"), await output("age-keygen", [], box.place()));
    const { stdout } = await shell("none", 'decrypt "$1" "$2"; echo $?; find . -type f', other);
    assert.equal(stdout, "1\n");
  });
  await t.test("the rest, if a file is damaged", async () => {
    const damaged = box.write(join(copy, "objects", `${"0".repeat(64)}.age`), "rubbish");
    const { status, stderr } = await shell("most", 'decrypt "$1" "$2"');
    assert.deepEqual([status, stderr.match(/^Skipped .*/gm)], [1, [`Skipped ${damaged}`]]);
    assert.equal(await recovered("session history/*/long.jsonl", "most"), revisions.at(-1));
  });
});
