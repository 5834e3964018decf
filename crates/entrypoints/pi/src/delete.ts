/** Deleting a session, which the agent's tool and the user's command both ask the user about. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

import type { Hit } from "./addon.ts";
import type { Core } from "./link.ts";
import { plain } from "./screen.ts";
import { nameOf } from "./search/rows.ts";

export async function sessionsHere({ hoarder }: Core, cwd: string): Promise<Hit[]> {
  return (await hoarder.search({ query: "", cwd, ownOnly: true, limit: 100_000 })).hits;
}

/** Says what happened. It goes to the model too, so it holds no text of the session. */
export async function deleteSession(core: Core, ctx: ExtensionContext, name: string): Promise<string> {
  const here = await sessionsHere(core, ctx.cwd);
  const bare = ({ provider }: Hit): string => (name.startsWith(`${provider}:`) ? name.slice(provider.length + 1) : name);
  const exact = here.filter((it): boolean => it.id === bare(it) || it.handle === `${it.provider}:${bare(it)}`);
  const near = here.filter((it): boolean => bare(it) !== "" && (it.id.startsWith(bare(it)) || it.id.endsWith(bare(it))));
  const [session, ...others] = exact.length > 0 ? exact : near;
  if (!session || others.length > 0) throw new Error("name exactly one of this directory's sessions by its id");
  if (session.id === ctx.sessionManager.getSessionId()) throw new Error("the active session cannot be deleted");
  if (!ctx.hasUI) throw new Error("deleting needs the user's confirmation, and there is no interface to ask in");

  const question = `${plain(session.title ?? "(no title)")}\n${plain(nameOf(session))}\nThe archive keeps a copy.`;
  if (!(await ctx.ui.confirm("Delete this session's file?", question))) return "The user did not agree, so nothing was deleted";
  await core.hoarder.delete(session.handle, ctx.sessionManager.getSessionFile());
  return `Deleted session ${session.id}. The archive keeps it: \`/hoarder restore ${session.id}\` brings it back`;
}
