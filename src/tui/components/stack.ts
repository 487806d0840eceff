import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../contract.ts";
import { covers, type Region, sendMouse } from "../input/mouse.ts";
import { truncateToWidth } from "../text/slice.ts";
import { padToWidth, visibleWidth } from "../text/width.ts";
import { Container } from "./container.ts";

type Viewport = { width: number; height: number };

/** As in CSS's flexible boxes. */
export interface StackEntryOptions {
  basis?: number | "auto";
  grow?: number;
  shrink?: number;
  minSize?: number;
  maxSize?: number;
  visible?: (viewport: Viewport) => boolean;
}

export interface StackEntry extends StackEntryOptions {
  component: Component;
}

export type StackChild = Component | StackEntry;

export interface StackOptions {
  gap?: number;
  align?: "stretch" | "start" | "center" | "end";
}

interface Part extends StackEntry {
  start: number;
  size: number;
}

/** Hands out or takes back one cell at a time, each from the part that has had least for its weight. */
function distribute(parts: Part[], free: number): void {
  const step = Math.sign(free);
  const shares = parts.map((part) => ({
    part,
    moved: 0,
    weight: step > 0 ? (part.grow ?? 0) : (part.shrink ?? 1) * part.size,
  }));
  const canMove = (part: Part): boolean => (step > 0 ? part.size !== part.maxSize : part.size > (part.minSize ?? 0));
  for (let left = Math.abs(free); left > 0; left--) {
    const [next] = shares
      .filter(({ part, weight }) => weight > 0 && canMove(part))
      .sort((a, b) => (a.moved + 1) / a.weight - (b.moved + 1) / b.weight);
    if (!next) return;
    next.moved++;
    next.part.size += step;
  }
}

export abstract class Stack extends Container {
  protected readonly stackOptions: StackOptions;
  /** Where the last `render` put each child. */
  protected regions: Region[] = [];
  readonly #entries = new WeakMap<Component, StackEntryOptions>();

  constructor(children: StackChild[] = [], options: StackOptions = {}) {
    super();
    this.stackOptions = options;
    for (const child of children) {
      if ("render" in child) this.addChild(child);
      else this.addChild(child.component, child);
    }
  }

  override addChild(component: Component, options: StackEntryOptions = {}): void {
    super.addChild(component);
    this.#entries.set(component, options);
  }

  /** Shares out `space` along the stack. Without one, every child gets the size that it asks for. */
  allocate(space: number | undefined, measure: (component: Component) => number, viewport: Viewport): Part[] {
    const { gap = 0 } = this.stackOptions;
    const parts = this.children.flatMap((component): Part | [] => {
      const entry = this.#entries.get(component) ?? {};
      if (entry.visible?.(viewport) === false) return [];
      const flexible = space === undefined && entry.grow;
      const wanted = typeof entry.basis === "number" && !flexible ? entry.basis : measure(component);
      const size = Math.max(entry.minSize ?? 0, Math.min(wanted, entry.maxSize ?? wanted));
      return { ...entry, component, start: 0, size };
    });
    const taken = parts.reduce((sum, { size }) => sum + size + gap, -gap);
    if (space !== undefined) distribute(parts, space - taken);
    let start = 0;
    for (const part of parts) {
      part.start = start;
      start += part.size + gap;
    }
    return parts;
  }

  override handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    const region = this.regions.find((candidate) => covers(candidate, event.x, event.y));
    return region && sendMouse(region, event);
  }
}

const unbounded = (width: number): Viewport => ({ width, height: Number.MAX_SAFE_INTEGER });

export class VStack extends Stack {
  override render(width: number): string[] {
    const parts = this.allocate(undefined, (component) => component.render(width).length, unbounded(width));
    this.regions = parts.map(({ component, start, size }) => ({ component, x: 0, y: start, width, height: size }));
    const lines: string[] = [];
    for (const { component, start, size } of parts) {
      const own = component.render(width);
      while (lines.length < start + size) lines.push(own[lines.length - start] ?? "");
    }
    return lines;
  }
}

export class HStack extends Stack {
  columns(width: number, viewport: Viewport): Part[] {
    const widest = (component: Component): number =>
      component.render(width).reduce((most, line) => Math.max(most, visibleWidth(line)), 0);
    return this.allocate(width, widest, viewport).filter(({ size }) => size > 0);
  }

  override render(width: number): string[] {
    const parts = this.columns(width, unbounded(width));
    const blocks = parts.map(({ component, size }) => component.render(size));
    const height = Math.max(0, ...blocks.map((block) => block.length));
    const { align } = this.stackOptions;
    const shareAbove = align === "end" ? 1 : align === "center" ? 0.5 : 0;
    const tops = blocks.map((block) => Math.floor((height - block.length) * shareAbove));
    this.regions = parts.map(({ component, start, size }, at) => ({
      component,
      x: start,
      y: tops[at] ?? 0,
      width: size,
      height,
    }));
    const lowered = blocks.map((block, at) => [...new Array(tops[at]).fill(""), ...block]);
    return joinColumns(parts, lowered, height);
  }
}

export function joinColumns(parts: Part[], blocks: (readonly string[])[], height: number): string[] {
  return Array.from({ length: height }, (_, row) => {
    let line = "";
    for (const [at, { start, size }] of parts.entries()) {
      line = `${padToWidth(line, start)}${truncateToWidth(blocks[at]?.[row] ?? "", size, "")}\x1b[0m`;
    }
    return line;
  });
}
