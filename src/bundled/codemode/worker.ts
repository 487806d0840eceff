// The thread that runs one script, so that an endless loop neither freezes Rein nor outlives an abort.
import { parentPort, workerData } from "node:worker_threads";
import { QuickJS } from "quickjs-wasi";
import { GUEST, type GuestMessage, type Job } from "./guest.ts";

const MEMORY_BYTES = 256 * 1024 * 1024;
const OUTPUT = { characters: 16_777_216, items: 100_000 };

function post(message: GuestMessage): void {
  parentPort?.postMessage(message);
  // In a worker this ends the thread alone. A script cannot catch it and go on.
  if (message.type === "done" || message.type === "failed") process.exit();
}

const fail = (error: string, stack?: string): void => post({ type: "failed", error, stack });

async function run({ code, setup, computeMs }: Job, wasm: object): Promise<void> {
  let { characters, items } = OUTPUT;
  let unanswered = 0;
  let remainingMs = computeMs;
  let deadline = Infinity;
  const vm = await QuickJS.create({
    wasm,
    memoryLimit: MEMORY_BYTES,
    interruptHandler() {
      if (performance.now() > deadline) {
        fail(
          `It computed for ${computeMs / 1000} s without ending. For longer, start it with // @options: {"timeout_ms": …}`,
        );
      }
      return false;
    },
  });

  const send = vm.newFunction("send", (json) => {
    const message: GuestMessage = JSON.parse(json.toString());
    if (message.type === "call") unanswered++;
    if ("text" in message) {
      characters -= message.text.length;
      if (characters < 0 || --items < 0) {
        fail(
          `It printed more than ${OUTPUT.characters} characters or ${OUTPUT.items} items. Write large data to a file.`,
        );
      }
    }
    post(message);
    return vm.undefined;
  });

  function advance(enter: () => void): void {
    deadline = performance.now() + remainingMs;
    try {
      enter();
      vm.executePendingJobs();
    } catch (error) {
      fail(`${(error as Error).name}: ${(error as Error).message}`, (error as Error).stack);
    }
    remainingMs = deadline - performance.now();
    if (unanswered === 0) fail("It waits for a promise that nothing will settle. Scripts have no timers.");
  }

  advance(() => {
    const script = vm.evalCode(`(async () => {${code}\n})`, "script");
    const answer = vm.callFunction(vm.evalCode(GUEST, "globals"), vm.undefined, send, vm.newString(setup), script);
    parentPort?.on("message", (json: string) => {
      unanswered--;
      advance(() => vm.newString(json).consume((text) => vm.callFunction(answer, vm.undefined, text).dispose()));
    });
  });
}

void run(workerData.job, workerData.wasm);
