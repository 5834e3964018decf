/** The only way to Pi's interface from outside a handler. It works in every mode, and never throws. */

import { writeFileSync } from "node:fs";

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export type Level = "info" | "warning" | "error";
export type Colour = "dim" | "accent" | "success" | "warning" | "error";

/** As the `hoarder` command has them: 1 for a fault that was found, and 2 for an error. */
const EXIT_STATUS: Record<Level, number> = { info: 0, warning: 1, error: 2 };

export class Screen {
  readonly mode: ExtensionContext["mode"];
  #ctx: ExtensionContext | undefined;

  constructor(ctx: ExtensionContext) {
    this.#ctx = ctx;
    this.mode = ctx.mode;
  }

  /** Says something that nobody asked for. Without an interface it stays out of Pi's own output. */
  alert(level: Level, text: string): void {
    const line = `hoarder: ${plain(text)}`;
    this.#use((ctx): void => (ctx.hasUI ? ctx.ui.notify(line, level) : console.error(line)));
  }

  /** Answers a command. In JSON mode the answer is one more event, which carries `data`. */
  answer(level: Level, lines: readonly string[], data?: unknown): void {
    const text = lines.map(plain).join("\n");
    // Pi sends `process.stdout` to stderr in its headless modes, so these write to the descriptor.
    this.#use((ctx): void => {
      if (ctx.hasUI) return ctx.ui.notify(text, level);
      if (EXIT_STATUS[level] > Number(process.exitCode ?? 0)) process.exitCode = EXIT_STATUS[level];
      if (ctx.mode === "json") writeFileSync(1, `${JSON.stringify({ type: "hoarder", level, text, data })}\n`);
      else writeFileSync(level === "error" ? 2 : 1, `${text}\n`);
    });
  }

  /** Says what a slow command is doing. Only the terminal shows it, as there the answer replaces it. */
  busy(text: string): void {
    if (this.mode === "tui") this.answer("info", [`${text}…`]);
  }

  status(text: string, colour: Colour): void {
    this.#use((ctx): void => ctx.ui.setStatus("hoarder", ctx.mode === "tui" ? ctx.ui.theme.fg(colour, text) : text));
  }

  /** A second mark in the footer: a coloured dot and its text, or nothing. */
  countdown(mark: { text: string; colour: Colour } | undefined): void {
    this.#use(({ ui, mode }): void => {
      const paint = (colour: Colour, text: string): string => (mode === "tui" ? ui.theme.fg(colour, text) : text);
      ui.setStatus("hoarder-countdown", mark && `${paint(mark.colour, "●")} ${paint("dim", mark.text)}`);
    });
  }

  close(): void {
    this.#ctx = undefined;
  }

  /** A context throws once its session has been replaced, and from a timer that would end Pi. */
  #use(draw: (ctx: ExtensionContext) => void): void {
    try {
      if (this.#ctx) draw(this.#ctx);
    } catch {
      // There is no screen left to tell.
    }
  }
}

/** Runs a command, and turns whatever goes wrong into its answer. */
export async function answering(ctx: ExtensionContext, work: (screen: Screen) => Promise<void>): Promise<void> {
  const screen = new Screen(ctx);
  try {
    await work(screen);
  } catch (error) {
    // The core ends a command in this way when the user declines a download.
    if (messageOf(error) === "cancelled") screen.answer("info", ["Cancelled"]);
    else screen.answer("error", [`hoarder: ${spelledForPi(messageOf(error))}`]);
  }
}

/** The core's hints name the `hoarder` command, which a user of the extension need not have. These do the same here. */
export function spelledForPi(message: string): string {
  // The wizard asks whether the recovery key is saved.
  const spelled = message.replaceAll("`hoarder storage confirm-key`", "`/hoarder storage s3` to confirm that");
  return spelled.replace(/(?<=`|damaged: )hoarder (?:storage s3|storage allow [\w.-]+|pull|verify --repair)(?=`| \(|$)/g, "/$&");
}

/** One line of text, with the codes that would act on a terminal spelled out. */
export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (code): string => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\nRequire stack:")[0] ?? "";
}
