import type { MarkedToken, Tokens } from "marked";
import { joinLines } from "../components/container.ts";
import { wrapTextWithAnsi } from "../text/wrap.ts";
import { block, codeEdges, codeRows, highlighter, languageOf, listItem } from "./blocks.ts";
import { type Grow, growerOf, type Holder } from "./growing-blocks.ts";
import { GrowingCode } from "./growing-code.ts";
import { lex } from "./lex.ts";
import type { Look } from "./theme.ts";

/** Text without any of this is plain paragraphs, and needs no parser. */
const MARKUP = /[*_`~[<&|\\\t@]|:\/\/|www\.|^(?:[ #>+=-]|\d+[.)])| \n/m;
/** Plain text is laid out whole each time, which pays only while it is short. */
const LONGEST_PLAIN = 2000;

/** A top-level block, or one item of a top-level list, since lists can be very long. */
interface Piece {
  token: MarkedToken;
  /** Where it starts in the source, if that is certain. */
  start: number | undefined;
  number?: number;
  gap: boolean;
  lines?: string[];
  code?: { grower: GrowingCode; rows: string[]; laidOut: number };
  grow?: Grow;
}

const nest = (width: number, look: Look, holder: Holder): MarkdownDocument =>
  new MarkdownDocument(width, look, (line) => line, holder);

/** Markdown laid out at one width. When the source grows at its end, only its last blocks are read again. */
export class MarkdownDocument {
  readonly #width: number;
  readonly #look: Look;
  readonly #finish: (line: string) => string;
  readonly #holder: Holder;
  #source = "";
  #settled: string[] = [];
  /** The pieces at the end, which more text may still change. */
  #open: Piece[] = [];

  /** `finish` is applied once to each line. */
  constructor(width: number, look: Look, finish: (line: string) => string, holder: Holder = "page") {
    this.#holder = holder;
    this.#width = Math.max(1, width);
    this.#look = look;
    this.#finish = finish;
  }

  layOut(source: string): string[] {
    const before = this.#source;
    const grew = source.length >= before.length && source.slice(0, before.length) === before;
    this.#source = source;
    if (!grew) this.#forget();
    if (source.length < LONGEST_PLAIN && !MARKUP.test(source)) return this.#plain();
    try {
      if (!this.#extendFence(before.length) && !this.#extendLongBlock()) this.#read();
      return joinLines([this.#settled, ...this.#open.map((piece) => this.#linesOf(piece))]);
    } catch (error) {
      // Quotes or lists nested thousands deep exhaust the stack.
      if (!(error instanceof RangeError)) throw error;
      this.#forget();
      return this.#plain();
    }
  }

  #plain(): string[] {
    const lines = this.#source
      .trim()
      .replace(/\n{3,}/g, "\n\n")
      .split("\n");
    return lines
      .flatMap((line) => (line ? wrapTextWithAnsi(this.#look.prose(line), this.#width) : ""))
      .map(this.#finish);
  }

  #forget(): void {
    this.#settled = [];
    this.#open = [];
  }

  /** Text added to a fence that is still open is code, whatever it says. */
  #extendFence(from: number): boolean {
    const last = this.#open.at(-1);
    if (last?.token.type !== "code" || last.start === undefined || !last.code) return false;
    const { token } = last;
    const body = this.#source.indexOf("\n", last.start) + 1;
    const fence = /^(```|~~~)/.exec(token.raw)?.[0];
    if (!fence || body === 0 || body > from || token.raw.includes(fence, body - last.start)) return false;
    if (this.#source.includes(fence, Math.max(body, from - fence.length))) return false;
    token.text = this.#source.slice(body);
    last.lines = undefined;
    return true;
  }

  #extendLongBlock(): boolean {
    const last = this.#open.at(-1);
    // A block that is read alone knows no link's definition.
    if (last?.start === undefined || this.#open.some(({ token }) => token.type === "def")) return false;
    last.grow ??= growerOf(last, this.#width, this.#look, this.#finish, nest);
    const raw = this.#source.slice(last.start);
    const lines = last.grow?.(raw);
    if (!lines) return false;
    last.token.raw = raw;
    last.lines = this.#withGap(last, lines);
    return true;
  }

  #withGap({ gap }: Piece, lines: string[]): string[] {
    return gap && lines.length > 0 ? [this.#finish("")].concat(lines) : lines;
  }

  #read(): void {
    const [first] = this.#open;
    const from = first?.start ?? 0;
    const tokens = lex(this.#source.slice(from));
    const defines = tokens.some((token) => token.type === "def");
    if (defines && from > 0) {
      // A link's definition reaches back to text that was settled.
      this.#forget();
      this.#read();
      return;
    }
    const pieces = this.#piecesOf(tokens, from, first);
    for (const piece of defines ? [] : pieces) {
      const old = this.#open.find(
        ({ start, token }) => start === piece.start && start !== undefined && token.type === piece.token.type,
      );
      if (old?.token.raw === piece.token.raw && old.token.type !== "code") piece.lines = old.lines;
      if (old?.code?.grower.settled.length) piece.code = old.code;
    }
    const isSettling = (piece: Piece, index: number): boolean =>
      this.#endsWhatCameBefore(piece, pieces[index - 1], index < pieces.length - 1);
    const firstOpen = defines ? 0 : Math.max(0, pieces.findLastIndex(isSettling));
    for (const piece of pieces.splice(0, firstOpen)) for (const line of this.#linesOf(piece)) this.#settled.push(line);
    this.#open = pieces;
  }

  /** More text can still join the last piece to the one before, as when "1" becomes "1." after a list. */
  #endsWhatCameBefore({ start }: Piece, before: Piece | undefined, hasNext: boolean): boolean {
    if (start === undefined) return false;
    return hasNext || (before?.token.type !== "list_item" && this.#source.startsWith("\n\n", start - 2));
  }

  #piecesOf(tokens: MarkedToken[], from: number, first: Piece | undefined): Piece[] {
    const source = this.#source;
    const pieces: Piece[] = [];
    let at: number | undefined = from;
    const add = (token: MarkedToken, followsItem: boolean, number?: number): void => {
      const raw = token.raw.trimEnd();
      const found: number = at === undefined ? -1 : source.indexOf(raw, at);
      const between = source.slice(at, Math.max(0, found));
      const start =
        pieces.length === 0 ? from : found >= 0 && !between.trim() && between.endsWith("\n") ? found : undefined;
      at = found < 0 ? undefined : found + raw.length;
      const blank = between.split("\n").length > 2;
      const apart = followsItem ? blank && this.#holder === "page" : blank || this.#holder !== "item";
      const gap = pieces.length === 0 ? (first?.gap ?? false) : apart;
      pieces.push({ token, start, number, gap });
    };
    for (const token of tokens) {
      if (token.type === "list") {
        const resumed = pieces.length === 0 && from > 0 ? first?.number : undefined;
        for (const [index, item] of token.items.entries())
          add(item, index > 0, token.ordered ? (resumed ?? Number(token.start)) + index : undefined);
      } else if (token.type !== "space") add(token, false);
    }
    return pieces;
  }

  #linesOf(piece: Piece): string[] {
    if (piece.lines) return piece.lines;
    const { token } = piece;
    const [width, look] = [this.#width, this.#look];
    const lines =
      token.type === "code"
        ? this.#code(piece, token)
        : (token.type === "list_item" ? listItem(token, piece.number, width, look) : block(token, width, look)).map(
            this.#finish,
          );
    piece.lines = this.#withGap(piece, lines);
    return piece.lines;
  }

  #code(piece: Piece, token: Tokens.Code): string[] {
    const rowsOf = (lines: string[]): string[] => codeRows(lines, this.#width, this.#look).map(this.#finish);
    piece.code ??= { grower: new GrowingCode(highlighter(languageOf(token), this.#look)), rows: [], laidOut: 0 };
    const { grower, rows, laidOut } = piece.code;
    const tail = rowsOf(grower.update(token.text.trimEnd()));
    for (const row of rowsOf(grower.settled.slice(laidOut))) rows.push(row);
    piece.code.laidOut = grower.settled.length;
    const [top, bottom] = codeEdges(languageOf(token), this.#width, this.#look);
    return [this.#finish(top)].concat(rows, tail, this.#finish(bottom));
  }
}
