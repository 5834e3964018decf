/** What the user can do with another agent's session, which Pi cannot open. */

import { asker } from "../commands/ask.ts";
import type { Call } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";

export async function offerToContinue(call: Call, session: string, source: string): Promise<void> {
  const choices = [
    { label: "Continue it in Pi, in this folder", run: continueInPi },
    { label: `Show the command that resumes it in ${source}`, run: showResumeCommand },
  ];
  const choice = await pick(call, "This session is another agent's", choices);
  await choice?.run(call, session);
}

/** Starts a new session with a brief of the other one, and leaves the first prompt to the user. */
async function continueInPi(call: Call, session: string): Promise<void> {
  const { text } = await call.hoarder.handoff(session, call.ctx.cwd, asker(call));
  await call.ctx.newSession({
    withSession: async (there): Promise<void> => {
      await there.sendMessage({ customType: "hoarder-handoff", content: text, display: true });
      there.ui.notify("Pi has the brief above. Say what to do next, or just: continue", "info");
    },
  });
}

async function showResumeCommand(call: Call, session: string): Promise<void> {
  const command = await call.hoarder.resumeCommand(session, asker(call));
  call.screen.answer("info", ["Resume it in another terminal:", command], { command });
}
