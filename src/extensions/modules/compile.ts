// One cache file for each module: its source, the transformed code, and V8's bytecode. An entry is used only if the
// source in it equals the file's, so nothing depends on times or on a hash, and an edit replaces the entry.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readBytecode } from "../../disk/bytecode.ts";
import { cacheDir } from "../../disk/paths.ts";
import { VERSION } from "../../disk/version.ts";
import { shortHash } from "../../util/short-hash.ts";
import { thisProcess } from "../process.ts";
import { MODULE_PARAMETERS, transform } from "./transform.ts";

/** The outer call takes CommonJS's variables and `process`, which a module may shadow; the inner takes `MODULE_PARAMETERS`. */
type ModuleFunction = (...commonJs: unknown[]) => (...esm: unknown[]) => Promise<void> | undefined;

export interface CompiledModule {
  run: ModuleFunction;
  /** Call after `run`, when the bytecode has the functions that loading needs. */
  save(): void;
}

const HEADER_BYTES = 12;
const OUTER = "(function(exports,require,module,__filename,__dirname,process){";

/** `sync` compiles for `require`: imports do not wait, and top-level `await` is a syntax error. */
export function compile(path: string, source: Buffer, sync: boolean): CompiledModule {
  const name = `${basename(path).slice(-80)}-${shortHash(path)}${sync ? "-sync" : ""}`;
  const file = join(cacheDir(), "extensions", `${VERSION}-node${process.versions.node}`, name);
  const [cachedSource, cachedCode, bytecode] = readEntry(file);
  // Another build of this version may have wrapped the code for other parameters.
  const hit = cachedSource?.equals(source) && cachedCode?.indexOf(OUTER) === 0 && cachedCode;
  const code = hit ? hit.toString() : wrap(transform(path, source.toString()).code, sync);

  const { Script } = process.getBuiltinModule("node:vm");
  const script = new Script(code, { filename: path, lineOffset: -1, cachedData: hit ? bytecode : undefined });
  return {
    run: script.runInThisContext(),
    save() {
      if (hit && !script.cachedDataRejected) return;
      try {
        writeEntry(file, [source, Buffer.from(code), script.createCachedData()]);
      } catch {
        // A cache that cannot be written makes the next start slower, and nothing else.
      }
    },
  };
}

/** Has Node, from release 22 on, keep the bytecode of the libraries that it loads for extensions. */
export function cacheLibraries(): void {
  const modules: object = process.getBuiltinModule("node:module");
  if (thisProcess.isOwned) Reflect.get(modules, "enableCompileCache")?.(join(cacheDir(), "extensions", "libraries"));
}

function wrap(body: string, sync: boolean): string {
  const strict = /__vite_ssr_(exports|import)__/.test(body) ? '"use strict";' : "";
  const code = sync ? body.replaceAll("= await __vite_ssr_import__(", "=       __vite_ssr_import__(") : body;
  const inner = `(${sync ? "" : "async "}function(${MODULE_PARAMETERS}){${strict}\n${code}\n})`;
  return `${OUTER}return ${inner}})`;
}

function readEntry(file: string): Buffer[] {
  const bytes = readBytecode(file);
  if (!bytes || bytes.length < HEADER_BYTES) return [];
  let end = HEADER_BYTES;
  const parts = [0, 4, 8].map((offset) => {
    const start = end;
    end += bytes.readUInt32LE(offset);
    return bytes.subarray(start, end);
  });
  return end === bytes.length ? parts : [];
}

function writeEntry(file: string, parts: Buffer[]): void {
  const header = Buffer.alloc(HEADER_BYTES);
  for (const [index, part] of parts.entries()) header.writeUInt32LE(part.length, index * 4);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Not `writeAtomically`, which waits for the disk: a package has hundreds of modules, and a short entry is a miss.
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, Buffer.concat([header, ...parts]), { mode: 0o600 });
  renameSync(draft, file);
}
