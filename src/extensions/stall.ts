const waiting = new Set<(error: Error) => void>();

function forget(reject: (error: Error) => void): void {
  if (waiting.delete(reject) && waiting.size === 0) process.off("beforeExit", giveUp);
}

function giveUp(): void {
  for (const reject of waiting) {
    forget(reject);
    // On a new turn of the event loop, so that Node asks again if the next extension stalls too.
    setImmediate(reject, new Error("It never finishes loading: it awaits a promise that nothing settles"));
  }
}

/** Node exits without a word when all that is left is a promise that nothing can settle. This makes that an error. */
export function unlessStalled<Value>(work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    if (waiting.size === 0) process.on("beforeExit", giveUp);
    waiting.add(reject);
    work.then(resolve, reject).then(() => forget(reject));
  });
}
