// Made-up Pi sessions.

export type Entry = Record<string, unknown>;

/** Text that would be markup, script or a request if anything took it for more than text. */
export const HOSTILE =
  `"'></title></textarea><img data-evil src=x onerror=alert(1)><script data-evil>alert(2)</script>` +
  ` [link](javascript:alert(3)) ![pixel](http://127.0.0.1:1/pixel.png) &amp; ${"W".repeat(200)}`;

export function message(role: string, content: unknown, more: Entry = {}): Entry {
  return { type: "message", message: { role, content, ...more } };
}

export function user(text: string): Entry {
  return message("user", text);
}

export function reply(content: string | readonly Entry[], { model = "big", cost = 0.25 } = {}): Entry {
  const usage = { input: 1000, output: 200, cacheRead: 0, cacheWrite: 0, cost: { total: cost } };
  return message("assistant", typeof content === "string" ? [{ type: "text", text: content }] : content, { provider: "acme", model, usage });
}

/** Prompts and replies in turn, which say "Line 1." and so on. */
export function turns(count: number): Entry[] {
  return Array.from({ length: count }, (_, index) => (index % 2 ? reply : user)(`Line ${index + 1}.`));
}

export function daysAgo(days: number, entry: Entry): Entry {
  return { ...entry, timestamp: new Date(Date.now() - days * 86_400_000).toISOString() };
}

/** The entries are `e1`, `e2` and so on, each below the one before and a second later, unless they say otherwise. */
export function sessionText(id: string, cwd: string, entries: readonly Entry[]): string {
  const start = Date.now() - 1000 * entries.length;
  const header = { type: "session", version: 3, id, cwd, timestamp: entries[0]?.timestamp ?? new Date(start).toISOString() };
  const placed = entries.map((entry, index) => {
    const timestamp = new Date(start + 1000 * index).toISOString();
    return Object.assign({ type: "", id: `e${index + 1}`, parentId: index ? `e${index}` : null, timestamp }, entry);
  });
  return [header, ...placed].map((line) => `${JSON.stringify(line)}\n`).join("");
}

export function call(id: string, name: string, args: unknown): Entry {
  return { type: "toolCall", id, name, arguments: args };
}

export function result(id: string, content: string | readonly Entry[], more: Entry = {}): Entry {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return message("toolResult", blocks, { toolCallId: id, toolName: "tool", isError: false, ...more });
}
