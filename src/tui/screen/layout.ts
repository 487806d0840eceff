import { ScrollView } from "../components/scroll-view.ts";
import { HStack, joinColumns, Stack } from "../components/stack.ts";
import type { Component } from "../contract.ts";
import type { Region } from "../input/mouse.ts";
import { findCursor } from "./line.ts";

export interface Layout {
  viewport: { width: number; height: number };
  /** Filled with where each component landed, outer before inner. */
  regions: Region[];
  requestRender: () => void;
}

/** Exactly `region.height` lines of a component. Stacks share the space out, and scroll views show a part. */
export function layOut(region: Region, layout: Layout): string[] {
  const { component, width, height } = region;
  let lines: string[];
  if (height <= 0 || width <= 0) lines = [];
  else if (component instanceof Stack) lines = layOutStack(component, region, layout);
  else if (component instanceof ScrollView) {
    layout.regions.push(region);
    lines = component.window(width, height, layout.requestRender);
  } else lines = crop(region, component.render(width), layout);
  while (lines.length < height) lines.push("");
  return lines;
}

/** What is too tall loses its end, unless the cursor is there. */
function crop(region: Region, all: readonly string[], layout: Layout): string[] {
  const skipped = all.length > region.height ? Math.max(0, (findCursor(all)?.row ?? 0) + 1 - region.height) : 0;
  layout.regions.push({ ...region, y: region.y - skipped, height: region.height + skipped });
  return all.slice(skipped, skipped + region.height);
}

function layOutStack(stack: Stack, region: Region, layout: Layout): string[] {
  if (stack instanceof HStack) {
    const parts = stack.columns(region.width, layout.viewport);
    const blocks = parts.map(({ component, start, size }) =>
      layOut({ ...region, component, x: region.x + start, width: size }, layout),
    );
    return joinColumns(parts, blocks, region.height);
  }
  // Measuring a component renders it; once a frame is enough.
  const rendered = new Map<Component, readonly string[]>();
  const measure = (component: Component): number => {
    const own = component.render(region.width);
    if (!(component instanceof Stack || component instanceof ScrollView)) rendered.set(component, own);
    return own.length;
  };
  const lines: string[] = [];
  for (const { component, start, size } of stack.allocate(region.height, measure, layout.viewport)) {
    const part = { ...region, component, y: region.y + start, height: size };
    const own = rendered.get(component);
    while (lines.length < start) lines.push("");
    lines.push(...(own ? crop(part, own, layout) : layOut(part, layout)));
  }
  return lines.slice(0, region.height);
}
