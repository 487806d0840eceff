import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../contract.ts";

/** Reads an SGR mouse report, in the coordinates of a screen of the given size. */
export function parseMouse(data: string, width: number, height: number): TuiMouseEvent | undefined {
  const report = /^\x1b\[<(\d+);(\d+);(\d+)[Mm]$/.exec(data);
  if (!report) return undefined;
  const [code = 0, column = 1, row = 1] = report.slice(1).map(Number);
  const wheel = (code & 64) !== 0;
  const button = code >= 64 ? "none" : ((["left", "middle", "right"] as const)[code & 3] ?? "none");
  const motion = button === "none" ? "move" : "drag";
  const edge = data.endsWith("m") ? "release" : "press";
  const [x, y] = [column - 1, row - 1];
  return {
    type: wheel ? "wheel" : code & 32 ? motion : edge,
    wheelDelta: wheel ? ([-1, 1][code & 3] ?? 0) : undefined,
    button,
    x,
    y,
    screenX: x,
    screenY: y,
    width,
    height,
    shift: (code & 4) !== 0,
    alt: (code & 8) !== 0,
    ctrl: (code & 16) !== 0,
  };
}

export type Rectangle = Record<"x" | "y" | "width" | "height", number>;

/** A component and where it lies. */
export interface Region extends Rectangle {
  component: Component;
}

/** An answer to a mouse event, with the screen region of the component that gave it. */
export interface MouseAnswer extends TuiMouseEventResult {
  target: Region;
}

export function covers(region: Region, x: number, y: number): boolean {
  return x >= region.x && x < region.x + region.width && y >= region.y && y < region.y + region.height;
}

/** Passes an event to the component of a region, which is given in the event's own coordinates. */
export function sendMouse({ component, x, y, width, height }: Region, event: TuiMouseEvent): MouseAnswer | undefined {
  const local = { ...event, x: event.x - x, y: event.y - y, width, height };
  const result = component.handleMouse?.(local);
  if (!result?.handled && !result?.capture && !result?.focus) return undefined;
  const target = { component, x: event.screenX - local.x, y: event.screenY - local.y, width, height };
  return { target, ...result, handled: true };
}
