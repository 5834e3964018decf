import type { Pull } from "../addon.ts";
import { count, size } from "../words.ts";
import type { Command } from "./command.ts";

const FAILURES_SHOWN = 10;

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
  const more = failures.length - FAILURES_SHOWN;
  return [
    found === 0
      ? "The bucket has no sessions under this prefix"
      : `The bucket has ${count(found, "session")}; pulled ${count(revisions, "new revision")} (${size(bytes)})`,
    ...(memoryRecords > 0 ? [`Pulled ${count(memoryRecords, "memory record")}`] : []),
    ...(learned > 0 ? [`Learned ${learned === 1 ? "1 memory" : `${learned} memories`} from the sessions`] : []),
    ...failures.slice(0, FAILURES_SHOWN),
    ...(more > 0 ? [`and ${more} more, which \`hoarder pull\` lists`] : []),
    ...(revisions > 0 ? ["`/search` finds them now, and `/hoarder restore --all` puts them where their agents look"] : []),
  ];
}
