import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../contract.ts";
import { sendMouse } from "../input/mouse.ts";

/** Its children, one below the other. */
export class Container implements Component {
  children: Component[] = [];
  #parts: (readonly string[])[] = [];
  #joined: readonly string[] = [];

  addChild(component: Component): void {
    this.children.push(component);
  }

  removeChild(component: Component): void {
    const index = this.children.lastIndexOf(component);
    if (index >= 0) this.children.splice(index, 1);
  }

  clear(): void {
    this.children = [];
  }

  invalidate(): void {
    this.#parts = [];
    this.#joined = [];
    for (const child of this.children) child.invalidate?.();
  }

  /** Returns the same array for as long as every child does. */
  render(width: number): readonly string[] {
    const parts = this.children.map((child) => child.render(width));
    if (parts.length !== this.#parts.length || parts.some((part, index) => part !== this.#parts[index])) {
      this.#parts = parts;
      this.#joined = joinLines(parts);
    }
    return this.#joined;
  }

  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    let y = 0;
    for (const [index, component] of this.children.entries()) {
      const height = this.#parts[index]?.length ?? 0;
      if (event.y >= y && event.y < y + height)
        return sendMouse({ component, x: 0, y, width: event.width, height }, event);
      y += height;
    }
    return undefined;
  }
}

/** Many times faster than `flat`. */
export function joinLines(parts: (readonly string[])[]): string[] {
  let lines: string[] = [];
  for (let at = 0; at < parts.length; at += 10_000) lines = lines.concat(...parts.slice(at, at + 10_000));
  return lines;
}
