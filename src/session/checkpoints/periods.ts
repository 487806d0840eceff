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

  /** Whether a time lies in a period, and further than `margin` from both its ends. */
  surrounds(time: number, margin: number): boolean {
    const running = this.#since === undefined ? [] : [{ from: this.#since, to: Date.now() }];
    return [...this.#ended, ...running].some(({ from, to }) => from + margin < time && time < to - margin);
  }

  /** Takes a time by the file system's clock. */
  includes(time: number): boolean {
    const latest = time + slackOf(time);
    if (this.#since !== undefined && latest >= this.#since) return true;
    return time <= (this.#ended.findLast(({ from }) => from <= latest)?.to ?? 0);
  }
}
