// A sandbox for someone else's work, as on a server. It starts from nothing, where the default starts from this machine.
import { existsSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { cacheDir, dataDir, getAgentDir, homeDir } from "../../disk/paths.ts";
import type { Environment } from "../environment.ts";
import { localMachine } from "../local-machine.ts";
import { createRemoteEnvironment } from "../remote.ts";
import { isWithin, NAMESPACES, systemSandbox } from "./backend.ts";
import { entriesOf, infoOf } from "./paths.ts";

export interface IsolationOptions {
  /** More of this machine to show, read-only: skills, or a toolchain outside /usr. */
  readable?: string[];
  /** Left out even where it lies in a system folder or a readable one. */
  hidden?: string[];
  /** By default there is none. With it, commands reach whatever listens on this machine. */
  network?: boolean;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
const SYSTEM_PRIVATE = ["/usr/src", "/usr/local/etc", "/usr/local/var", "/usr/local/pgsql/data"];
const ETC =
  /^(alternatives|ld\.so\..*|ld-musl.*|passwd|group|hosts|resolv\.conf|nsswitch\.conf|localtime|os-release|ca-certificates|fonts|mime\.types|protocols|services|terminfo|(python|java|perl).*)$/;
const TOOLS = "/opt/rein/bin";

/** The file tools act inside too: a path that this process checked and then opened could be swapped for a link in between. */
export async function isolate(workspace: string, options: IsolationOptions): Promise<Environment> {
  const system = systemSandbox(workspace);
  if (system.backend !== "bubblewrap")
    throw new Error(`No tool was run. ${system.problem ?? "Keeping users apart needs bubblewrap, on Linux."}`);
  const ripgrep = await localMachine({}).ripgrep();
  let temporary: string | undefined;
  const environment = createRemoteEnvironment({
    variables: () => ({ PATH: `/usr/local/bin:/usr/bin:/bin:/usr/sbin:${TOOLS}`, HOME: "/tmp", LANG: "C.UTF-8" }),
    wrap(argv) {
      temporary ??= mkdtempSync(join(tmpdir(), "rein-isolated-"));
      const own = ["--bind", temporary, "/tmp", "--ro-bind-try", ripgrep, `${TOOLS}/rg`];
      const node = ["--ro-bind", process.execPath, `${TOOLS}/${process.versions.bun ? "bun" : "node"}`];
      const network = options.network ? [] : ["--unshare-net"];
      const apart = [...NAMESPACES, ...network, "--unshare-uts", "--unshare-cgroup-try", "--die-with-parent"];
      return [system.program, ...apart, ...own, ...node, ...mounts(workspace, options), "--", ...argv];
    },
  });
  return {
    ...environment,
    dispose() {
      environment.dispose();
      try {
        if (temporary) rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
      } catch {
        // A command may have left a folder without the right to enter it.
      }
      temporary = undefined;
    },
  };
}

function mounts(workspace: string, { readable = [], hidden = [] }: IsolationOptions): string[] {
  const etc = entriesOf("/etc").flatMap(({ name }) => (ETC.test(name) ? join("/etc", name) : []));
  const args = ["--dev", "/dev", "--proc", "/proc"];
  for (const path of SYSTEM)
    args.push(...(infoOf(path)?.isSymbolicLink() ? ["--symlink", readlinkSync(path)] : ["--ro-bind-try", path]), path);

  const shown = [...etc, "/etc/ssl/certs", "/etc/ssl/openssl.cnf", ...readable];
  const secret = [...SYSTEM_PRIVATE, homeDir(), getAgentDir(), dataDir(), cacheDir(), process.cwd(), ...hidden]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter(
      (path) => path !== dirname(path) && [...SYSTEM, ...shown].some((top) => path !== top && isWithin(path, top)),
    );
  for (const path of [...new Set([...shown, ...secret])].sort((a, b) => a.length - b.length)) {
    if (shown.includes(path)) args.push("--ro-bind-try", path, path);
    else args.push(...(infoOf(path)?.isDirectory() ? ["--tmpfs"] : ["--ro-bind", "/dev/null"]), path);
  }
  return [...args, "--bind", workspace, workspace, "--remount-ro", "/", "--chdir", "/"];
}
