/** How many lines may wait to be settled before a cut is tried, and before one is made regardless. */
const TRY_AT = 8;
const FORCE_AT = 80;
const PROBE = 2;

/**
 * Highlights code that grows at its end, without going back over its start. Lines are settled at a point where
 * starting afresh colours the following lines the same, which is not so inside a comment or a string.
 */
export class GrowingCode {
  /** The highlighted lines that will not change. */
  readonly settled: string[] = [];
  readonly #highlight: (code: string) => string[];
  #offset = 0;

  constructor(highlight: (code: string) => string[]) {
    this.#highlight = highlight;
  }

  /** `code` continues what was given before. Returns the lines after the settled ones. */
  update(code: string): string[] {
    const rest = code.slice(this.#offset);
    const styled = this.#highlight(rest);
    const lines = rest.split("\n");
    if (lines.length < TRY_AT || lines.length !== styled.length) return styled;
    const cut = lines.length - 1 - PROBE;
    const probe = lines.slice(cut).join("\n");
    const safe = probe.trim().length > 8 && this.#highlight(probe).every((line, index) => line === styled[cut + index]);
    if (!safe && lines.length < FORCE_AT) return styled;
    for (const line of styled.splice(0, cut)) this.settled.push(line);
    this.#offset = code.length - probe.length;
    return styled;
  }
}
