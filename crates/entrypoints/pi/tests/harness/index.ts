/** Drives a real Pi offline. Start from `Sandbox.open`. */

export { Bucket } from "./bucket.ts";
export { called, edit, grow, history, said, toolCaller } from "./history.ts";
export { KEYS, WITH_MINIO } from "./minio.ts";
export { ADDON, copyPackage, MANIFEST } from "./package.ts";
export { CLI, PI, PROBE, ROOT, SAMPLES, TARGET } from "./paths.ts";
export { type Ended, output, type Place, run } from "./process.ts";
export type { Answer, Dialog, Event, Rpc } from "./rpc.ts";
export { type Launch, Sandbox } from "./sandbox.ts";
export { PATIENCE_MS, until } from "./until.ts";
