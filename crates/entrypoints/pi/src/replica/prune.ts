import type { Prune } from "../addon.ts";
import { asker } from "../commands/ask.ts";
import type { Command } from "../commands/command.ts";
import { count, firstFaults, size } from "../words.ts";

export const prune: Command = {
  name: "prune",
  takes: "[yes]",
  description: "Remove local data that is safely in S3",
  async run(call): Promise<void> {
    const agreed = /^(--)?yes$/.test(call.words.join(" "));
    call.screen.busy("Checking what S3 holds");
    const result = await call.hoarder.prune(agreed ? (): Promise<string> => Promise.resolve("yes") : asker(call));
    call.screen.answer(result.requeued.length + result.kept.length > 0 ? "warning" : "info", describe(result), result);
  },
};

function describe({ pruned, target, objects, bytes, requeued, kept }: Prune): string[] {
  const amount = `${count(objects, "object")} (${size(bytes)})`;
  if (!pruned && objects === 0) return [`Nothing to prune: no local object has been uploaded to ${target}`];
  if (!pruned) return [`Nothing was removed. \`/hoarder prune yes\` frees ${amount}; ${target} has a copy`];
  const lacking = requeued.length > 0 ? [...firstFaults(requeued), "Their local copies were kept, and will be uploaded again"] : [];
  return [`Removed ${amount}; ${target} has a copy`, ...kept, ...lacking];
}
