/**
 * Session Hoarder in Pi. This side passes Pi's events to the Rust core and draws what comes back.
 *
 * Nothing here may throw while Pi loads it, or make Pi wait, except for a compaction and the last checkpoint.
 */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

import { Compactor } from "./compaction/compactor.ts";
import { addCompaction } from "./compaction/index.ts";
import { Link } from "./link.ts";
import { addMemoryCommands, learnAfterCompaction } from "./memory/index.ts";
import { tools } from "./tools.ts";

export default function sessionHoarder(pi: ExtensionAPI): void {
  // Pi runs this function again for each session, so nothing is kept at the module's level.
  const link = new Link();

  pi.on("session_start", (_event, ctx): void => link.start(ctx));
  pi.on("session_shutdown", (): Promise<void> => link.close());

  const save = (): void => link.tell("save");
  pi.on("agent_settled", save);
  pi.on("session_compact", save);
  pi.on("session_tree", save);

  const touch = (): void => link.tell("touch");
  pi.on("turn_end", touch);
  pi.on("session_info_changed", touch);

  const compactor = new Compactor(pi, link);
  for (const tool of tools(link, compactor)) pi.registerTool(tool);

  // Two extensions would both count down and compact, and Pi would number the commands of both.
  const installed = link.replacedTools();
  if (!installed.includes("pi-goosedump")) {
    addCompaction(pi, compactor);
    addMemoryCommands(pi, link);
  }
  learnAfterCompaction(pi, link);

  // The commands load on first use, which keeps them out of Pi's start-up.
  pi.registerCommand("hoarder", {
    description: "Session archive: status, sync, verify, restore and settings",
    getArgumentCompletions: async (typed) => (await import("./commands/index.ts")).complete(typed, link),
    handler: async (line, ctx): Promise<void> => (await import("./commands/index.ts")).run(line, ctx, link),
  });
  const searches = {
    search: ["pi-session-search", "Find a past session and resume it; --deep has the model rank them"],
    archive: ["pi-archive", "Search this project's messages, or show its stats"],
    "goose-search": ["pi-goosedump", "Search this session, and expand a result"],
    "goose-sessions": ["pi-goosedump", "List or delete this directory's sessions"],
  } as const;
  for (const name of Object.keys(searches) as (keyof typeof searches)[]) {
    const [namesake, description] = searches[name];
    if (installed.includes(namesake)) continue;
    pi.registerCommand(name, {
      description,
      handler: async (line, ctx): Promise<void> => (await import("./search/index.ts")).run(name, line, { pi, ctx, link }),
    });
  }
}
