// Synchronous calls are several times cheaper, so long work uses them, and lets other work run between slices.
const SLICE_SECONDS = 0.012;
let sliceEnds = 0;

export const isSliceOver = (): boolean => process.uptime() > sliceEnds;

export async function nextSlice(signal?: AbortSignal): Promise<void> {
  await new Promise(setImmediate);
  signal?.throwIfAborted();
  sliceEnds = process.uptime() + SLICE_SECONDS;
}
