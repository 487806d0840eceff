import type { Component, OverlayHandle, OverlayOptions, SizeValue, TUI } from "../contract.ts";
import type { Region } from "../input/mouse.ts";
import { compositeTuiLine } from "../text/slice.ts";

interface Overlay {
  component: Component;
  options: OverlayOptions;
  hidden: boolean;
  /** Who had the keyboard before. */
  previous: Component | null;
  region?: Region;
}

function cells(size: SizeValue | undefined, whole: number): number | undefined {
  return typeof size === "string" ? Math.floor((Number.parseFloat(size) * whole) / 100) : size;
}

/** Where something of `size` starts on one axis, between the margins `low` and `high`. */
function position(
  wanted: SizeValue | undefined,
  share: number,
  offset: number,
  size: number,
  low: number,
  high: number,
): number {
  const free = Math.max(0, high - low - size);
  const start = typeof wanted === "number" ? wanted : low + (cells(wanted, free) ?? Math.floor(free * share));
  return Math.max(low, Math.min(low + free, start + offset));
}

function place({ component, options }: Overlay, columns: number, rows: number): [Region, readonly string[]] {
  const { margin = 0, anchor = "center", offsetX = 0, offsetY = 0 } = options;
  const sides = typeof margin === "number" ? { top: margin, right: margin, bottom: margin, left: margin } : margin;
  const { top = 0, right = 0, bottom = 0, left = 0 } = sides;
  const wanted = Math.max(cells(options.width, columns) ?? 80, options.minWidth ?? 0);
  const width = Math.max(1, Math.min(wanted, columns - left - right));
  const most = Math.max(1, Math.min(cells(options.maxHeight, rows) ?? rows, rows - top - bottom));
  const lines = component.render(width).slice(0, most);
  const share = (start: string, end: string): number => (anchor.includes(start) ? 0 : anchor.includes(end) ? 1 : 0.5);
  const x = position(options.col, share("left", "right"), offsetX, width, left, columns - right);
  const y = position(options.row, share("top", "bottom"), offsetY, lines.length, top, rows - bottom);
  return [{ component, x, y, width, height: lines.length }, lines];
}

/** The components that float over the screen, back to front, and how the keyboard passes among them. */
export class Overlays {
  readonly #tui: TUI;
  #stack: Overlay[] = [];

  constructor(tui: TUI) {
    this.#tui = tui;
  }

  get visible(): Overlay[] {
    const { columns, rows } = this.#tui.terminal;
    return this.#stack.filter(({ hidden, options }) => !hidden && options.visible?.(columns, rows) !== false);
  }

  show(component: Component, options: OverlayOptions = {}): OverlayHandle {
    const tui = this.#tui;
    const overlay: Overlay = { component, options, hidden: false, previous: tui.getFocusedComponent() };
    const isFocused = (): boolean => tui.getFocusedComponent() === component;
    const focus = (): void => {
      if (!this.visible.includes(overlay)) return;
      this.#stack = [...this.#stack.filter((other) => other !== overlay), overlay];
      tui.setFocus(component);
    };
    const setHidden = (hidden: boolean): void => {
      overlay.hidden = hidden;
      if (hidden) this.#yieldFocus(overlay);
      else if (!options.nonCapturing) focus();
      tui.requestRender();
    };
    this.#stack.push(overlay);
    setHidden(false);
    return {
      focus,
      isFocused,
      setHidden,
      isHidden: () => overlay.hidden,
      hide: () => this.remove(overlay),
      unfocus: (choice) => (choice ? tui.setFocus(choice.target) : this.#yieldFocus(overlay)),
      getBounds: () => {
        const region = this.visible.includes(overlay) ? overlay.region : undefined;
        return region && { row: region.y, col: region.x, width: region.width, height: region.height };
      },
    };
  }

  remove(overlay: Overlay | undefined = this.#stack.at(-1)): void {
    if (!overlay) return;
    this.#stack = this.#stack.filter((other) => other !== overlay);
    for (const other of this.#stack) if (other.previous === overlay.component) other.previous = overlay.previous;
    this.#yieldFocus(overlay);
    this.#tui.requestRender();
  }

  /** An overlay that a resize has hidden must not keep the keyboard. */
  checkFocus(): void {
    for (const overlay of this.#stack) if (!this.visible.includes(overlay)) this.#yieldFocus(overlay);
  }

  invalidate(): void {
    for (const { component } of this.#stack) component.invalidate?.();
  }

  /** Draws them over `lines`, of which the one at `top` is the screen's first. */
  drawOver(lines: string[], top: number): void {
    const { columns, rows } = this.#tui.terminal;
    for (const overlay of this.visible) {
      const [region, own] = place(overlay, columns, rows);
      overlay.region = region;
      while (lines.length < top + region.y + region.height) lines.push("");
      own.forEach((line, index) => {
        const row = top + region.y + index;
        lines[row] = compositeTuiLine(lines[row] ?? "", line, region.x, region.width, columns);
      });
    }
  }

  #yieldFocus(overlay: Overlay): void {
    if (this.#tui.getFocusedComponent() !== overlay.component) return;
    const next = this.visible.findLast((other) => other !== overlay && !other.options.nonCapturing);
    this.#tui.setFocus(next?.component ?? overlay.previous);
  }
}
