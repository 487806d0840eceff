import { spaces } from "../../../tui/text/width.ts";
import { hang, marked, View } from "../views/view.ts";

export type Tone = "info" | "warning" | "error";

const MARKS = { info: "", warning: "! ", error: "✗ " };

/** Lines from Rein itself, such as a command's report. `draw` runs again for a new width or theme. */
export class Report extends View {
  readonly #draw: (width: number) => readonly string[];

  constructor(draw: (width: number) => readonly string[], outputPad: number) {
    super(outputPad);
    this.#draw = draw;
  }

  protected layOut(width: number): readonly string[] {
    return ["", ...hang(this.#draw(Math.max(1, width - 2 * this.pad)), spaces(this.pad))];
  }
}

export function noticeLines(text: string, tone: Tone, width: number): string[] {
  const color = tone === "info" ? "muted" : tone;
  const mark = MARKS[tone] ?? "";
  return marked(mark, text, color, width);
}
