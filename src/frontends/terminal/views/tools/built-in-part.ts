import { Cached } from "../../../../tui/components/cached.ts";
import { body, heading } from "./built-in.ts";
import type { ShownCall } from "./call.ts";
import type { FileChange } from "./file-change.ts";

/** A built-in tool's heading or result as a component, for an extension that wraps the tool. */
export class BuiltInPart extends Cached {
  readonly #draw: (width: number) => string[];

  constructor(part: "call" | "result", call: ShownCall, expanded: boolean, change?: FileChange) {
    super();
    this.#draw = (width) => (part === "call" ? heading : body)(call, Math.max(4, width), expanded, change);
  }

  protected layOut(width: number): readonly string[] {
    return this.#draw(width);
  }
}
