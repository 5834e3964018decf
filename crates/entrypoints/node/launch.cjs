#!/usr/bin/env node
"use strict";
// The `bin` of a release's root package, which is the same for all platforms. A package that holds
// the command needs no launcher.

const { commandFile, locate, platform } = require("./platform.cjs");

try {
  const [command, args] = [locate(commandFile), process.argv.slice(2)];
  // The command takes this process over, with its id, its input and its signals.
  if (process.platform !== "win32") process.execve?.(command, ["hoarder", ...args], process.env);

  // The console sends Ctrl-C to the command too, which then decides how to end.
  process.on("SIGINT", () => {});
  const { status, error } = require("node:child_process").spawnSync(command, args, { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 2;
} catch (error) {
  const cause = error instanceof Error ? error.message : error;
  console.error(`error: cannot start hoarder: ${cause}. It needs the package pi-hoarder-${platform}`);
  process.exitCode = 2;
}
