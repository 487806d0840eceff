import { closeSync, openSync, readSync } from "node:fs";
import type { SessionHeader } from "../../protocol/entries.ts";
import { isHeader, parseRecord } from "./parse.ts";

/** Bytes `start` to `end` of a file given by path or descriptor; fewer where the file is shorter. */
export function readBytes(file: string | number, start: number, end: number, into?: Buffer): Buffer {
  const fd = typeof file === "string" ? openSync(file, "r") : file;
  try {
    const buffer = into ?? Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(fd, buffer, 0, end - start, start));
  } finally {
    if (fd !== file) closeSync(fd);
  }
}

/** The header of a session file; `undefined` where it is damaged or the file cannot be read. */
export function readHeader(path: string): SessionHeader | undefined {
  try {
    const [firstLine = ""] = readBytes(path, 0, 16_384).toString().trimStart().split("\n", 1);
    const record = parseRecord(firstLine);
    return isHeader(record) ? record : undefined;
  } catch {
    return undefined;
  }
}
