/**
 * Session Hoarder in Pi. This side passes Pi's events to the Rust core and draws what comes back.
 *
 * Nothing here may throw while Pi loads it, or make Pi wait, except for the last checkpoint.
 */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

import { Link } from "./link.ts";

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

  // The commands load on first use, which keeps them out of Pi's start-up.
  pi.registerCommand("hoarder", {
    description: "Session archive: status, sync, verify, restore and settings",
    getArgumentCompletions: async (typed) => (await import("./commands/index.ts")).complete(typed, link),
    handler: async (line, ctx): Promise<void> => (await import("./commands/index.ts")).run(line, ctx, link),
  });
}
