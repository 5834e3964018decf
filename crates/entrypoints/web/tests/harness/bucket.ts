import { WITH_MINIO } from "../../../pi/tests/harness/index.ts";
import { IN_BROWSER } from "./viewer.ts";

/** The options of a test that needs a browser and MinIO. */
export const WITH_BOTH = { skip: IN_BROWSER.skip || WITH_MINIO.skip };

/** Settings that select S3. Showing its state and importing make no request, so nothing needs to listen. */
export const BUCKET = {
  storageTarget: "s3",
  s3: { targetId: "backup", bucket: "hoard", region: "eu-west-1", endpoint: "http://127.0.0.1:1" },
};
