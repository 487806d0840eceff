const waiting = new Set<(error: Error) => void>();

function giveUp(): void {
  // On a new turn of the event loop, so that Node asks again if the next extension stalls too.
  for (const reject of waiting)
    setImmediate(reject, new Error("It never finishes loading: it awaits a promise that nothing settles"));
}

/** Node exits without a word when all that is left is a promise that nothing can settle. This makes that an error. */
export function unlessStalled<Value>(work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const end =
      <Outcome>(settle: (outcome: Outcome) => void) =>
      (outcome: Outcome) => {
        if (waiting.delete(fail) && !waiting.size) process.off("beforeExit", giveUp);
        settle(outcome);
      };
    const fail = end(reject);
    if (!waiting.size) process.on("beforeExit", giveUp);
    waiting.add(fail);
    work.then(end(resolve), fail);
  });
}
