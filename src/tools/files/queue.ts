import { resolve } from "node:path";
import { localFileInfo, realPathOf } from "../../env/local-paths.ts";

// Shared by all sessions of the process, as the files are. An entry lasts only while its file has work waiting.
const lastInLine = new Map<string, Promise<unknown>>();

/** Runs changes to one file in the order asked, whichever links they reach it through. */
export async function withFileMutationQueue<T>(filePath: string, change: () => Promise<T>): Promise<T> {
  const key = identityOf(resolve(filePath));
  const turn = (lastInLine.get(key) ?? Promise.resolve()).then(
    () => change(),
    () => change(),
  );
  lastInLine.set(key, turn);
  try {
    return await turn;
  } finally {
    if (lastInLine.get(key) === turn) lastInLine.delete(key);
  }
}

function identityOf(path: string): string {
  try {
    const real = realPathOf(path);
    return localFileInfo(real)?.identity ?? real;
  } catch {
    // The change itself reports what is wrong with the path.
    return path;
  }
}
