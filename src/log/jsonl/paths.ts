import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir, resolvePath } from "../../disk/paths.ts";
import type { SessionHeader } from "../../protocol/entries.ts";
import { readHeader } from "./read.ts";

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

/** The id in a file name that `sessionPath` made. */
export function idInName(path: string): string | undefined {
  return /\dZ_([\w.-]+)\.jsonl$/.exec(path)?.[1];
}

/** Several projects may share a folder. Without `cwd`, a session of any of them will do. */
const isOfProject = (header: SessionHeader, cwd?: string): boolean => !cwd || !header.cwd || header.cwd === cwd;

/** The session file in `dir` that changed last. */
export function findMostRecentSession(dir: string, cwd?: string): string | undefined {
  return sessionFilesIn(dir)
    .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .find(({ path }) => {
      const header = readHeader(path);
      // A damaged header must not make the user's latest work vanish.
      return header ? isOfProject(header, cwd) : idInName(path) !== undefined;
    })?.path;
}

export function findSessionFile(dir: string, id: string, cwd?: string): string | undefined {
  const files = sessionFilesIn(dir);
  // A name nearly always ends with the id, so those files are opened first.
  return [...files.filter((path) => idInName(path) === id), ...files].find((path) => {
    const header = readHeader(path);
    return header ? header.id === id && isOfProject(header, cwd) : idInName(path) === id;
  });
}
