import { format } from "node:util";
import type { Tone } from "../transcript/notice.ts";

const TONES = { log: "info", info: "info", debug: "info", warn: "warning", error: "warning" } as const;

/** What extensions and libraries log would tear the screen, so it goes to `say` until released. */
export function captureConsole(say: (text: string, tone: Tone) => void): () => void {
  const originals: Record<string, unknown> = {};
  for (const name of Object.keys(TONES) as (keyof typeof TONES)[]) {
    originals[name] = console[name];
    console[name] = (...values) => say(format(...values), TONES[name]);
  }
  return () => Object.assign(console, originals);
}
