import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { getPackageDir, messageOf } from "rein-agent";
import type { Answer, Ending, GuestMessage, Job, Output } from "./guest.ts";

export interface ScriptHost {
  call(name: string, args: any[]): Promise<unknown>;
  print(output: Output): void;
  signal: AbortSignal;
}

// Node's types leave this global to the DOM's.
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const DEFAULT_WORKERS = 8;
const SLOT_WAIT_MS = 60_000;
/** Threads and their memory belong to the process, so this one limit is shared by its sessions. */
const slots = { taken: 0, waiting: new Set<() => void>() };
/** Shared by the threads, so that the interpreter is optimised once. */
let wasm: object | undefined;

function takeSlot(signal: AbortSignal): Promise<void> {
  const limit = Math.max(1, Number(process.env.PI_CODEMODE_MAX_WORKERS) || DEFAULT_WORKERS);
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      clearTimeout(timer);
      slots.waiting.delete(take);
    };
    const take = (): void => {
      leave();
      slots.taken++;
      resolve();
    };
    const giveUp = (reason: unknown): void => {
      leave();
      reject(reason);
    };
    const busy = `It did not start, because ${limit} other scripts are running. PI_CODEMODE_MAX_WORKERS sets that limit.`;
    const timer = setTimeout(giveUp, SLOT_WAIT_MS, new Error(busy));
    signal.addEventListener("abort", () => giveUp(signal.reason));
    if (slots.taken < limit) take();
    else slots.waiting.add(take);
  });
}

function freeSlot(): void {
  slots.taken--;
  slots.waiting.values().next().value?.();
}

/** Runs a script to its end, or until the signal stops it. It never rejects. */
export async function runInThread(job: Job, { call, print, signal }: ScriptHost): Promise<Ending> {
  const failure = (error: unknown): Ending => ({ type: "failed", error: messageOf(error) });
  try {
    signal.throwIfAborted();
    wasm ??= new WebAssembly.Module(readFileSync(join(getPackageDir(), "dist/quickjs.wasm")));
    await takeSlot(signal);
  } catch (error) {
    return failure(error);
  }
  const file = join(getPackageDir(), "dist/codemode-worker.cjs");
  const worker = new Worker(file, { workerData: { job, wasm }, execArgv: [], env: {} }).on("exit", freeSlot);
  const answer = (message: Answer): void => worker.postMessage(JSON.stringify(message));
  const ending = await new Promise<Ending>((resolve) => {
    signal.addEventListener("abort", () => resolve(failure(signal.reason)));
    worker.on("error", (error) => resolve(failure(error)));
    worker.on("exit", () => resolve(failure("Its thread ended early.")));
    worker.on("message", (message: GuestMessage) => {
      if (signal.aborted) return resolve(failure(signal.reason));
      if (message.type === "done" || message.type === "failed") return resolve(message);
      if (message.type !== "call") return print(message);
      const { id, name, args } = message;
      call(name, args)
        .then((value) => answer({ id, value }))
        .catch((error) => answer({ id, failure: messageOf(error) }));
    });
  });
  void worker.terminate();
  return ending;
}
