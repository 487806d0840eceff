import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../contract.ts";
import { sendMouse } from "../input/mouse.ts";

export type MouseRegionHandler = (event: TuiMouseEvent) => TuiMouseEventResult | undefined;

/** Takes the mouse events that its child leaves. */
export class MouseRegion implements Component {
  readonly #child: Component;
  readonly #onMouse: MouseRegionHandler;

  constructor(child: Component, onMouse: MouseRegionHandler) {
    this.#child = child;
    this.#onMouse = onMouse;
  }

  render(width: number): readonly string[] {
    return this.#child.render(width);
  }

  invalidate(): void {
    this.#child.invalidate?.();
  }

  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    return sendMouse({ ...event, component: this.#child, x: 0, y: 0 }, event) ?? this.#onMouse(event);
  }
}
