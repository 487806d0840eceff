// pi's interfaces for running one tool somewhere else, each as a change to an Environment.
import { dirname, join } from "node:path";
import type { Environment, FileInfo } from "../../env/environment.ts";
import type { BashOperations } from "../types.ts";

type Maybe<T> = T | Promise<T>;

export interface ReadOperations {
  readFile(path: string): Promise<Buffer>;
  /** Throws if the file cannot be read, with the code ENOENT if it does not exist. */
  access(path: string): Promise<void>;
  /** Not needed: images are recognised by their content. */
  detectImageMimeType?(path: string): Promise<string | null | undefined>;
  createReadStream?(path: string, options: { signal?: AbortSignal }): AsyncIterable<Uint8Array>;
}

export interface WriteOperations {
  writeFile(path: string, content: string): Promise<void>;
  mkdir(path: string): Promise<void>;
}

export type EditOperations = Pick<ReadOperations, "readFile" | "access"> & Pick<WriteOperations, "writeFile">;

export interface GrepOperations {
  isDirectory(path: string): Maybe<boolean>;
  /** Not needed: ripgrep reads the files. */
  readFile?(path: string): Maybe<string>;
}

export interface FindOperations {
  exists(path: string): Maybe<boolean>;
  glob(pattern: string, cwd: string, options: { ignore: string[]; limit: number }): Maybe<string[]>;
}

export interface LsOperations {
  exists(path: string): Maybe<boolean>;
  stat(path: string): Maybe<{ isDirectory(): boolean }>;
  readdir(path: string): Maybe<string[]>;
}

/** All that these interfaces can tell of a path. */
const existing = (path: string, isFolder = false, size = 0): FileInfo => ({
  kind: isFolder ? "folder" : "file",
  size,
  identity: path,
  changedAt: 0,
});

async function unlessAbsent(look: () => Promise<FileInfo>): Promise<FileInfo | undefined> {
  try {
    return await look();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function withReadOperations(base: Environment, operations: ReadOperations): Environment {
  // A size that is not known is neither small enough to be read in one piece nor too large to be an image.
  const size = operations.createReadStream ? Number.NaN : 0;
  return {
    ...base,
    stat: (path) => unlessAbsent(() => operations.access(path).then(() => existing(path, false, size))),
    readFile: (path) => operations.readFile(path),
    readChunks: (path) => operations.createReadStream?.(path, {}) ?? base.readChunks(path),
  };
}

export function withWriteOperations(base: Environment, operations: WriteOperations): Environment {
  return {
    ...base,
    stat: async () => undefined,
    async writeFile(path, content) {
      await operations.mkdir(dirname(path));
      await operations.writeFile(path, Buffer.from(content).toString());
    },
  };
}

export function withEditOperations(base: Environment, operations: EditOperations): Environment {
  return {
    ...withReadOperations(base, operations),
    async writeFile(path, content) {
      if (!process.getBuiltinModule("node:buffer").isUtf8(content)) {
        throw new Error(`${path} is not UTF-8, the only encoding that this edit tool can write. Nothing was changed.`);
      }
      await operations.writeFile(path, Buffer.from(content).toString());
    },
  };
}

export function withGrepOperations(base: Environment, operations: GrepOperations): Environment {
  return { ...base, stat: (path) => unlessAbsent(async () => existing(path, await operations.isDirectory(path))) };
}

export function withLsOperations(base: Environment, operations: LsOperations): Environment {
  const isFolder = async (path: string): Promise<boolean> => (await operations.stat(path)).isDirectory();
  return {
    ...base,
    hides: undefined,
    stat: async (path) => ((await operations.exists(path)) ? existing(path, await isFolder(path)) : undefined),
    async list(path) {
      const entries = [];
      for (const name of await operations.readdir(path)) {
        entries.push({ name, isFolder: await isFolder(join(path, name)).catch(() => false) });
      }
      return entries;
    },
  };
}

export function withBashOperations(base: Environment, operations: BashOperations): Environment {
  return {
    ...base,
    async exec(command, { cwd, env, onData, signal }) {
      const { exitCode } = await operations.exec(command, cwd, {
        onData,
        signal,
        env: { ...process.env, ...env },
      });
      return exitCode ?? 1;
    },
  };
}
