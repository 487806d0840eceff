// The entry of the binary. ripgrep, the docs and `rein` on PATH must be real files, for other programs to use, so the
// first start unpacks the package into the cache, and every start runs it from there.
/* global Bun, BUILD */
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve, sep } from "node:path";
import archive from "../../package.tgz" with { type: "file" };
import { cacheDir } from "../../src/disk/paths.ts";

const folder = resolve(cacheDir(), "program", BUILD);
const command = join(folder, "dist/rein.cjs");

async function unpack() {
  mkdirSync(join(folder, ".."), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    await new Bun.Archive(await Bun.file(archive).bytes()).extract(draft);
    // A cache cleaner may have left part of an earlier copy.
    if (!existsSync(command)) rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another start may have finished first.
    if (!existsSync(command)) throw error;
  }
}

/** Rein starts itself as `RUNTIME SCRIPT …`, and the runtime is this program. Any other first word is the user's. */
function isOwnScript(word = "") {
  return /\.c?js$/.test(word) && resolve(word).startsWith(resolve(cacheDir()) + sep);
}

try {
  if (!existsSync(command)) await unpack();
} catch (error) {
  console.error(`Rein cannot unpack itself into ${folder}: ${error.message}. Set REIN_CACHE_DIR to a writable folder.`);
  process.exit(1);
}
if (isOwnScript(process.argv[2])) process.argv.splice(1, 1);
else process.argv[1] = command;
createRequire(command)(resolve(process.argv[1]));
