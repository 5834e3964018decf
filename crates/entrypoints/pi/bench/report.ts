/** Prints a figure beside its target. A miss makes the exit status 1. */
export function report(work: string, measured: number, unit: string, limit: number, detail: string): void {
  const met = measured <= limit;
  const value = `${Number(measured.toFixed(2))} ${unit}`;
  console.log(`  ${work.padEnd(44)}${value.padStart(14)}   target: at most ${limit}, ${met ? "met" : "MISSED"} (${detail})`);
  if (!met) process.exitCode = 1;
}
