import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a busy machine. A test that passes never waits for this. */
export const PATIENCE_MS = 60_000;

type Falsy = false | 0 | "" | null | undefined;

/** Polls until `look` gives something truthy. `wanted` describes that, for the failure's message. */
export async function until<T>(wanted: string | (() => string), look: () => T | Falsy | Promise<T | Falsy>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${typeof wanted === "string" ? wanted : wanted()}`);
    await sleep(25);
  }
}
