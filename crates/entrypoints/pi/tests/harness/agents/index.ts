/** Drives the real agents. A test file that imports this runs with loopback as its only network. */

import { Claude } from "./claude.ts";
import { Codex } from "./codex.ts";
import { Gemini } from "./gemini.ts";
import { keepToLoopback } from "./loopback.ts";
import { OpenCode } from "./opencode.ts";
import { Pi } from "./pi.ts";

keepToLoopback();

export { type Agent, type Session, turns } from "./agent.ts";
export { backdate, contents, filesIn, makeOld } from "./files.ts";
export { cloneRepository, machine, SharedBucket, withMinio } from "./machines.ts";
export { Claude, Codex, Gemini, OpenCode };

/** The agents that take the tests of `restore`, `resume` and `machines`. The others are slow to start, and have fewer. */
export const AGENTS = [Pi, Claude, Codex];
