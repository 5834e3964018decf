/** Loaded beside Hoarder, to reach the parts of Pi that have no RPC command. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

function firstReply(ctx: ExtensionContext): string {
  const reply = ctx.sessionManager.getBranch().find((it) => it.type === "message" && it.message.role === "assistant");
  if (!reply) throw new Error("the session has no reply yet");
  return reply.id;
}

export default function probe(pi: ExtensionAPI): void {
  pi.registerCommand("probe-label", { handler: async (label, ctx) => pi.setLabel(firstReply(ctx), label) });
  pi.registerCommand("probe-reload", { handler: (_, ctx) => ctx.reload() });
  pi.registerCommand("probe-branch", {
    handler: async (_, ctx) => void (await ctx.navigateTree(firstReply(ctx), { summarize: true })),
  });
}
