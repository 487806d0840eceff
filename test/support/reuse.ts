// Tells `pool.js` whether a test file has left its process as it found it. If so, the next file runs there, with new
// instances of all the project's modules. Any other process ends with its file.
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { cachedDataVersionTag } from "node:v8";
import { afterAll, vi } from "vitest";

/** Each spawn copies the process's page tables, so a larger one costs more than it saves. */
const MAX_BYTES = 250e6;
/** Each instance of the package may add a listener, and Node warns of the eleventh. */
const MAX_EXIT_LISTENERS = 5;
/** A pseudo-terminal takes the longest to close. */
const CLOSING_MS = 300;
const DIST = join(import.meta.dirname, "../../dist") + sep;

const state = () =>
  JSON.stringify({
    folder: process.cwd(),
    env: process.env,
    v8Flags: cachedDataVersionTag(),
    fakeTimers: vi.isFakeTimers(),
    globals: Object.keys(globalThis).filter((name) => !name.startsWith("__zod")),
    catchers: ["uncaughtException", "unhandledRejection"].map((name) => process.listenerCount(name)),
  });

function forgetModules() {
  const { cache } = createRequire(import.meta.url);
  for (const path of Object.keys(cache)) if (path.startsWith(DIST)) delete cache[path];
  // What Vitest itself does between isolated files. `vi` has no way to drop every mock.
  globalThis.__vitest_mocker__.reset();
  vi.resetModules();
}

const found = state();
// A timer at this point is one of Vitest's own, which soon ends.
const ownHandles = process.getActiveResourcesInfo().filter((kind) => kind !== "Timeout").length;
const isIdle = () => process.getActiveResourcesInfo().length <= ownHandles;

// The hook has no time limit, since that would be a timer.
afterAll(async () => {
  const deadline = performance.now() + CLOSING_MS;
  while (!isIdle() && performance.now() < deadline) await pause(10);
  forgetModules();
  const isSmall = process.memoryUsage.rss() < MAX_BYTES && process.listenerCount("exit") < MAX_EXIT_LISTENERS;
  if (isIdle() && isSmall && state() === found) process.send("fit");
}, 0);
