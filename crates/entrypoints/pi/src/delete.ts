/** Deletes a session once the user confirms. The agent's tool and `/goose-sessions` both use this. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

import type { Core } from "./link.ts";
import { plain } from "./screen.ts";
import { nameOf } from "./search/rows.ts";

/** Returns what happened. The model reads that too, so it quotes nothing from the session. */
export async function deleteSession(core: Core, ctx: ExtensionContext, name: string): Promise<string> {
  const session = await core.hoarder.sessionInFolder(name, ctx.cwd);
  if (session.id === ctx.sessionManager.getSessionId()) throw new Error("the active session cannot be deleted");
  if (!ctx.hasUI) throw new Error("deleting needs the user's confirmation, and there is no interface to ask in");

  const question = `${plain(session.title ?? "(no title)")}\n${plain(nameOf(session))}\nThe archive keeps a copy.`;
  if (!(await ctx.ui.confirm("Delete this session's file?", question))) return "The user did not agree, so nothing was deleted";
  await core.hoarder.delete(session.handle, ctx.sessionManager.getSessionFile());
  return `Deleted session ${session.id}. The archive keeps it: \`/hoarder restore ${session.id}\` brings it back`;
}
