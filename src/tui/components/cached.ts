import type { Component } from "../contract.ts";

/** A component that lays itself out when first shown, and again only after a change of width or an `invalidate`. */
export abstract class Cached implements Component {
  #width = 0;
  #lines?: readonly string[];

  protected abstract layOut(width: number): readonly string[];

  invalidate(): void {
    this.#lines = undefined;
  }

  render(width: number): readonly string[] {
    if (!this.#lines || width !== this.#width) this.#lines = this.layOut(width);
    this.#width = width;
    return this.#lines;
  }
}
