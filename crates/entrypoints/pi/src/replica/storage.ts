import { asker } from "../commands/ask.ts";
import type { Command, Completion } from "../commands/command.ts";
import { spelledForPi } from "../screen.ts";

const SAVE_KEY = "Without that key nobody can read the bucket. Copy it to a password manager or another machine, then run `/hoarder storage s3` to confirm that";

export const storageS3: Command = {
  name: "storage s3",
  description: "Upload sessions to an S3 bucket",
  async run(call): Promise<void> {
    const { hoarder, live, ctx, screen } = call;
    const ask = asker(call);
    if (!ask) {
      const lines = [`The S3 settings are in ${hoarder.settingsFile}`, "Run `hoarder storage s3`, or this command in an interactive Pi"];
      return screen.answer("info", lines, { settings: hoarder.settingsFile });
    }
    screen.busy("Setting up S3. Measuring the history and testing the upload can take a while");
    // Archive the latest messages first, because the wizard shows exact sizes.
    await live.sync().catch((): null => null);
    const setup = await hoarder.selectS3(ask, ctx.sessionManager.getSessionFile());
    if (!setup) return screen.answer("info", ["Cancelled: the settings were not changed"]);
    live.save();
    const proof = setup.tested ? ", and the test upload was verified" : "";
    const next = [
      ...(setup.sources.length > 0 ? [`The sessions of ${setup.sources.join(", ")} are uploaded in the background`] : []),
      ...setup.local.map(spelledForPi),
      ...(setup.key ? [`It is encrypted with the recovery key ${setup.key.file}`] : []),
      ...(setup.key?.saved === false ? [SAVE_KEY] : []),
    ];
    screen.answer("info", [`Storage is ${setup.target}${proof}`, ...next], setup);
  },
};

export const storageAllow = deciding("allow", "Allow uploading these sources' sessions");

export const storageDeny = deciding("deny", "Keep these sources' sessions local");

function deciding(verb: "allow" | "deny", description: string): Command {
  return {
    name: `storage ${verb}`,
    takes: "SOURCE...",
    description,
    complete: ({ hoarder }): Promise<Completion[]> => Promise.resolve(hoarder.providers().map((value): Completion => ({ value, description }))),
    async run({ hoarder, live, screen, words }): Promise<void> {
      const sources = words.flatMap((word): string[] => word.split(",")).filter(Boolean);
      if (sources.length === 0) throw new Error(`name one or more of these sources: ${hoarder.providers().join(", ")}`);
      const change = await hoarder.allowUploads(sources, verb === "allow");
      // This starts the uploads. If it fails, the footer shows that.
      await live.sync().catch((): null => null);
      screen.answer("info", change.lines.map(spelledForPi), change);
    },
  };
}

export const storageLocal: Command = {
  name: "storage local",
  description: "Stop uploading",
  async run({ hoarder, live, screen }): Promise<void> {
    await hoarder.selectLocal();
    live.save();
    screen.answer("info", ["Storage is local: nothing is uploaded, and any bucket stays as it is"]);
  },
};
