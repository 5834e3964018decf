/** Asks the user the core's questions through Pi's dialogs. */

import type { Question } from "../addon.ts";
import { plain } from "../screen.ts";
import type { Call } from "./command.ts";

export type Asker = (question: Question) => Promise<string | undefined>;

/** Returns undefined if Pi has no user interface to ask through. */
export function asker({ ctx, screen }: Call): Asker | undefined {
  if (!ctx.hasUI) return undefined;
  return async (question): Promise<string | undefined> => {
    const text = question.text.split("\n").map(plain).join("\n");
    switch (question.type) {
      case "choose":
        return ctx.ui.select(text, question.options);
      case "ask":
        return ctx.ui.input(question.usual ? `${text} [${plain(question.usual)}]` : text);
      case "confirm":
        return (await ctx.ui.confirm("Session Hoarder", text)) ? "yes" : undefined;
      case "tell":
        // On a small terminal, the next dialog would push a notice off the screen.
        if (screen.mode === "tui") await ctx.ui.select(text, ["OK"]);
        else screen.answer("warning", question.text.split("\n"));
        return undefined;
    }
  };
}
