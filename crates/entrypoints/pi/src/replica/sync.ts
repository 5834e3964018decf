import type { Checkpoint, Upload } from "../addon.ts";
import type { Command } from "../commands/command.ts";
import { messageOf, spelledForPi } from "../screen.ts";

export const sync: Command = {
  name: "sync",
  description: "Archive and upload this session now",
  async run({ live, screen }): Promise<void> {
    screen.busy("Syncing");
    const checkpoint = await live.sync();
    const done = [outcome(checkpoint), ...(checkpoint?.warnings ?? [])];
    const upload = await live.upload().catch((cause: unknown): never => {
      throw new Error(`${done.join("; ")}, but ${messageOf(cause)}`, { cause });
    });
    const uploaded = upload && checkpoint?.revision ? [sent(upload), ...upload.failures] : [];
    const level = done.length > 1 || uploaded.length > 1 ? "warning" : "info";
    screen.answer(level, [...done, ...uploaded], checkpoint && { ...checkpoint, upload });
  },
};

function outcome(checkpoint: Checkpoint | null): string {
  switch (checkpoint?.outcome) {
    case "archived":
      return `Archived revision ${checkpoint.revision}`;
    case "unchanged":
      return `Revision ${checkpoint.revision} already holds all of this session`;
    case "skipped":
      return `This session is not archived: ${checkpoint.reason}`;
    default:
      return "Nothing to archive: Pi has not written this session to a file";
  }
}

/** Gives no count, because the background upload may already have sent part of the session. */
function sent({ failures, local }: Upload): string {
  if (local.length > 0) return local.map(spelledForPi).join("; ");
  return failures.length > 0 ? "This session could not be fully uploaded:" : "The whole session is in S3";
}
