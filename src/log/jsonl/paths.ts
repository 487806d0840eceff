import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir, resolvePath } from "../../disk/paths.ts";
import type { SessionHeader } from "../../protocol/entries.ts";
import { parseRecord } from "./parse.ts";

export function getDefaultSessionDir(cwd: string, agentDir: string = getAgentDir()): string {
  const name = resolvePath(cwd)
    .replace(/^[/\\]/, "")
    .replace(/[/\\:]/g, "-");
  return join(resolvePath(agentDir), "sessions", `--${fitted(name)}--`);
}

/** File systems allow a name 255 bytes, which a deep path, or one of 85 Chinese characters, passes. */
function fitted(name: string): string {
  if (Buffer.byteLength(name) <= 251) return name;
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(name).digest("hex");
  return `${hash.slice(0, 12)}-${[...name].slice(-56).join("")}`;
}

export function sessionPath(dir: string, header: SessionHeader): string {
  return join(dir, `${header.timestamp.replace(/[^\w-]/g, "-")}_${header.id}.jsonl`);
}

export function sessionFilesIn(dir: string): string[] {
  if (!existsSync(dir)) return [];
  const prefix = join(dir, "/");
  return readdirSync(dir).flatMap((name) => (name.endsWith(".jsonl") ? prefix + name : []));
}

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
    const record = parseRecord(readBytes(path, 0, 16_384).toString().trimStart().split("\n", 1)[0] ?? "");
    return record?.type === "session" && typeof record.id === "string" ? record : undefined;
  } catch {
    return undefined;
  }
}

/** The id in a file name that `sessionPath` made. */
export function idInName(path: string): string | undefined {
  return /\dZ_([\w.-]+)\.jsonl$/.exec(path)?.[1];
}

/** The session file in `dir` that changed last. Several projects may share a folder, so `cwd` narrows the choice. */
export function findMostRecentSession(dir: string, cwd?: string): string | undefined {
  return sessionFilesIn(dir)
    .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .find(({ path }) => {
      const header = readHeader(path);
      // A damaged header must not make the user's latest work vanish.
      return header ? !cwd || !header.cwd || header.cwd === cwd : idInName(path) !== undefined;
    })?.path;
}

export function findSessionFile(dir: string, id: string, cwd?: string): string | undefined {
  const files = sessionFilesIn(dir);
  // A name nearly always ends with the id, so those files are opened first.
  return [...files.filter((path) => idInName(path) === id), ...files].find((path) => {
    const header = readHeader(path);
    return header ? header.id === id && (!cwd || !header.cwd || header.cwd === cwd) : idInName(path) === id;
  });
}
