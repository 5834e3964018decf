import type { Pull } from "../addon.ts";
import type { Command } from "../commands/command.ts";
import { count, firstFaults, size } from "../words.ts";

export const pull: Command = {
  name: "pull",
  description: "Fetch every session and note from S3",
  async run({ hoarder, screen }): Promise<void> {
    screen.busy("Pulling from S3");
    const result = await hoarder.pull();
    screen.answer(result.failures.length > 0 ? "warning" : "info", describe(result), result);
  },
};

function describe({ found, revisions, bytes, memoryRecords, learned, failures }: Pull): string[] {
  return [
    found === 0
      ? "The bucket has no sessions under this prefix"
      : `The bucket has ${count(found, "session")}; pulled ${count(revisions, "new revision")} (${size(bytes)})`,
    ...(memoryRecords > 0 ? [`Pulled ${count(memoryRecords, "memory record")}`] : []),
    ...(learned > 0 ? [`Learned ${count(learned, "memory", "memories")} from the sessions`] : []),
    ...firstFaults(failures, "hoarder pull"),
    ...(revisions > 0 ? ["`/search` finds them now, and `/hoarder restore --all` restores them to their agents' folders"] : []),
  ];
}
