/** `/goose-search` and `/goose-sessions`. */

import { type Hit, loadAddon } from "../addon.ts";
import type { Call } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";
import { deleteSession } from "../delete.ts";
import { when } from "../words.ts";
import { caveats, gaps, marked, nameOf, title } from "./rows.ts";

const LISTED = 50;
/** How much of an entry is shown. */
const MOST_LINES = 200;

export async function gooseSearch(call: Call): Promise<void> {
  const { ctx, hoarder, live, screen } = call;
  const query = call.words.join(" ") || (ctx.hasUI ? await ctx.ui.input("Search this session") : "");
  if (query === undefined) return;
  if (!query.trim()) return screen.answer("info", ["Say what to look for: /goose-search <query>"]);
  const { session } = await live.status();
  if (!session) return screen.answer("info", ["This session is not archived, so there is nothing to search"]);

  const found = await hoarder.search({ query, session: session.handle, limit: LISTED });
  if (found.hits.length === 0) return screen.answer("info", [...(found.incomplete ? [] : ["Nothing matches in this session"]), ...gaps(found)], found);
  const items = found.hits.map((hit) => ({ hit, label: `${hit.entryId} ${hit.role}${caveats(hit)}: ${marked(hit)}` }));
  if (!ctx.hasUI) return screen.answer("info", items.map(({ label }): string => label), found);
  const id = (await pick(call, "Expand an entry", items))?.hit.entryId;
  if (!id) return;
  const text = (await hoarder.round(session.handle, id)).text.trim().replaceAll("\t", "  ").split(/\r?\n/);
  const rest = text.length > MOST_LINES ? [`… \`${loadAddon().entryCommand(session.id, id)}\` shows the full text`] : [];
  screen.answer("info", [`Entry ${id}`, ...text.slice(0, MOST_LINES), ...rest]);
}

export async function gooseSessions(call: Call): Promise<void> {
  const { ctx, screen, words } = call;
  const remove = async (name: string): Promise<void> => screen.answer("info", [await deleteSession(call, ctx, name)]);
  if (words[0] === "delete" && words.length > 1) return remove(words.slice(1).join(" "));

  const { hits: sessions } = await call.hoarder.search({ query: "", cwd: ctx.cwd, ownOnly: true, limit: 100_000 });
  const active = ({ id }: Hit): string => (id === ctx.sessionManager.getSessionId() ? " (active)" : "");
  const items = sessions.map((hit) => ({ hit, label: `${hit.at ? when(hit.at) : ""}  ${nameOf(hit)}${active(hit)}  ${title(hit)}` }));
  if (items.length === 0) return screen.answer("info", ["This directory has no sessions"], []);
  if (!ctx.hasUI || words[0] === "list") return screen.answer("info", items.map(({ label }): string => label), sessions);
  const picked = await pick(call, "This directory's sessions; choose one to delete it", items);
  if (picked) await remove(picked.hit.handle);
}
