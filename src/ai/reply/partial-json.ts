const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", "/": "/" };
const STRING_PIECE = /[^"\\]+|"|\\u[\da-fA-F]{4}|\\(?!u[\da-fA-F]{0,3}$)./sy;
const TOKEN = /[\w.+-]+|\s+|./sy;

/** An open container, and the place in it that the next value takes. An object has none until its key is read. */
type Frame = { container: any; slot: string | number | undefined };

/** Reads JSON that arrives in pieces, each character once, and never throws. */
export class PartialJson {
  readonly #root: unknown[] = [];
  readonly #open: Frame[] = [];
  #frame: Frame = { container: this.#root, slot: 0 };
  /** The string being read. */
  #string: string | undefined;
  /** A word or an escape that the last piece ended in. */
  #tail = "";

  /** What has been read so far. Later pieces go on changing it. */
  get value(): unknown {
    return this.#root[0];
  }

  append(piece: string): void {
    const text = this.#tail + piece;
    let at = 0;
    while (at < text.length) {
      const pattern = this.#string === undefined ? TOKEN : STRING_PIECE;
      pattern.lastIndex = at;
      const token = pattern.exec(text)?.[0];
      if (!token) break;
      if (this.#string !== undefined) this.#extendString(token);
      else if (!/^[\w.+-]/.test(token)) this.#punctuate(token);
      else {
        const word = parseWord(token);
        if (word !== undefined) this.#place(word);
        // More digits may follow. No real word is this long, and rereading one would cost quadratic time.
        if (at + token.length === text.length && token.length < 400) break;
        this.#advance();
      }
      at += token.length;
    }
    this.#tail = text.slice(at);
    if (this.#string !== undefined) this.#place(this.#string);
  }

  #extendString(token: string): void {
    if (token !== '"') {
      this.#string += token[0] === "\\" ? unescaped(token) : token;
      return;
    }
    if (this.#frame.slot === undefined) this.#frame.slot = this.#string;
    else {
      this.#place(this.#string);
      this.#advance();
    }
    this.#string = undefined;
  }

  #punctuate(mark: string): void {
    if (mark === '"') this.#string = "";
    else if (mark === "{" || mark === "[") {
      const frame = mark === "{" ? { container: {}, slot: undefined } : { container: [], slot: 0 };
      this.#place(frame.container);
      this.#advance();
      this.#open.push(this.#frame);
      this.#frame = frame;
    } else if (mark === "}" || mark === "]") this.#frame = this.#open.pop() ?? this.#frame;
  }

  #place(value: unknown): void {
    const { container, slot } = this.#frame;
    if (slot !== undefined && slot !== "__proto__") container[slot] = value;
  }

  #advance(): void {
    const { container } = this.#frame;
    this.#frame.slot = Array.isArray(container) ? container.length : undefined;
  }
}

function unescaped(token: string): string {
  if (token.length === 6) return String.fromCharCode(Number.parseInt(token.slice(2), 16));
  return ESCAPES[token.charAt(1)] ?? token;
}

function parseWord(word: string): unknown {
  if (word === "null") return null;
  if (word === "true" || word === "false") return word === "true";
  return Number.isFinite(Number(word)) ? Number(word) : undefined;
}

/** The object that a beginning of JSON text describes so far. */
export function parseStreamingJson<Value = Record<string, unknown>>(text = ""): Value {
  const parser = new PartialJson();
  parser.append(text);
  return (parser.value ?? {}) as Value;
}
