/** Registers the tools that the Rust core defines, and draws their calls and results. */

import type { AgentToolResult, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth } from "@earendil-works/pi-tui";

import type { Tool, ToolAnswer, ToolCall } from "./addon.ts";
import type { Compactor } from "./compaction/compactor.ts";
import { deleteSession } from "./delete.ts";
import type { Link } from "./link.ts";
import { plain } from "./screen.ts";

/** What the model reads, and a few words for the person who watches. */
type Result = Pick<ToolAnswer, "text" | "summary">;

export function tools(link: Link, compactor: Compactor): ToolDefinition[] {
  return link.tools().map((tool): ToolDefinition => define(tool, (call, ctx) => run(call, ctx, link, compactor)));
}

function define(tool: Tool, answer: (call: ToolCall, ctx: ExtensionContext) => Promise<Result>): ToolDefinition {
  const { name, description, snippet, guideline } = tool;
  return {
    name,
    label: name,
    description,
    promptSnippet: snippet,
    promptGuidelines: guideline ? [guideline] : undefined,
    parameters: tool.parameters,

    async execute(_id, parameters, signal, _onUpdate, ctx): Promise<AgentToolResult<unknown>> {
      const call = { ...(parameters as object), tool: name as ToolCall["tool"], ...position(ctx) };
      const { text, summary } = await unlessAborted(answer(call, ctx), signal);
      return { content: [{ type: "text", text }], details: { summary } };
    },

    renderCall(parameters, theme): Component {
      const given = Object.values(parameters ?? {}).map((value): string => plain(String(value)));
      return lines([`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", given.join(" "))}`]);
    },

    renderResult({ content, details }, { expanded }, theme): Component {
      const text = content.map((block): string => (block.type === "text" ? block.text : "")).join("\n");
      const summary = (details as { summary?: string } | undefined)?.summary;
      const shown = expanded || !summary ? text : summary;
      return lines(shown.split("\n").map((line): string => theme.fg("muted", plain(line.replaceAll("\t", "  ")))));
    },
  };
}

/** Compacting needs Pi's open session, and deleting needs its dialogs. The core answers the rest. */
async function run(call: ToolCall, ctx: ExtensionContext, link: Link, compactor: Compactor): Promise<Result> {
  if (call.tool === "goose_compact") {
    compactor.queue(ctx, call.keep);
    return { text: "The session will be compacted after your final reply. Carry on.", summary: "Compacts when the agent has finished" };
  }
  const core = await link.fresh();
  if (call.tool === "goose_sessions" && call.action === "delete") {
    const text = await deleteSession(core, ctx, call.session ?? "");
    ctx.ui.notify(plain(text), "info");
    return { text, summary: text };
  }
  return core.hoarder.answer(call);
}

/** Where Pi stands now, which after a move in the tree is not where its file ends. */
function position({ cwd, sessionManager }: ExtensionContext): Pick<ToolCall, "cwd" | "file" | "leaf"> {
  return { cwd, file: sessionManager.getSessionFile(), leaf: sessionManager.getLeafId() ?? undefined };
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject): void => {
    const abort = (): void => reject(new Error("cancelled"));
    signal?.addEventListener("abort", abort, { once: true });
    void work.then(resolve, reject).finally((): void => signal?.removeEventListener("abort", abort));
  });
}

/** A line that is wider than the terminal would end Pi. */
export function lines(texts: readonly string[]): Component {
  return {
    render: (width): string[] => texts.map((text): string => truncateToWidth(text, width, "…")),
    invalidate: (): void => undefined,
  };
}
