import type { Checkpoint } from "../addon.ts";
import type { Command } from "./command.ts";

export const sync: Command = {
  name: "sync",
  description: "Archive this session now",
  async run({ live, screen }): Promise<void> {
    const checkpoint = await live.sync();
    const warnings = checkpoint?.warnings ?? [];
    screen.answer(warnings.length > 0 ? "warning" : "info", [outcome(checkpoint), ...warnings], checkpoint);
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
