// The build puts this at the head of the command and of each public entry. Node's own compile cache holds only a
// file's top level, and is absent from Node 20; this one holds the bytecode of every function that a run has called.
import { accessSync, constants, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, sep } from "node:path";
import { Script } from "node:vm";
import { readBytecode } from "./bytecode.ts";
import { cacheDir } from "./paths.ts";

/** By now a run has started up, perhaps in a new way, and V8 has yet to drop the bytecode that it used for that. */
const STARTED_MS = 1500;

/** Gives a `require` for the chunks in `folder`. `build` names their content, which V8 does not check. */
export function chunkLoader(folder: string, build: string): (specifier: string) => unknown {
  const prefix = folder + sep;
  const nodeRequire = createRequire(prefix);
  // Node applies source maps only to what it has loaded itself.
  if (process.versions.bun || process.sourceMapsEnabled) return nodeRequire;
  const release = `${sep}${build}-${process.version}-${process.arch}${sep}`;
  // Whoever can write beside the chunks can change them too, so that place is as safe as any.
  const shared = `${prefix}.cache${release}`;
  const cache = isWritable(folder) ? shared : `${cacheDir()}${sep}v8${release}`;
  const loaded: { name: string; script: Script; cachedSize: number }[] = [];
  let willSave = false;
  // A run that is still hard at work is not held up, unless it has found a chunk missing from the cache.
  setTimeout(() => (willSave || process.cpuUsage().user < 500 * STARTED_MS) && save(), STARTED_MS).unref();

  function load(specifier: string): unknown {
    const path = specifier.startsWith("./") ? prefix + specifier.slice(2) : specifier;
    // V8 ties `import()` to the loader that compiled it, so the one file that calls it is left to Node.
    if (!path.startsWith(prefix) || !path.endsWith(".cjs") || path.endsWith(`${sep}import.cjs`))
      return nodeRequire(specifier);
    const known = nodeRequire.cache[path];
    if (known) return known.exports;

    const name = basename(path);
    const cachedData = readBytecode(cache + name) ?? readBytecode(shared + name);
    const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(path, "utf8")}\n})`;
    const script = new Script(source, { filename: path, cachedData });
    const cachedSize = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
    loaded.push({ name, script, cachedSize });
    // A new chunk means a new kind of work, which will also call more of the chunks that are cached already.
    if (!cachedSize && !willSave) process.once("exit", save);
    willSave ||= !cachedSize;

    // Without a prototype, the exports are a hash table, which takes hundreds of names far sooner.
    const module = { id: path, filename: path, loaded: true, exports: Object.create(null) } as NodeJS.Module;
    nodeRequire.cache[path] = module;
    try {
      script.runInThisContext()(module.exports, chunkRequire, module, path, folder);
    } catch (error) {
      delete nodeRequire.cache[path];
      throw error;
    }
    return module.exports;
  }
  const chunkRequire = Object.assign(load, { resolve: nodeRequire.resolve, cache: nodeRequire.cache });

  function save(): void {
    try {
      if (!existsSync(folder)) return;
      mkdirSync(cache, { recursive: true, mode: 0o755 });
      for (const chunk of loaded) {
        const { name, script, cachedSize } = chunk;
        const data = script.createCachedData();
        // V8 drops the bytecode of idle functions, so a long run may have less to offer than the cache has.
        if (data.length <= cachedSize) continue;
        writeFileSync(cache + name + process.pid, data);
        renameSync(cache + name + process.pid, cache + name);
        chunk.cachedSize = data.length;
      }
    } catch {
      // Without a cache, the next start is only slower.
    }
  }
  return load;
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
