/** The agent's tools. Every word here is sent with every request, so there are few. */

import type { AgentToolResult, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth } from "@earendil-works/pi-tui";

import type { ToolCall } from "./addon.ts";
import type { Compactor } from "./compaction/compactor.ts";
import { deleteSession } from "./delete.ts";
import type { Link } from "./link.ts";
import { plain } from "./screen.ts";

type Arguments = Omit<ToolCall, "tool" | "cwd" | "file" | "leaf"> & { action?: "list" | "delete"; keep?: number };
type Name = ToolCall["tool"] | "goose_compact";

/** What the model reads, and a few words for the person who watches. */
interface Result {
  readonly text: string;
  readonly summary: string;
}

type Run = (name: Name, given: Arguments, ctx: ExtensionContext) => Promise<Result>;

interface Tool {
  readonly name: Name;
  readonly description: string;
  readonly properties: Readonly<Record<string, object>>;
  readonly required?: string;
  readonly snippet?: string;
  readonly guideline?: string;
}

const TEXT = { type: "string" };
const PAGE = { page: { type: "integer", minimum: 1 } };
const KIND = { type: { type: "string", enum: ["decision", "preference", "fact", "procedure", "episode"] } };
const IN_SESSION = {
  session: { type: "string", description: "Default: this one" },
  provider: { type: "string", description: "Default: pi" },
  scope: { type: "string", enum: ["lineage", "all"], description: "Default: lineage, this branch" },
  ...PAGE,
};

const TOOLS: readonly Tool[] = [
  {
    name: "search_archive",
    description: 'Search messages of past and current sessions in this project, newest first. FTS5 syntax: "a phrase", AND, OR, NOT, prefix*.',
    properties: { query: TEXT, allProjects: { type: "boolean" }, ...PAGE },
    required: "query",
    snippet: "Search past conversations",
    guideline: "When the user refers to past work or an earlier conversation, use search_archive before asking them.",
  },
  {
    name: "search_sessions",
    description: "Find the sessions, in any project, that best match some words. Gives snippets and file paths, and never switches session.",
    properties: { query: TEXT, ...PAGE },
    required: "query",
  },
  {
    name: "goose_search",
    description: "Rank one session's entries, compacted ones too. Gives overviews with entry ids.",
    properties: { query: TEXT, ...IN_SESSION },
    required: "query",
  },
  {
    name: "goose_grep",
    description: "List one session's entries that have a line matching a glob, such as *timeout*.",
    properties: { pattern: TEXT, ...IN_SESSION },
    required: "pattern",
  },
  {
    name: "goose_get",
    description: "Expand entry ids to their whole text, with full Bash output.",
    properties: { ids: { type: "array", items: TEXT }, ...IN_SESSION },
    required: "ids",
    snippet: "Read whole entries of a session's history",
  },
  {
    name: "goose_sessions",
    description: "List this directory's sessions, or delete one if the user confirms.",
    properties: { action: { type: "string", enum: ["list", "delete"] }, session: TEXT, ...PAGE },
  },
  {
    name: "goose_compact",
    description: "Compact this session after your final reply. goose_get still reads what is dropped.",
    properties: { keep: { type: "integer", minimum: 1, description: "Last user turns to keep verbatim" } },
  },
  {
    name: "goose_recall",
    description: "Search this project's durable memory of earlier sessions. Gives quotes with hashes and sources.",
    properties: { query: TEXT, ...KIND, allProjects: { type: "boolean" }, ...PAGE },
    required: "query",
    snippet: "Recall earlier decisions, preferences and fixes",
  },
  {
    name: "goose_remember",
    description: "Store a short note that makes sense alone, for later sessions of this project.",
    properties: { text: TEXT, ...KIND },
    required: "text",
  },
  {
    name: "goose_forget",
    description: "If the user asks, forget for good one memory by its hash, or all of a session (provider:id).",
    properties: { hash: TEXT, session: TEXT },
  },
  { name: "goose_memory_status", description: "Count memories and check their index.", properties: {} },
];

export function tools(link: Link, compactor: Compactor): ToolDefinition[] {
  const names = link.toolNames();
  const run: Run = async (name, given, ctx) => {
    if (name !== "goose_compact") return call(name, given, ctx, link);
    compactor.queue(ctx, given.keep);
    return { text: "The session will be compacted after your final reply. Carry on.", summary: "Compacts when the agent has finished" };
  };
  return TOOLS.filter(({ name }): boolean => names.includes(name)).map((tool): ToolDefinition => define(tool, run));
}

function define(tool: Tool, run: Run): ToolDefinition {
  const { name, description, properties, required, snippet, guideline } = tool;
  return {
    name,
    label: name,
    description,
    promptSnippet: snippet,
    promptGuidelines: guideline ? [guideline] : undefined,
    parameters: { type: "object", properties, required: required ? [required] : [] },

    async execute(_id, parameters, signal, _onUpdate, ctx): Promise<AgentToolResult<unknown>> {
      const { text, summary } = await unlessAborted(run(name, parameters as Arguments, ctx), signal);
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

async function call(tool: ToolCall["tool"], given: Arguments, ctx: ExtensionContext, link: Link): Promise<Result> {
  const core = await link.fresh();
  if (tool === "goose_sessions" && given.action === "delete") {
    const text = await deleteSession(core, ctx, given.session ?? "");
    ctx.ui.notify(plain(text), "info");
    return { text, summary: text };
  }
  return core.hoarder.answer({ ...given, tool, ...position(ctx) });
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
