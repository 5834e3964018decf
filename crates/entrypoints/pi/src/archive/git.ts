import type { Command } from "../commands/command.ts";

export const gitEnable: Command = {
  name: "git enable",
  description: "Keep session catalogs in this worktree",
  async run({ hoarder, live, ctx, screen }): Promise<void> {
    if (!ctx.isProjectTrusted()) throw new Error("Pi does not trust this project. Trust it with /trust first");
    const settings = await hoarder.setGitCatalog(ctx.cwd, true);
    const warnings = (await live.sync())?.warnings ?? [];
    const lines = [`Git catalogs are on in ${settings}`, "Each checkpoint writes one to .pi/session-hoarder/catalog/"];
    screen.answer(warnings.length > 0 ? "warning" : "info", [...lines, ...warnings], { settings });
  },
};

export const gitDisable: Command = {
  name: "git disable",
  description: "Stop writing session catalogs",
  async run({ hoarder, ctx, screen }): Promise<void> {
    const settings = await hoarder.setGitCatalog(ctx.cwd, false);
    screen.answer("info", [`Git catalogs are off in ${settings}`, "Existing catalogs are kept"], { settings });
  },
};
