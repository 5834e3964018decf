import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";

import { filesIn, machine, OpenCode } from "./harness/agents/index.ts";

/** No pattern of a secret matches it, so only leaving it unread keeps it out. */
const PLANTED = "plantedlogin";

/** Stores a login in each place where OpenCode keeps one. */
async function plantLogins(opencode: OpenCode, session: string): Promise<void> {
  const { box } = opencode;
  box.write(join(opencode.state, "auth.json"), { scripted: { type: "api", key: PLANTED } });
  await opencode.sql(`
    INSERT INTO account (id, email, url, access_token, refresh_token, time_created, time_updated)
      VALUES ('account', 'tester@example.com', '${box.model.origin}', '${PLANTED}', '${PLANTED}', 1, 1);
    INSERT INTO credential (id, label, value, time_created, time_updated) VALUES ('credential', 'Key', '{"key":"${PLANTED}"}', 1, 1);
    INSERT INTO session_share (session_id, id, secret, url, time_created, time_updated)
      VALUES ('${session}', 'share', '${PLANTED}', '${box.model.origin}', 1, 1);
  `);
}

/** The files below `folder` that have this word, packed or not. */
function filesWith(word: string, folder: string): string[] {
  return filesIn(folder).filter((file) => (file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file)).includes(word));
}

/** SQLite may leave an empty write-ahead log after a read. */
function databaseBytes(opencode: OpenCode): Buffer {
  return Buffer.concat(opencode.files().map((file) => readFileSync(file)));
}

test("an import of OpenCode's database", OpenCode.needed, async (t) => {
  const opencode = await machine(t, OpenCode);
  const { archive, model, agent: ours } = opencode.box;
  const parent = await opencode.start("apple");
  const fork = await opencode.fork(parent, "pear");
  await plantLogins(opencode, parent.id);
  const before = databaseBytes(opencode);
  await archive.json("import");

  await t.test("leaves its bytes as they were", () => {
    assert.ok(databaseBytes(opencode).equals(before));
  });

  await t.test("counts the tokens that a fork copied once", async () => {
    assert.deepEqual(await archive.ids(), [parent.id, fork.id].toSorted());
    assert.match(await archive.cat(fork.id), /Reply to apple/);
    assert.equal((await archive.json("stats")).totalTokens, 110 * (model.requests.length - model.summaries));
  });

  await t.test("takes no login into the objects, the index or a restored file", async () => {
    assert.deepEqual(filesWith(PLANTED, opencode.state), [join(opencode.state, "auth.json"), opencode.listed]);
    opencode.wipe();
    const { path } = await archive.json("restore", parent.id);
    assert.deepEqual(filesWith(PLANTED, ours), []);

    // The same search finds a word of the conversation in all three.
    const found = filesWith("apple", ours);
    for (const end of [".gz", "index.db", path]) assert.ok(found.some((file) => file.endsWith(end)), end);
  });
});
