import type { Backlog, Failure, Incoming, KnownDamage, LiveStatus, Sweep } from "../addon.ts";
import type { Command } from "../commands/command.ts";
import { spelledForPi } from "../screen.ts";
import { count, firstFaults, size, when } from "../words.ts";

const FAILURES_SHOWN = 3;

const STATES: Record<LiveStatus["state"], string> = {
  current: "up to date",
  pending: "a checkpoint or upload is due",
  running: "saving",
  failed: "failing",
  off: "off",
};

export const status: Command = {
  name: "status",
  description: "Show the state of this session and the archive",
  async run({ live, screen }): Promise<void> {
    const now = await live.status();
    const lines = rows(now).flatMap(([label, values]): string[] =>
      values.map((value, index): string => `${(index === 0 ? label : "").padEnd(12)}${value}`),
    );
    screen.answer("info", lines, now);
  },
};

function rows(now: LiveStatus): [label: string, values: string[]][] {
  const { session, lastFailure, failures } = now;
  const missed = now.uncapturedSidecars > 0 ? `, ${now.uncapturedSidecars} not captured` : "";
  const stillFailing = [...failures, now.replica?.failure].some((failure): boolean => failure?.path === lastFailure?.path);
  const own = now.reason && now.reason === now.replica?.failure?.message ? "uploads" : now.reason;
  const reason = own ?? (now.state === "failed" && now.damage.length > 0 ? "the archive is damaged" : undefined);
  const more = failures.length - FAILURES_SHOWN;
  const git = { on: ["on"], off: [], unconfirmed: ["requested by the project; `/hoarder git enable` allows them"] };
  return [
    ["Hoarder", [STATES[now.state] + (reason ? `: ${reason}` : "")]],
    ["Session", [session ? `${session.id} (${session.project ?? "no project"})` : "not archived yet"]],
    ["Revisions", session ? [`${session.revisions}, last written ${when(session.modifiedAt)}`, ...session.notices] : []],
    ["Size", session ? [`${size(session.bytes)}; ${size(now.storedBytes)} stored here for all revisions`] : []],
    ["Artifacts", session ? [count(session.sidecars, "sidecar") + missed] : []],
    ["Target", target(now)],
    ["Archive", [now.archive, `${count(now.sessions, "session")}${sweepNote(now.sweep)}`]],
    ["Verified", now.sessions > 0 ? [now.verifiedAt ? when(now.verifiedAt) : "never; run `/hoarder verify`"] : []],
    ["Damaged", firstFaults(now.damage.map(damaged), "hoarder status --json")],
    ["To repair", [...new Set(now.damage.map(({ hint }): string => spelledForPi(hint)))]],
    ["Git catalog", git[now.gitCatalogs]],
    ["Settings", now.settingsProblems],
    ["Failing", [...failures.slice(0, FAILURES_SHOWN).map(failing), ...(more > 0 ? [`and ${more} more`] : [])]],
    ["Last error", lastFailure && !stillFailing ? [`${when(lastFailure.lastAt)}, since resolved: ${lastFailure.message}`] : []],
    ["Log", [now.log]],
    ["Note", now.oldArchive ? [`another archive is at ${now.oldArchive}; set "storageRoot" to use it`] : []],
  ];
}

function target({ replica, session, uploadedRevision }: LiveStatus): string[] {
  if (!replica?.selected) return [replica ? `local; ${replica.target} is not selected` : "local"];
  const { sources, local, waiting, unconfirmed, memoryRecords, failure, checkedAt, key, incoming } = replica;
  const own = uploadedRevision ? `has this session up to revision ${uploadedRevision}` : "does not have this session yet";
  return [
    `${replica.target} (${replica.targetId})${session ? ` ${own}` : ""}`,
    ...local.map(spelledForPi),
    ...(waiting.sessions > 0 ? [`${amount(waiting)} waiting to be uploaded`] : []),
    ...(unconfirmed.sessions > 0 ? [`${amount(unconfirmed)} not uploaded until you confirm with \`/hoarder storage s3\``] : []),
    ...(memoryRecords > 0 ? [`${count(memoryRecords, "memory record")} not uploaded yet; confirm the bucket with \`/hoarder storage s3\` to upload them all`] : []),
    ...(failure ? [`failing ${failing(failure)}`] : []),
    `other machines' sessions: ${pulled(incoming)}`,
    ...(key ? [key.advice ? spelledForPi(key.advice) : `encrypted with ${key.file}`] : []),
    sources.length > 0 ? `the sessions of ${sources.join(", ")} may be uploaded` : "no source's sessions may be uploaded",
    checkedAt ? `last checked ${when(checkedAt)}` : "never checked",
  ];
}

function pulled({ failure, waitingBytes, pulledAt }: Incoming): string {
  if (failure) return `failing ${failing(failure)}`;
  if (waitingBytes) return `${size(waitingBytes)} waiting; run \`/hoarder pull\``;
  return pulledAt ? `last pulled ${when(pulledAt)}` : "never pulled";
}

function damaged({ id, message }: KnownDamage): string {
  return id ? `session ${id}: ${message}` : message;
}

function amount({ sessions, bytes }: Backlog): string {
  return `${count(sessions, "session")} (${size(bytes)})`;
}

function sweepNote(sweep: Sweep): string {
  switch (sweep.type) {
    case "running":
      return `; checking other sessions, ${sweep.done} of ${sweep.total}`;
    case "elsewhere":
      return "; another Pi is checking other sessions";
    case "failed":
      return `; ${sweep.reason}`;
    default:
      return "";
  }
}

function failing(failure: Failure): string {
  return `since ${when(failure.since)} (${count(failure.attempts, "attempt")}): ${failure.message}`;
}
