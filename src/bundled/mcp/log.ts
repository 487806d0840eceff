import { appendFileSync, renameSync, statSync } from "node:fs";
import { printable } from "rein-agent";

const ROTATE_BYTES = 5 * 1024 * 1024;

export function appendLog(path: string, server: string, { level, logger, data }: Record<string, unknown>): void {
  const message = printable(typeof data === "string" ? data : `${JSON.stringify(data)}`).replace(/\r?\n/g, "\n  ");
  const line = `${new Date().toISOString()} [${server}] ${level}${logger ? ` ${logger}` : ""}: ${message}\n`;
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, line, { mode: 0o600 });
  } catch {
    // A server works without its log.
  }
}
