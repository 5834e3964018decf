/** Tells beforehand whether Pi would refuse to compact, because in the terminal it refuses with an error of its own. */

import { type ExtensionContext, findCutPoint, type SessionMessageEntry } from "@earendil-works/pi-coding-agent";

/** Why Pi would find nothing to compact when it keeps the last `keptTokens`, if it would. */
export function whyPiRefuses(ctx: ExtensionContext, keptTokens: number): string | undefined {
  const entries = context(ctx);
  const { firstKeptEntryIndex } = findCutPoint(entries, 0, entries.length, keptTokens);
  const isJustCompacted = ctx.sessionManager.getLeafEntry()?.type === "compaction";
  if (!isJustCompacted && entries.slice(0, firstKeptEntryIndex).some(isConversation)) return undefined;
  if (!isJustCompacted && entries.some(isConversation)) {
    const kept = wasCompacted(ctx) ? "all that was said since the last summary" : "the whole session";
    return `Pi keeps ${kept} because it is so short. Try keep:N`;
  }
  return wasCompacted(ctx) ? "the session is already compacted" : "the session is empty";
}

/** Whether the model's context has nothing but the system prompt and a summary. */
export function isEmpty(ctx: ExtensionContext): boolean {
  return !context(ctx).some(isConversation);
}

export function wasCompacted({ sessionManager }: ExtensionContext): boolean {
  return sessionManager.getBranch().some(({ type }): boolean => type === "compaction");
}

/** What the model sees after the last summary. Pi cuts by the messages as context edits have left them. */
function context({ sessionManager }: ExtensionContext): SessionMessageEntry[] {
  const entries = sessionManager.buildSessionProjection().entries.filter(({ sourceEntry }): boolean => sourceEntry.type !== "compaction");
  return entries.flatMap(({ sourceEntry: { id, parentId, timestamp }, messages }) =>
    messages.map((message): SessionMessageEntry => ({ type: "message", id, parentId, timestamp, message })),
  );
}

function isConversation({ message }: SessionMessageEntry): boolean {
  return message.role !== "system";
}
