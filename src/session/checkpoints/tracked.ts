// What git tracks is not ignored, whatever the rules say. The index is read here, so that git need not be installed.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileText, infoOf } from "../../env/look.ts";

/** An entry's times, inode, mode, owner and size, which come before its hash. */
const STAT_BYTES = 40;
const EXTENDED = 0x4000;

/** Tells whether a repository tracks a file, or anything in a folder whose path ends with a slash. */
export function trackedIn(root: string): (path: string) => boolean {
  let names: string[] | undefined;
  return (path) => {
    names ??= readIndex(root);
    // The index is sorted by bytes.
    const wanted = Buffer.from(path).toString("latin1");
    let [low, high] = [0, names.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((names[middle] ?? "") < wanted) low = middle + 1;
      else high = middle;
    }
    return path.endsWith("/") ? (names[low]?.startsWith(wanted) ?? false) : names[low] === wanted;
  };
}

function readIndex(root: string): string[] {
  const folder = resolve(root, /^gitdir: (.+)/.exec(fileText(join(root, ".git")))?.[1] ?? ".git");
  const common = resolve(folder, fileText(join(folder, "commondir")).trim());
  const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(fileText(join(common, "config"))) ? 32 : 20;
  const path = join(folder, "index");
  try {
    return infoOf(path)?.isFile() ? namesIn(readFileSync(path), hashBytes) : [];
  } catch {
    // With a damaged index, the ignore rules alone decide.
    return [];
  }
}

/** Versions 2 to 4 of gitformat-index(5), with a character for each byte. */
function namesIn(index: Buffer, hashBytes: number): string[] {
  const text = index.toString("latin1");
  const isCompressed = index.readUInt32BE(4) === 4;
  const names: string[] = [];
  for (let left = index.readUInt32BE(8), entry = 12; left > 0; left--) {
    const flags = entry + STAT_BYTES + hashBytes;
    let start = flags + (index.readUInt16BE(flags) & EXTENDED ? 4 : 2);
    let shared = "";
    if (isCompressed) {
      // How much to drop from the end of the name before, seven bits to a byte.
      let dropped = index.readUInt8(start) & 127;
      while (index.readUInt8(start++) & 128) dropped = (dropped + 1) * 128 + (index.readUInt8(start) & 127);
      const last = names.at(-1) ?? "";
      shared = last.slice(0, last.length - dropped);
    }
    const end = text.indexOf("\0", start);
    if (end < 0) break;
    names.push(shared + text.slice(start, end));
    entry = isCompressed ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
  return names;
}
