/** Prints a figure beside its target. A miss makes the exit status 1. */
export function report(work: string, measured: number, unit: string, limit: number, detail: string): void {
  const met = measured <= limit;
  console.log(`${met ? "ok    " : "MISSED"} ${work}: ${Number(measured.toFixed(2))} ${unit} (at most ${limit}; ${detail})`);
  if (!met) process.exitCode = 1;
}
