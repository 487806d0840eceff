import type { FileEntry } from "../protocol/entries.ts";
import type { StoreWriter } from "./store.ts";

/** Lets synchronous callers write to an asynchronous store: in order, in batches, and not at all after a failure. */
export class WriteQueue {
  readonly #writer: Promise<StoreWriter>;
  #waiting: FileEntry[] = [];
  #written: Promise<unknown>;

  constructor(writer: Promise<StoreWriter>) {
    this.#writer = writer;
    this.#written = writer;
    writer.catch(reportedByFlush);
  }

  push(record: FileEntry): void {
    if (this.#waiting.push(record) > 1) return;
    this.#written = this.#written.then(async () => (await this.#writer).append(this.#waiting.splice(0)));
    this.#written.catch(reportedByFlush);
  }

  async flush(): Promise<void> {
    await this.#written;
  }

  async close(): Promise<void> {
    await this.flush().finally(async () => (await this.#writer).release());
  }
}

function reportedByFlush(): void {}
