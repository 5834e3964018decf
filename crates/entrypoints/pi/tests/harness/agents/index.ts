/** Drives the real Pi, Claude Code and Codex. A test file that imports this runs with loopback as its only network. */

import { Claude } from "./claude.ts";
import { Codex } from "./codex.ts";
import { keepToLoopback } from "./loopback.ts";
import { Pi } from "./pi.ts";

keepToLoopback();

export { type Agent, type Session, turns } from "./agent.ts";
export { backdate, contents, filesIn, makeOld } from "./files.ts";
export { cloneRepository, machine, SharedBucket, withMinio } from "./machines.ts";
export { Claude, Codex };

export const AGENTS = [Pi, Claude, Codex];
