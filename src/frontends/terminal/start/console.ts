import { format } from "node:util";
import type { App } from "../app.ts";

const TONES = { log: "info", info: "info", debug: "info", warn: "warning", error: "warning" } as const;

/** What extensions and libraries log would tear the screen, so it goes into the transcript until released. */
export function captureConsole(app: App): () => void {
  const originals: Record<string, unknown> = {};
  for (const name of Object.keys(TONES) as (keyof typeof TONES)[]) {
    originals[name] = console[name];
    console[name] = (...values) => app.say(format(...values), TONES[name]);
  }
  return () => Object.assign(console, originals);
}
