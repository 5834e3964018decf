/** The events and commands for memory. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

import type { Link } from "../link.ts";

/** Learns after every compaction, whoever made it. One added as the agent settles has no event, so check then too. */
export function learnAfterCompaction(pi: ExtensionAPI, link: Link): void {
  let known: string | undefined;
  const note = (_event: unknown, ctx: ExtensionContext): void => {
    known = ctx.sessionManager.getBranch().findLast(({ type }): boolean => type === "compaction")?.id;
  };
  const learnIfNew = (event: unknown, ctx: ExtensionContext): void => {
    const before = known;
    note(event, ctx);
    if (known !== before) link.learn();
  };
  pi.on("session_start", note);
  pi.on("session_tree", note);
  pi.on("session_compact", learnIfNew);
  pi.on("agent_settled", learnIfNew);
}

export function addMemoryCommands(pi: ExtensionAPI, link: Link): void {
  pi.registerCommand("goose-forget", {
    description: "Forget one memory by its hash, or a session's memories by SOURCE:ID",
    handler: async (line, ctx): Promise<void> => (await import("./commands.ts")).run("forget", line, ctx, link),
  });
  pi.registerCommand("goose-memory-status", {
    description: "Count the memories, and show whether they are up to date",
    handler: async (line, ctx): Promise<void> => (await import("./commands.ts")).run("status", line, ctx, link),
  });
}
