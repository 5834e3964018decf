/** Numbers, times, titles and lists as people read them. */

const FAULTS_SHOWN = 10;

/** `1 session`, `1,200 sessions`. */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en-US")} ${number === 1 ? noun : plural}`;
}

export function size(bytes: number): string {
  const units = ["kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${units[power - 1]}`;
}

/** To the minute, in the local time zone. */
export function when(time: string): string {
  return new Date(time).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}

/** On one line, and cut after `length` characters. */
export function clipped(text: string, length: number): string {
  const letters = Array.from(text.replace(/\s+/g, " "));
  return letters.slice(0, length).join("") + (letters.length > length ? "…" : "");
}

/** As many as an answer has room for. With the `command` that lists all, it says how many are left out. */
export function firstFaults(faults: readonly string[], command?: string): string[] {
  const more = faults.length - FAULTS_SHOWN;
  return [...faults.slice(0, FAULTS_SHOWN), ...(command && more > 0 ? [`and ${more} more, which \`${command}\` lists`] : [])];
}
