import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";

import { SessionManager } from "@earendil-works/pi-coding-agent";

import { SAMPLES, Sandbox } from "./harness/index.ts";

const COUNTS = { input: "input_tokens", output: "output_tokens", cacheRead: "cache_read_tokens", cacheWrite: "cache_write_tokens" };

function sum(items: any[], value: (item: any) => number | null | undefined): number {
  return items.reduce((total, item) => total + (value(item) ?? 0), 0);
}

/** Pi drops a line on which it has glued two entries, and Hoarder reads both. */
function unglued(line: string): string {
  try {
    JSON.parse(line);
    return line;
  } catch {
    return line.replaceAll('}{"type":"', '}\n{"type":"');
  }
}

for (const folder of ["data/real/pi", "data/pi-written"].map((name) => join(SAMPLES, name))) {
  const skip = !existsSync(folder) && `not run: there is no ${folder}`;

  test(`the resumed branch and the usage are Pi's own for ${relative(SAMPLES, folder)}`, { skip }, async (t) => {
    const box = await Sandbox.open(t);
    for (const [number, sample] of box.sessionFiles(folder).entries()) {
      await t.test(relative(folder, sample), async () => {
        // Some samples share an id, so each gets an archive of its own.
        const agent = box.folder(`agent-${number}`);
        const text = readFileSync(sample, "utf8");
        box.write(join(agent, "sessions/sample/session.jsonl"), text);
        const imported = await box.hoarder(["import"], { PI_CODING_AGENT_DIR: agent });
        assert.equal(imported.status, 0, imported.stderr);
        const index = new DatabaseSync(join(agent, "session-hoarder/index.db"));
        const rows: any[] = index.prepare("SELECT * FROM entries ORDER BY rowid").all();
        const mixed = index.prepare("SELECT 1 FROM problems WHERE problem LIKE '%mixes%'").get() !== undefined;
        index.close();

        // Pi migrates an old file as it opens it, with random ids, so entries are compared by place.
        const pi = SessionManager.open(box.write(join(agent, "for-pi.jsonl"), text.split("\n").map(unglued).join("\n")));
        const entries: any[] = pi.getEntries();
        assert.deepEqual(
          rows.map((row) => [row.entry_type, row.timestamp]),
          entries.map((entry) => [entry.type, entry.timestamp]),
        );
        const ours = rows.flatMap((row, place) => (row.standing === "active" ? [place] : []));
        const branch = pi.getBranch().map((entry) => entries.indexOf(entry));
        // In a mixed file Pi loses the linear entries, which Hoarder keeps before the others.
        assert.deepEqual(mixed ? ours.slice(-branch.length) : ours, branch);

        const usages = entries.map((entry) => entry.message?.usage ?? entry.usage);
        for (const [field, column] of Object.entries(COUNTS)) {
          assert.equal(sum(rows, (row) => row[column]), sum(usages, (usage) => usage?.[field]), field);
        }
        const difference = sum(rows, (row) => row.estimated_cost) - sum(usages, (usage) => usage?.cost?.total);
        assert.ok(Math.abs(difference) < 1e-9, `the cost differs by ${difference}`);
      });
    }
  });
}
