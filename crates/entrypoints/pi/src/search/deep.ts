/** `/search --deep`: the user's own model picks from the top sessions. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";

import type { Hit, Ranked } from "../addon.ts";
import type { Call } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";
import { messageOf } from "../screen.ts";
import { lines } from "../tools.ts";
import { about, marked, title } from "./rows.ts";
import { open } from "./search.ts";

const LIMIT_MS = 180_000;
const SHOWN = 5;

export async function deep(call: Call, pi: ExtensionAPI): Promise<void> {
  const { ctx, hoarder, screen } = call;
  const topic = call.words.slice(1).join(" ");
  if (!topic) return screen.answer("error", ["Say what to look for: /search --deep <topic>"]);
  const { candidates, prompt } = await hoarder.reranking(topic);
  if (candidates.length === 0) return screen.answer("info", ["Nothing matches"], []);

  let heading = "Ranked by the model";
  let ranked: Ranked[];
  try {
    ranked = hoarder.readRanking(await cancellable(call, (signal) => ask(call, pi, prompt, signal)), candidates.length);
    if (ranked.length === 0) throw new Error("its answer listed no session");
  } catch (error) {
    heading = `In search order, because the model could not rank the results: ${messageOf(error)}`;
    ranked = candidates.slice(0, SHOWN).map((hit, place): Ranked => ({ place, reason: marked(hit) }));
  }
  const items = ranked.flatMap(({ place, reason }, index): { hit: Hit; label: string }[] => {
    const hit = candidates[place];
    return hit ? [{ hit, label: `${index + 1}. ${title(hit)} (${about(hit)}): ${reason}` }] : [];
  });
  if (!ctx.hasUI) return screen.answer("info", [heading, ...items.map(({ hit, label }): string => `${label}  ${hit.id}`)], items);
  const picked = await pick(call, heading, items);
  if (picked) await open(call, { hit: picked.hit, jump: false });
}

async function ask({ ctx }: Call, pi: ExtensionAPI, prompt: string, signal: AbortSignal): Promise<string> {
  const { model } = ctx;
  if (!model) throw new Error("no model is selected");
  const messages = [{ role: "user" as const, content: prompt, timestamp: Date.now() }];
  const reply = await ctx.modelRegistry.complete(model, { systemPrompt: "You rank search results.", messages }, { signal });
  if (reply.usage.totalTokens > 0) pi.appendUsage({ kind: "hoarder_rerank", provider: model.provider, model: model.id, usage: reply.usage });
  if (reply.stopReason === "error" || reply.stopReason === "aborted") throw new Error(reply.errorMessage ?? reply.stopReason);
  return reply.content.map((block): string => (block.type === "text" ? block.text : "")).join("\n");
}

/** Runs `work` until the time limit or until the user cancels, even if `work` ignores its signal. */
async function cancellable<T>({ ctx }: Call, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const [stop, over] = [new AbortController(), new AbortController()];
  const cancel = (): void => stop.abort(new Error("cancelled"));
  const handleInput = (data: string): void => (matchesKey(data, "escape") || matchesKey(data, "ctrl+c") ? cancel() : undefined);
  const timer = setTimeout((): void => stop.abort(new Error("it took over 3 minutes")), LIMIT_MS);
  const waiting = "The model is ranking the sessions…";
  let shown: Promise<unknown> | undefined;
  if (ctx.mode === "tui") {
    shown = ctx.ui.custom<void>((_tui, theme, _keys, done) => {
      if (over.signal.aborted) queueMicrotask(done);
      over.signal.addEventListener("abort", (): void => done());
      return { ...lines([`${waiting}  ${theme.fg("dim", "esc cancels")}`]), handleInput };
    });
  } else if (ctx.hasUI) {
    shown = ctx.ui.select(waiting, ["Cancel"], { signal: over.signal }).then(cancel);
  }
  const stopped = new Promise<never>((_, reject): void => stop.signal.addEventListener("abort", (): void => reject(stop.signal.reason)));
  try {
    return await Promise.race([stopped, work(stop.signal)]);
  } finally {
    clearTimeout(timer);
    over.abort();
    await shown;
  }
}
