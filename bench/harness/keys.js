import { setTimeout as sleep } from "node:timers/promises";

/** Types keys into a terminal at rest, and gives the milliseconds until `text` is on its screen. */
export async function timeKeys(terminal, keys, text) {
  await sleep(300);
  const shown = terminal.shown(text);
  const pressed = performance.now();
  terminal.type(keys);
  return (await shown) - pressed;
}
