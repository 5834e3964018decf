/**
 * Gets the core's summary into Pi, by one of its two routes.
 *
 * Pi's own compaction asks extensions for a summary, but it aborts a running agent and refuses a short
 * session. An entry added as the agent settles has neither fault, but needs a run to end.
 */

import {
  type AgentBeforeSettleEvent,
  type AgentBeforeSettleEventResult,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionBeforeCompactEvent,
  type SessionBeforeCompactResult,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";

import type { Compaction, Cut } from "../addon.ts";
import type { Link } from "../link.ts";
import { messageOf, Screen } from "../screen.ts";
import { isEmpty, wasCompacted, whyPiRefuses } from "./refusals.ts";

/** How a compaction that the user asked for ended. */
export interface Answer {
  readonly outcome: "done" | "nothing" | "queued" | "cancelled";
  /** What to tell the user, unless Pi has told them. */
  readonly text?: string;
}

/** Why Pi's own compaction does not start. */
const TOO_SHORT = /^(Nothing to compact|Already compacted)/;

export class Compactor {
  readonly #pi: ExtensionAPI;
  readonly #link: Link;
  /** While Pi compacts at our request: the ready summary, or who is to write it. */
  #running: Compaction | "ours" | "pi's" | undefined;
  /** What was asked for when the agent settles. */
  #queued: Cut | undefined;
  /** Our compaction failed as the agent settled, so Pi's own must run. */
  #owed = false;
  /** Pi is also not idle while it writes a summary, and no agent settles after that. */
  #agentRuns = false;

  constructor(pi: ExtensionAPI, link: Link) {
    this.#pi = pi;
    this.#link = link;
  }

  /** Without `keep`, Pi chooses the cut. */
  async compact(ctx: ExtensionContext, keep: number | undefined): Promise<Answer> {
    if (!ctx.isIdle()) {
      if (!this.#agentRuns) return { outcome: "cancelled", text: "Pi is already writing a summary. Try again when it has finished" };
      this.queue(ctx, keep);
      return { outcome: "queued", text: "The session will be compacted when the agent has finished" };
    }
    if (keep === undefined || isEmpty(ctx)) return this.#runPi(ctx, "ours");

    let made: Compaction | null;
    try {
      made = await this.#summarise(ctx, { keepTurns: keep });
    } catch (error) {
      if (this.#refusal(ctx)) throw notCompacted(error);
      report(ctx, error);
      return this.#runPi(ctx, "pi's");
    }
    if (!made) {
      const covered = wasCompacted(ctx) ? "all that was said since the last summary" : "the whole conversation";
      return { outcome: "nothing", text: `Compaction was cancelled: keep:N covers ${covered}` };
    }
    const answer = ctx.isIdle() ? await this.#runPi(ctx, made) : undefined;
    if (answer && answer.outcome !== "nothing") return answer;
    // The cut stays where it is, so that the turn to come is kept too.
    this.#queued = made.firstKept ? { before: made.firstKept } : { keepTurns: 1 };
    return { outcome: "queued", text: "Pi cannot compact this session now. It will be compacted after the next reply" };
  }

  queue(ctx: ExtensionContext, keep: number | undefined): void {
    this.#queued = keep === undefined ? { keepTokens: this.#keptByPi(ctx) } : { keepTurns: keep };
  }

  agentStarted(): void {
    this.#agentRuns = true;
  }

  /** A request ends with any compaction, and with a move to another branch. */
  dropRequest(): void {
    this.#queued = undefined;
  }

  /** Gives Pi our summary, if this compaction is ours to serve. Giving none leaves it to Pi's model. */
  async serve(event: SessionBeforeCompactEvent, ctx: ExtensionContext, replacing: boolean): Promise<SessionBeforeCompactResult | undefined> {
    const wanted = this.#running ?? (replacing ? "ours" : "pi's");
    if (wanted === "pi's" || event.customInstructions?.trim()) return undefined;
    const { firstKeptEntryId, tokensBefore } = event.preparation;
    try {
      const made = wanted === "ours" ? await this.#summarise(ctx, { before: firstKeptEntryId }) : wanted;
      if (!made) throw new Error("there is nothing to summarise before the messages that Pi keeps");
      // Pi's type requires an id, but a missing one means that nothing is kept, as on the other route.
      return { compaction: { summary: made.summary, firstKeptEntryId: made.firstKept as string, tokensBefore } };
    } catch (error) {
      return report(ctx, error);
    }
  }

  /** Adds the compaction that was asked for or is `due`, unless the agent is about to go on. */
  async beforeSettle(event: AgentBeforeSettleEvent, ctx: ExtensionContext, due: boolean): Promise<AgentBeforeSettleEventResult | undefined> {
    const asked = this.#queued;
    if ((!asked && !due) || event.continue || ctx.hasPendingMessages()) return undefined;
    this.#queued = undefined;
    if (event.entries.some(({ type }): boolean => type === "compaction")) return undefined;
    // The schedule waits, at 00, until there is something to drop.
    if (!asked && this.#refusal(ctx)) return undefined;
    try {
      const made = await this.#summarise(ctx, asked ?? { keepTokens: this.#keptByPi(ctx) });
      if (!made && asked) new Screen(ctx).alert("info", "nothing was compacted: the turns to keep cover the whole conversation");
      if (!made) return undefined;
      return { entries: [...event.entries, { type: "compaction", summary: made.summary, firstKeptEntryId: made.firstKept ?? null }] };
    } catch (error) {
      this.#owed = !this.#refusal(ctx);
      return this.#owed ? report(ctx, error) : void new Screen(ctx).alert("error", notCompacted(error).message);
    }
  }

  /** Pi holds back the next prompt until this ends. A run that the user stopped is not compacted. */
  async settled(ctx: ExtensionContext, aborted: boolean): Promise<void> {
    const owed = this.#owed;
    this.#owed = false;
    this.#agentRuns = false;
    if (aborted) return this.dropRequest();
    if (!owed) return;
    await this.#runPi(ctx, "pi's").catch((error: unknown): void => new Screen(ctx).alert("error", messageOf(error)));
  }

  async #summarise({ sessionManager }: ExtensionContext, cut: Cut): Promise<Compaction | null> {
    const [file, leaf] = [sessionManager.getSessionFile(), sessionManager.getLeafId()];
    if (!sessionManager.getBranch().some((entry): boolean => entry.type === "message" && entry.message.role === "user") || !leaf) return null;
    if (!file) throw new Error("this session is not saved to a file, so the compacted turns would be lost");
    return (await this.#link.core()).hoarder.compact(file, cut, leaf);
  }

  async #runPi(ctx: ExtensionContext, wanted: Compaction | "ours" | "pi's"): Promise<Answer> {
    const refusal = this.#refusal(ctx);
    if (refusal) return { outcome: "nothing", text: `Nothing to compact: ${refusal}` };
    // Once Pi has been asked, its terminal shows how that ended, whatever the reason.
    const isShown = ctx.mode === "tui";
    const answer = (outcome: Answer["outcome"], text: string): Answer => (isShown ? { outcome } : { outcome, text });
    this.#running = wanted;
    try {
      await new Promise((onComplete, onError): void => ctx.compact({ onComplete, onError }));
      return answer("done", "Compacted");
    } catch (cause) {
      if (TOO_SHORT.test(messageOf(cause))) return answer("nothing", messageOf(cause));
      if (isShown || messageOf(cause) === "Compaction cancelled") return answer("cancelled", "Compaction was cancelled");
      throw notCompacted(cause);
    } finally {
      this.#running = undefined;
    }
  }

  #refusal(ctx: ExtensionContext): string | undefined {
    return whyPiRefuses(ctx, this.#keptByPi(ctx));
  }

  #keptByPi({ model }: ExtensionContext): number {
    return SettingsManager.inMemory(this.#pi.getSettings()).getCompactionSettings(model).keepRecentTokens;
  }
}

function notCompacted(cause: unknown): Error {
  return new Error(`the session was not compacted: ${messageOf(cause)}`, { cause });
}

function report(ctx: ExtensionContext, error: unknown): undefined {
  new Screen(ctx).alert("error", `compaction failed, so Pi's own compaction is used: ${messageOf(error)}`);
  return undefined;
}
