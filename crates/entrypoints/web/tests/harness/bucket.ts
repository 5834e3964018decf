/** Settings that select S3. Showing its state and importing make no request, so nothing needs to listen. */
export const BUCKET = {
  storageTarget: "s3",
  s3: { targetId: "backup", bucket: "hoard", region: "eu-west-1", endpoint: "http://127.0.0.1:1" },
};
