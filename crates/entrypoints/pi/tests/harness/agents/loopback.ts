import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

const UNSHARE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/**
 * Starts this test file again in a network namespace that has only loopback, so that no agent can reach another host.
 * The model and MinIO then start inside it. Where the system allows none, it says so and returns.
 */
export function keepToLoopback(): void {
  if (Object.values(networkInterfaces()).flat().every((address) => address?.internal)) return;
  if (spawnSync("env", [...UNSHARE, "true"]).status === 0) {
    process.execve?.("/usr/bin/env", ["env", ...UNSHARE, process.execPath, ...process.execArgv, ...process.argv.slice(1)], process.env);
  }
  console.log("`unshare` and `ip` gave no network namespace, so only their settings keep the agents on loopback.");
}
