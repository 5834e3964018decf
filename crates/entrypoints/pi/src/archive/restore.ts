import type { Restored, Revision, Session } from "../addon.ts";
import { asker } from "../commands/ask.ts";
import type { Call, Command, Completion } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";
import type { Core } from "../link.ts";
import { clipped, count, firstFaults, size, when } from "../words.ts";

const TITLE_LENGTH = 40;

/** Something that can be restored. */
interface Choice {
  readonly label: string;
  readonly session: string;
  readonly revision?: number;
}

export const restore: Command = {
  name: "restore",
  takes: "[session] [revision]",
  description: "Restore a session or a revision",

  async run(call): Promise<void> {
    const choice = call.words.length > 0 ? named(call.words) : await choose(call);
    if (!choice) return;
    const restored = await call.hoarder.restore(choice.session, { revision: choice.revision }, asker(call));
    call.screen.answer(restored.gaps.length > 0 ? "warning" : "info", describe(restored), restored);
    await offerToResume(call, restored);
  },

  async complete({ hoarder }): Promise<Completion[]> {
    return (await hoarder.lostSessions()).map((lost): Completion => ({ value: lost.id, description: about(lost) }));
  },
};

export const restoreAll: Command = {
  name: "restore --all",
  description: "Restore every session",

  async run(call): Promise<void> {
    call.screen.busy("Restoring");
    const all = await call.hoarder.restoreAll(asker(call));
    const present = all.restored.filter(({ placement }): boolean => placement === "present").length;
    const beside = all.restored.filter(({ placement }): boolean => placement === "beside").length;
    const advised = all.restored.filter(({ provider, placement, advice }): boolean => provider !== "pi" && placement !== "present" && advice.length > 0).length;
    const faults = [...all.failures, ...all.restored.flatMap(({ id, gaps }): string[] => gaps.map((gap): string => `${id}: ${gap}`))];
    const lines = [
      `Restored ${count(all.restored.length - present, "session")}${present > 0 ? `; ${present} already there` : ""}`,
      ...(beside > 0 ? [`${beside} of them under a new name, because a different file already has the original name`] : []),
      ...(advised > 0 ? [`Start ${advised} of them with \`hoarder resume SESSION\` in a terminal, or their agents may not list them or keep them`] : []),
      ...firstFaults(faults, "hoarder restore --all"),
    ];
    call.screen.answer(faults.length > 0 ? "warning" : "info", lines, all);
  },
};

/** A path may have spaces in it, so only a last word that is a number is a revision. */
function named(words: readonly string[]): Omit<Choice, "label"> {
  const last = words.at(-1) ?? "";
  if (words.length < 2 || !/^\d{1,9}$/.test(last)) return { session: words.join(" ") };
  const session = words.slice(0, -1).filter((word): boolean => word !== "--revision");
  return { session: session.join(" "), revision: Number(last) };
}

async function choose(call: Call): Promise<Choice | undefined> {
  const { ctx, screen } = call;
  const [lost, earlier] = await Promise.all([lostSessions(call), earlierRevisions(call)]);
  if (lost.length + earlier.length === 0) {
    screen.answer("info", ["Nothing to restore: no archived session is lost, and this one has no earlier revision"], []);
    return undefined;
  }
  if (!ctx.hasUI) {
    const all = [...lost, ...earlier];
    const lines = all.map((item): string => `/hoarder restore ${item.session}${item.revision ? ` ${item.revision}` : ""}  ${item.label}`);
    screen.answer("info", lines, all);
    return undefined;
  }
  const kinds = [
    { label: `A lost session (${lost.length})`, choices: lost },
    { label: `An earlier revision of this session (${earlier.length})`, choices: earlier },
  ].filter(({ choices }): boolean => choices.length > 0);
  const kind = kinds.length > 1 ? await pick(call, "Restore", kinds) : kinds[0];
  return kind && pick(call, `Restore: ${kind.label.toLowerCase()}`, kind.choices);
}

async function lostSessions({ hoarder }: Core): Promise<Choice[]> {
  const sessions = await hoarder.lostSessions();
  return sessions.map((lost): Choice => ({ session: lost.handle, label: `${about(lost)}  ${lost.id}` }));
}

async function earlierRevisions({ hoarder, live }: Core): Promise<Choice[]> {
  const { session } = await live.status();
  if (!session) return [];
  const revisions = await hoarder.revisions(session.handle);
  const choice = ({ revision, capturedAt, bytes }: Revision): Choice => ({
    session: session.handle,
    revision,
    label: `revision ${revision}  ${when(capturedAt)}  ${size(bytes)}`,
  });
  return revisions.filter((other): boolean => other.revision !== session.revision && !other.headerless).toReversed().map(choice);
}

function about(session: Session): string {
  const place = `${session.provider === "pi" ? "" : `${session.provider} · `}${session.project ?? "no project"}${session.machine ? ` on ${session.machine}` : ""}`;
  return [when(session.modifiedAt), place, ...(session.title ? [clipped(session.title, TITLE_LENGTH)] : []), size(session.bytes)].join("  ");
}

function describe({ summary, placement, sidecars, gaps, notices, advice }: Restored): string[] {
  return [
    summary,
    ...(placement === "beside" && advice.length === 0 ? ["It got a new name, because a different file already has the original name"] : []),
    ...(sidecars.length > 0 ? [`${count(sidecars.length, "sidecar")} in a folder beside it`] : []),
    ...gaps,
    ...notices,
    ...advice,
  ];
}

/** Offers to open the restored session. Only an openable file is offered, as Pi exits on one that it cannot read. */
async function offerToResume({ ctx }: Call, { path, openable, provider, placement }: Restored): Promise<void> {
  if (!ctx.hasUI || !openable || provider !== "pi") return;
  // If the restored session is the open one, Pi must reopen it to see what was appended.
  const isOpen = path === ctx.sessionManager.getSessionFile();
  if (isOpen ? placement === "appended" : await ctx.ui.confirm("Resume it now?", "This session stays as it is.")) await ctx.switchSession(path);
}
