import type { Damage } from "../addon.ts";
import { asker } from "../commands/ask.ts";
import type { Call, Command } from "../commands/command.ts";
import { spelledForPi } from "../screen.ts";
import { count, firstFaults, size } from "../words.ts";

export const verify: Command = {
  name: "verify",
  description: "Check the whole archive for damage",
  run: (call): Promise<void> => check(call, false),
};

export const repair: Command = {
  name: "verify repair",
  description: "Check the archive, and repair what can be repaired",
  run: (call): Promise<void> => check(call, true),
};

async function check(call: Call, repairing: boolean): Promise<void> {
  const { hoarder, screen } = call;
  screen.busy("Verifying the archive");
  const report = await hoarder.verify(repairing, asker(call));
  const faults = [...report.damage.map(damaged), ...report.unchecked.map((why): string => `Not checked: ${why}`)];
  const { sessions, revisions, objects, bytes, remoteObjects, repaired } = report;
  const lines = [
    ...firstFaults(faults),
    `Checked ${count(sessions, "session")}, ${count(revisions, "revision")} and ${count(objects, "object")} (${size(bytes)})`,
    ...(remoteObjects > 0 ? [`${count(remoteObjects, "object")} only in S3, and not checked`] : []),
    ...(repaired.length > 0 ? [`Repaired ${count(repaired.length, "fault")}`] : []),
    spelledForPi(report.verdict),
  ];
  screen.answer(report.ok ? "info" : "warning", lines, report);
}

function damaged({ message, sessions }: Damage): string {
  return `Damaged: ${message} (affects ${sessions.join(", ") || "no session"})`;
}
