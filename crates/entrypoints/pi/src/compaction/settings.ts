/** The `goosedump` block of Pi's own settings, for which Pi has no setter. */

import { join } from "node:path";

import { CONFIG_DIR_NAME, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";

import { messageOf } from "../screen.ts";
import { editJson, isObject, readJson } from "./settings-file.ts";

export const MOST_TURNS = 255;

export type Scope = "global" | "project";

export interface Values {
  readonly turnsBeforeCompact?: number;
  readonly replacePiCompaction?: boolean;
}

export interface Settings extends Required<Values> {
  /** What each file says, if it has the block. */
  readonly blocks: Readonly<Partial<Record<Scope, Values>>>;
  readonly problems: readonly string[];
}

export const DEFAULTS: Settings = { turnsBeforeCompact: 0, replacePiCompaction: false, blocks: {}, problems: [] };

/** Reads the files, since `pi.getSettings()` neither tells the scopes apart nor sees an edit. */
export function readSettings(ctx: ExtensionContext): Settings {
  const problems: string[] = [];
  const global = block(fileOf("global", ctx), problems);
  const project = ctx.isProjectTrusted() ? block(fileOf("project", ctx), problems) : undefined;
  return { ...DEFAULTS, ...global, ...project, blocks: { global, project }, problems };
}

/** Sets one value, or without one clears it. Gives the file. */
export async function writeSetting<K extends keyof Values>(ctx: ExtensionContext, scope: Scope, key: K, value: Values[K]): Promise<string> {
  const file = fileOf(scope, ctx);
  await editJson(file, (settings): object => {
    const values = { ...(isObject(settings.goosedump) ? settings.goosedump : {}), [key]: value };
    return { ...settings, goosedump: Object.values(values).some((given): boolean => given !== undefined) ? values : undefined };
  });
  return file;
}

export function fileOf(scope: Scope, { cwd }: ExtensionContext): string {
  return join(scope === "global" ? getAgentDir() : join(cwd, CONFIG_DIR_NAME), "settings.json");
}

function block(file: string, problems: string[]): Values | undefined {
  const ignore = (key: string, wanted: string): undefined => void problems.push(`${key} in ${file} is ignored, because it is not ${wanted}`);
  let found: unknown;
  try {
    found = readJson(file).goosedump;
  } catch (error) {
    problems.push(messageOf(error));
  }
  if (found === undefined || found === null) return undefined;
  if (!isObject(found)) return ignore("goosedump", "an object");

  const values: { -readonly [K in keyof Values]: Values[K] } = {};
  const { turnsBeforeCompact: turns = null, replacePiCompaction: replace = null } = found;
  if (typeof turns === "number" && Number.isInteger(turns) && turns >= 0 && turns <= MOST_TURNS) values.turnsBeforeCompact = turns;
  else if (turns !== null) ignore("goosedump.turnsBeforeCompact", `a whole number from 0 to ${MOST_TURNS}`);
  if (typeof replace === "boolean") values.replacePiCompaction = replace;
  else if (replace !== null) ignore("goosedump.replacePiCompaction", "true or false");
  return values;
}
