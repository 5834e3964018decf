export { until } from "../../../pi/tests/harness/index.ts";
export * from "./bucket.ts";
export * from "./conversation.ts";
export * from "./list.ts";
export * from "./panel.ts";
export * from "./sessions.ts";
export * from "./viewer.ts";
