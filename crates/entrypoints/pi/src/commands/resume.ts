/** Pi cannot open another agent's session, so the user gets the command that does. */

import { asker } from "./ask.ts";
import type { Call } from "./command.ts";

export async function showResumeCommand(call: Call, session: string): Promise<void> {
  const command = await call.hoarder.resumeCommand(session, asker(call));
  call.screen.answer("info", ["Resume it in another terminal:", command], { command });
}
