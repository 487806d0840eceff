// Synchronous calls are several times cheaper, so long work uses them, and lets other work run between slices.
const SLICE_SECONDS = 0.012;
let sliceEnds = 0;

export const isSliceOver = (): boolean => process.uptime() > sliceEnds;

export async function nextSlice(signal?: AbortSignal): Promise<void> {
  await new Promise(setImmediate);
  signal?.throwIfAborted();
  sliceEnds = process.uptime() + SLICE_SECONDS;
}

/** `items.map(step)`, for steps that each call the system. */
export async function mapInSlices<Item, Result>(
  items: Item[],
  step: (item: Item) => Result,
  signal: AbortSignal,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    if (results.length % 32 === 0 && isSliceOver()) await nextSlice(signal);
    results.push(step(item));
  }
  return results;
}
