export { until } from "../../../pi/tests/harness/index.ts";
export * from "./sessions.ts";
export * from "./viewer.ts";
