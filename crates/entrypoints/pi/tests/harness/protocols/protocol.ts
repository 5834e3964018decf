/** One text of a request. What an agent put among the user's words has the role `system`. */
export interface Message {
  readonly role: string;
  readonly text: string;
}

/** Text, with the size that the prompt is said to have had; or a call of the agent's shell tool or of any other. */
export type Reply =
  | { readonly text: string; readonly promptTokens?: number }
  | { readonly bash: string }
  | { readonly tool: string; readonly with: object; readonly namespace?: string };

/** How one family of models is spoken to. */
export interface Protocol {
  readonly path: string;
  read(body: any): Message[];
  /** The server-sent events of a reply. */
  write(reply: Reply, id: string): string[];
}

export type Content = string | readonly { readonly text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("");
}

/** Claude Code, Codex and Gemini CLI send their own notes as the user's, inside a tag. */
export function spoken(role: string, text: string): Message {
  return { role: role === "developer" || (role === "user" && text.startsWith("<")) ? "system" : role, text };
}

export function event(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`;
}
