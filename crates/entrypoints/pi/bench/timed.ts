/** Hoarder's extension, with a stopwatch on each handler. Each reading is a line of the file in `HANDLER_TIMES`. */

import { appendFileSync } from "node:fs";

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

import sessionHoarder from "../src/hoarder.ts";

type Handler = (...args: unknown[]) => unknown;

export default function timed(pi: ExtensionAPI): void {
  const on = (event: string, handler: Handler): unknown =>
    (pi.on as Handler)(event, async (...args: unknown[]) => {
      const start = performance.now();
      const result = handler(...args);
      // What a handler leaves to a settled promise still runs before Pi gets its thread back.
      await Promise.resolve();
      const ms = performance.now() - start;
      appendFileSync(process.env.HANDLER_TIMES ?? "", `${JSON.stringify({ event, ms })}\n`);
      return result;
    });
  sessionHoarder({ ...pi, on } as ExtensionAPI);
}
