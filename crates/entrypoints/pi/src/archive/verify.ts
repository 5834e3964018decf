import type { Damage, Verification } from "../addon.ts";
import { asker } from "../commands/ask.ts";
import type { Call, Command } from "../commands/command.ts";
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

async function check(call: Call, healing: boolean): Promise<void> {
  const { hoarder, screen } = call;
  screen.busy("Verifying the archive");
  const report = await hoarder.verify(healing, asker(call));
  const faults = [...report.damage.map(damaged), ...report.unchecked.map((why): string => `Not checked: ${why}`)];
  const { sessions, revisions, objects, bytes, remoteObjects, repaired } = report;
  const lines = [
    ...firstFaults(faults),
    `Checked ${count(sessions, "session")}, ${count(revisions, "revision")} and ${count(objects, "object")} (${size(bytes)})`,
    ...(remoteObjects > 0 ? [`${count(remoteObjects, "object")} only in S3, and not checked`] : []),
    ...(repaired.length > 0 ? [`Repaired ${count(repaired.length, "fault")}`] : []),
    verdict(report, healing),
  ];
  screen.answer(report.ok ? "info" : "warning", lines, report);
}

function damaged({ message, sessions }: Damage): string {
  return `Damaged: ${message} (affects ${sessions.join(", ") || "no session"})`;
}

function verdict({ ok, damage, remoteObjects }: Verification, healed: boolean): string {
  if (ok) return remoteObjects > 0 ? "Everything on this machine is intact" : "Everything is intact";
  if (damage.length === 0) return "No damage found, but not everything could be checked";
  const next = healed
    ? "could not be repaired; `hoarder restore --partial` saves the intact parts"
    : "found; `/hoarder verify repair` repairs what it can";
  return `${count(damage.length, "fault")} ${next}`;
}
