/** `/search`: finds a session, and resumes it or jumps to the matched round. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import type { Round } from "../addon.ts";
import { asker } from "../commands/ask.ts";
import type { Call } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";
import { messageOf, Screen } from "../screen.ts";
import { offerToContinue } from "./handoff.ts";
import { type Choice, Picker } from "./picker.ts";
import { about, caveats, gaps, listing, marked, title } from "./rows.ts";

const LISTED = 10;

export async function search(call: Call): Promise<void> {
  const { ctx, hoarder } = call;
  const query = call.words.join(" ");
  const choice =
    ctx.mode === "tui"
      ? await ctx.ui.custom<Choice | undefined>((tui, theme, _keys, done) => new Picker({ tui, theme, hoarder, cwd: ctx.cwd, query, done }))
      : await chooseFromList(call, query);
  if (choice) await open(call, choice);
}

async function chooseFromList(call: Call, query: string): Promise<Choice | undefined> {
  const found = await call.hoarder.search({ query, sessions: true, limit: LISTED });
  if (!call.ctx.hasUI || found.hits.length === 0) return void call.screen.answer("info", listing(found), found);
  const items = found.hits.map((hit, index) => ({ hit, label: `${index + 1}. ${title(hit)}  ${about(hit)}${caveats(hit)}  ${marked(hit)}` }));
  const picked = await pick(call, ["Resume a session", ...gaps(found)].join(". "), items);
  return picked && { hit: picked.hit, jump: false };
}

/** A session whose file is gone is restored first. A match in a subagent opens its parent, unless the user jumps to it. */
export async function open(call: Call, { hit, jump }: Choice): Promise<void> {
  const { ctx, hoarder } = call;
  const top = hit.under ?? hit;
  if (hit.provider !== "pi") return offerToContinue(call, top.handle, hit.provider);
  const path = await hoarder.fileToResume((jump ? hit : top).handle, asker(call));
  // Both this context and its core end with the switch, so the round is looked up before.
  const round = jump && hit.entryId ? await hoarder.round(hit.handle, hit.entryId) : undefined;
  const arrive = async (there: ExtensionCommandContext): Promise<void> => round && jumpTo(there, round);
  if (path === ctx.sessionManager.getSessionFile()) await arrive(ctx);
  else await ctx.switchSession(path, { withSession: arrive });
}

async function jumpTo(ctx: ExtensionCommandContext, { lastId, lastAt, lastRole }: Round): Promise<void> {
  try {
    // Opening an old linear file gives its entries new ids, and leaves their times.
    const sameMoment = ctx.sessionManager
      .getEntries()
      .findLast((entry): boolean => entry.timestamp === lastAt && (entry.type !== "message" || entry.message.role === lastRole));
    const target = ctx.sessionManager.getEntry(lastId) ?? sameMoment;
    if (!target) throw new Error("that turn is not in the session's file; `hoarder show --all` has it");
    await ctx.navigateTree(target.id);
  } catch (error) {
    new Screen(ctx).answer("warning", [`hoarder: ${messageOf(error)}`]);
  }
}
