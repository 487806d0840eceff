import type { Environment, FileInfo, Launcher } from "./environment.ts";
import { runToEnd } from "./shell/child.ts";
import { createProcesses } from "./shell/processes.ts";
import { quote } from "./shell/words.ts";

// Each script works with the programs of GNU, BusyBox and macOS.
const STAT = `[ -e "$1" ] || exit 0
if [ -d "$1" ]; then echo folder; elif [ -f "$1" ]; then echo file; else echo special; fi
stat -L -c '%s %h %d:%i %Z' "$1" 2>/dev/null || stat -L -f '%z %l %d:%i %c' "$1"
readlink -f "$1"`;

const LIST = `cd "$1" && shopt -s dotglob nullglob || exit
for name in *; do if [ -d "$name" ]; then printf '%s/\\0' "$name"; else printf '%s\\0' "$name"; fi; done`;

/** The length is checked, because a broken connection looks like the end of the input. */
const WRITE = `set -e
path=$(readlink -f "$1" || printf %s "$1")
mkdir -p "$(dirname "$path")"
new="$(dirname "$path")/.rein-$$-$RANDOM"
trap 'rm -f "$new.tmp"' EXIT
if [ -e "$path" ]; then
  [ -f "$path" ] || { echo "$1 is not a regular file."; exit 1; }
  [ -w "$path" ] && ls -ld "$path" | cut -c2-10 | grep -q w || { echo "$1 is read-only. Nothing was changed."; exit 1; }
  cp -p "$path" "$new.tmp"
fi
cat > "$new.tmp"
[ $(wc -c < "$new.tmp") -eq "$2" ] || { echo "The content of $1 did not arrive whole."; exit 1; }
if [ -n "$(find "$path" -links +1 2>/dev/null)" ]; then
  cp -p "$path" "$new.recovery"
  cat "$new.tmp" > "$path" || { echo "$1 was written in part. Its old content is in $new.recovery."; exit 1; }
  rm "$new.recovery"
else
  mv -f "$new.tmp" "$path"
fi`;

const WRITE_TEMPORARY = `set -eC; umask 077; path="$(dirname "$(mktemp -u)")/$1"; cat > "$path"; echo "$path"`;

/** A container or another machine, reached through a command prefix. It needs bash there, and nothing of Rein's. */
export function createRemoteEnvironment(launcher: Launcher & Required<Pick<Launcher, "wrap">>): Environment {
  const processes = createProcesses(launcher, "remote");

  async function collect(start: (onData: (chunk: Buffer) => void) => Promise<number>): Promise<Buffer> {
    const chunks: Buffer[] = [];
    const code = await start((chunk) => chunks.push(chunk));
    const output = Buffer.concat(chunks);
    if (code !== 0)
      throw new Error(output.subarray(-1000).toString().trim() || `A file operation failed (code ${code}).`);
    return output;
  }
  const ask = (script: string, path: string): Promise<Buffer> =>
    collect((onData) => processes.exec(`set -- ${quote(path)}\n${script}`, { cwd: "/", onData }));
  const send = (content: Uint8Array, script: string, ...args: string[]): Promise<Buffer> =>
    collect(async (onData) => {
      const running = await processes.spawn(["bash", "--norc", "-c", script, "rein", ...args], { cwd: "/" });
      running.stdin.write(content);
      return runToEnd(running, { onData });
    });

  return {
    ...processes,
    home: async () => String(await ask("printf %s ~", "")),
    stat: async (path) => parseStat(String(await ask(STAT, path))),
    readFile: (path) => ask('cat "$1"', path),

    async *readChunks(path) {
      const running = await processes.spawn(["cat", path], { cwd: "/" });
      try {
        yield* running.stdout;
        if ((await running.exited) !== 0) throw new Error(`${path} could not be read.`);
      } finally {
        running.kill();
      }
    },

    writeFile: async (path, content) => void (await send(content, WRITE, path, String(content.length))),

    async writeTemporary(name, content) {
      const output = await send(content, WRITE_TEMPORARY, `rein-${crypto.randomUUID().slice(0, 13)}-${name}`);
      // A launcher may add lines of its own, such as a login banner.
      return /^\/.*rein-.*$/m.exec(String(output))?.[0] ?? String(output);
    },

    async list(path) {
      const names = String(await ask(LIST, path))
        .split("\0")
        .slice(0, -1);
      return names.map((name) => ({ name: name.replace(/\/$/, ""), isFolder: name.endsWith("/") }));
    },

    ripgrep: async () => "rg",
  };
}

function parseStat(output: string): FileInfo | undefined {
  const [, kind, size, links, inode = "", seconds, realPath = ""] =
    /^(folder|file|special)\n(\d+) (\d+) (\S+) (\d+)\n(.*)\n$/ms.exec(output) ?? [];
  if (!kind) return undefined;
  return {
    kind: kind as FileInfo["kind"],
    size: Number(size),
    identity: kind === "file" && Number(links) > 1 ? inode : realPath,
    // Rounded up, so that a doubt counts as a change.
    changedAt: Number(seconds) * 1000 + 999,
  };
}
