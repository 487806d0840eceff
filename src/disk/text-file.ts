import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** The encoding that a byte-order mark declares. */
export function declaredEncoding({ 0: first, 1: second }: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

const decoders: Record<string, InstanceType<typeof TextDecoder>> = {};

/** Text without its byte-order mark. Windows PowerShell writes UTF-16 wherever output is redirected. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = declaredEncoding(bytes);
  decoders[encoding] ??= new TextDecoder(encoding);
  return decoders[encoding].decode(bytes);
}

/** A file's text, or `undefined` where there is no such file. */
export function readText(path: string): string | undefined {
  // Most files that start-up looks for are absent, and a thrown ENOENT costs more than asking first.
  if (!existsSync(path)) return undefined;
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A sub-agent in a command does without the files that the sandbox hides, such as its parent's keys.
    if (process.env.REIN_SANDBOXED && (code === "EACCES" || code === "EPERM")) return undefined;
    // Node names no path in this one error. Docker makes such a folder when it is to mount a file that is absent.
    if (code !== "EISDIR") throw error;
    throw new Error(`${path} is a folder, where a file was expected. Remove it, or put the file in its place.`);
  }
}

/** On a full disk it is the write that fails, and for that Node names no file. */
export function namingPath(error: unknown, path: string): unknown {
  if (error instanceof Error && !("path" in error)) error.message += ` '${path}'`;
  return error;
}

/** Replaces a file in one step, through any symlink. A new file and new folders are private to the user. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new Error(`${path} is not a regular file, so it was not written.`);
  const target = existing ? realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.${Math.random().toString(36).slice(2)}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, content, { flag: "wx", flush: true, mode: mode ?? 0o600 });
    // Given at creation, the old mode would lose what the umask takes away.
    if (existing && !mode) chmodSync(temporary, existing.mode);
    renameSync(temporary, target);
  } catch (error) {
    throw namingPath(error, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** The same for a file about running processes. It means nothing after a restart, so nobody waits for the disk. */
export function writeUnflushed(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, content, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
