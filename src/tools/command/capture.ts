import { formatSize } from "../truncate.ts";
import { cleanOutput } from "./clean.ts";

const HEAD_BYTES = 15 * 1024 ** 2;
const TAIL_BYTES = 1024 ** 2;
/** Of the middle of a longer output, only the pieces that tell of a failure are kept, up to this much. */
const MIDDLE_BYTES = 1024 ** 2;
const SCANNED_BYTES = 128 * 1024 ** 2;
const FAILURE = /FAIL|ERROR|[Ee]rror[:[]|panic|not ok|Traceback/;

/** A command's output in bounded memory. */
export class Capture {
  totalBytes = 0;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #middleBytes = 0;
  #skipped = 0;
  #whole = true;

  /** Whether nothing had to be dropped. */
  get whole(): boolean {
    return this.#whole;
  }

  add(chunk: Buffer): void {
    const inHead = this.totalBytes < HEAD_BYTES;
    this.totalBytes += chunk.length;
    (inHead ? this.#head : this.#tail).push(chunk);
    if (!inHead) this.#tailBytes += chunk.length;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) > TAIL_BYTES) this.#pass(this.#tail.shift() as Buffer);
  }

  #pass(chunk: Buffer): void {
    this.#tailBytes -= chunk.length;
    const worthScanning = this.#middleBytes < MIDDLE_BYTES && this.totalBytes < SCANNED_BYTES;
    if (worthScanning && FAILURE.test(chunk.toString("latin1"))) {
      this.#head.push(this.#gap(), chunk);
      this.#middleBytes += chunk.length;
      this.#skipped = 0;
    } else {
      this.#skipped += chunk.length;
      this.#whole = false;
    }
  }

  #gap(): Buffer {
    return Buffer.from(this.#skipped ? `\n[… ${formatSize(this.#skipped)} of output not kept …]\n` : "");
  }

  /** All that was kept, cleaned. */
  text(): string {
    return cleanOutput(Buffer.concat([...this.#head, this.#gap(), ...this.#tail]).toString());
  }

  /** The last bytes, cleaned, for showing progress. */
  recent(bytes: number): string {
    const chunks = this.#tail.length > 0 ? this.#tail : this.#head;
    let first = chunks.length;
    for (let size = 0; first > 0 && size < bytes; ) size += chunks[--first]?.length ?? 0;
    return cleanOutput(Buffer.concat(chunks.slice(first)).subarray(-bytes).toString());
  }
}
