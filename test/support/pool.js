// Starting a worker takes longer than many a file's tests. So one runs the next file too, if `reuse.ts` finds it fit.
import { ForksPoolWorker } from "vitest/node";

class ReusedWorker extends ForksPoolWorker {
  name = "reused";
  #fit = false;

  async start() {
    await super.start();
    this.on("message", (message) => {
      if (message === "fit") this.#fit = true;
    });
  }

  send(message) {
    if (message.type === "run") this.#fit = false;
    super.send(message);
  }

  canReuse() {
    return this.#fit;
  }
}

export const reusedWorkers = { name: "reused", createPoolWorker: (options) => new ReusedWorker(options) };
