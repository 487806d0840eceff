import { slackOf } from "./state.ts";

/** The stretches of time in which something was under way. */
export class Periods {
  readonly #ended: { from: number; to: number }[] = [];
  #since?: number;

  start(time: number = Date.now()): void {
    this.#since ??= time;
  }

  stop(time: number = Date.now()): void {
    if (this.#since !== undefined) this.#ended.push({ from: this.#since, to: time + 1 });
    this.#since = undefined;
  }

  /** Takes a time by the file system's clock. */
  includes(time: number): boolean {
    const latest = time + slackOf(time);
    if (this.#since !== undefined && latest >= this.#since) return true;
    return time <= (this.#ended.findLast(({ from }) => from <= latest)?.to ?? 0);
  }
}
