/** `/archive <query>` and `/archive stats`, for this project. */

import type { Stats } from "../addon.ts";
import type { Call } from "../commands/command.ts";
import { count, size } from "../words.ts";
import { INCOMPLETE, listing } from "./rows.ts";

const LISTED = 20;

export async function archive({ ctx, hoarder, screen, words }: Call): Promise<void> {
  const query = words.join(" ");
  if (!query) return screen.answer("info", ["/archive <query>  searches this project's messages, newest first", "/archive stats    counts sessions, messages, tokens and cost"]);
  if (query !== "stats") {
    const found = await hoarder.search({ query, syntax: true, byDate: true, project: ctx.cwd, limit: LISTED });
    return screen.answer("info", [...listing(found), ...(found.more ? ["There are more; `hoarder search` pages through them"] : [])], found);
  }
  const project = await hoarder.stats(ctx.cwd);
  const all = await hoarder.stats();
  const space = `${size(all.sessionBytes)} of sessions; the archive takes ${size(all.archiveBytes)}, and the index ${size(all.indexBytes)}`;
  screen.answer("info", [`This project  ${totals(project)}`, `All projects  ${totals(all)}`, space, ...(all.incomplete ? [INCOMPLETE] : [])], { project, all });
}

function totals({ sessions, messages, tokens, cost, unpricedTokens }: Stats): string {
  const spent = [...(tokens === undefined ? [] : [count(tokens, "token")]), ...(cost === undefined ? [] : [`an estimated $${cost.toFixed(2)}`])];
  const unpriced = unpricedTokens > 0 ? [`no price for ${count(unpricedTokens, "token")}`] : [];
  return [count(sessions, "session"), count(messages, "message"), ...spent, ...unpriced].join(", ");
}
