// A sandbox for someone else's work, as on a server. It starts from nothing, where the default starts from this machine.
import { existsSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isWithin } from "../../disk/folders.ts";
import { cacheDir, dataDir, getAgentDir, homeDir } from "../../disk/paths.ts";
import type { Environment } from "../environment.ts";
import { localMachine } from "../local-machine.ts";
import { entriesOf, infoOf } from "../look.ts";
import { parseHostGrants, WHOLE_NETWORK } from "../network/hosts.ts";
import { resolvConf } from "../network/variables.ts";
import { createRemoteEnvironment } from "../remote.ts";
import { backstop, DEFAULT_RESOURCE_LIMITS, type ResourceLimits, watchResources } from "./isolated-limits.ts";
import type { HostQuestions, IsolatedNetwork } from "./isolated-network.ts";
import { expand } from "./policy/machine.ts";
import { CREDENTIAL_STORES } from "./policy/places.ts";
import { KERNEL_FOLDERS, NAMESPACES, systemSandbox } from "./system/backend.ts";

export interface IsolationOptions extends Partial<ResourceLimits> {
  /** More of this machine to show, read-only: skills, or a toolchain outside /usr. */
  readable?: string[];
  /** Left out even where it lies in a system folder, a readable one or the workspace. */
  hidden?: string[];
  /** Kept from change, where they exist: `.git`, say, in a workspace that someone also uses outside. */
  protect?: string[];
  /** The hosts that commands may reach, as `--allow` takes them. By default there are none. */
  allow?: string[];
  /** Every public host. This machine and private addresses have to be named in `allow`. */
  network?: boolean;
  approval?: HostQuestions;
  /** The path that the workspace has inside. By default, its own. */
  at?: string;
  /** A second path for it, which files in it may still name. It is a link, since no file can be renamed across mounts. */
  alsoAt?: string;
  /** A folder to be the home folder, so that it outlasts the sandbox. */
  home?: string;
  /** More variables for commands. */
  variables?: Record<string, string>;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
const SYSTEM_PRIVATE = ["/usr/src", "/usr/local/etc", "/usr/local/var", "/usr/local/pgsql/data"];
const ETC =
  /^(alternatives|ld\.so\..*|ld-musl.*|passwd|group|hosts|nsswitch\.conf|localtime|os-release|ca-certificates|fonts|mime\.types|protocols|services|terminfo|(python|java|perl).*)$/;
const HOME = "/home/agent";
const TOOLS = "/opt/rein/bin";

/** The file tools act inside too: a path that this process checked and then opened could be swapped for a link in between. */
export async function isolate(workspace: string, options: IsolationOptions): Promise<Environment> {
  const system = systemSandbox(workspace);
  if (system.backend !== "bubblewrap")
    throw new Error(`No tool was run. ${system.problem ?? "Keeping users apart needs bubblewrap, on Linux."}`);
  const { approval, home } = options;
  const limits: ResourceLimits = {
    maxMemoryMb: options.maxMemoryMb ?? DEFAULT_RESOURCE_LIMITS.maxMemoryMb,
    maxProcesses: options.maxProcesses ?? DEFAULT_RESOURCE_LIMITS.maxProcesses,
  };
  const ripgrep = await localMachine({}).ripgrep();
  const grants = parseHostGrants([...(options.allow ?? []), ...(options.network ? [WHOLE_NETWORK] : [])]);
  const { program } = system;
  let opened: Promise<IsolatedNetwork> | undefined;
  function openNetwork(): typeof opened {
    if (grants.length || approval?.hosts.length)
      opened ??= import("./isolated-network.ts").then((it) =>
        it.openIsolatedNetwork(program, workspace, grants, approval),
      );
    return opened;
  }
  let temporary: string | undefined;
  /** Why the commands were stopped, until a command has said so. */
  let overrun: string | undefined;
  const environment = createRemoteEnvironment({
    variables: () => ({
      PATH: `${home ? `${HOME}/.local/bin:` : ""}/usr/local/bin:/usr/bin:/bin:/usr/sbin:${TOOLS}`,
      HOME: home ? HOME : "/tmp",
      LANG: "C.UTF-8",
      ...options.variables,
    }),
    started: watchResources(limits, (why) => {
      overrun = why;
    }),
    async wrap(argv) {
      const enter = (await openNetwork())?.enter();
      temporary ??= mkdtempSync(join(tmpdir(), "rein-isolated-"));
      const own = ["--bind", temporary, "/tmp", "--ro-bind-try", ripgrep, `${TOOLS}/rg`];
      if (home) own.push("--bind", home, HOME);
      const node = ["--ro-bind", process.execPath, `${TOOLS}/${process.versions.bun ? "bun" : "node"}`];
      const user = ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())];
      const apart = [...NAMESPACES, ...(enter ? user : ["--unshare-net"]), "--unshare-uts", "--unshare-cgroup-try"];
      const all = [...apart, "--die-with-parent", ...own, ...node, ...mounts(workspace, temporary, options)];
      return [...(enter ?? []), program, ...all, "--", ...backstop(limits), ...argv];
    },
  });
  return {
    ...environment,
    async exec(command, how) {
      const network = await openNetwork();
      async function run(): Promise<number> {
        const code = await environment.exec(command, how).catch((error) => (overrun ? 137 : Promise.reject(error)));
        if (!overrun || how.quiet) return code;
        how.onData(Buffer.from(`\n[${overrun}]\n`));
        overrun = undefined;
        return code;
      }
      return network ? network.around(how, run) : run();
    },
    dispose() {
      opened?.then(({ close }) => close()).catch(() => {});
      opened = undefined;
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

function mounts(workspace: string, temporary: string, options: IsolationOptions): string[] {
  const { readable = [], hidden = [], protect = [], at = workspace, alsoAt } = options;
  const etc = entriesOf("/etc").flatMap(({ name }) => (ETC.test(name) ? join("/etc", name) : []));
  const args = [...KERNEL_FOLDERS, "--ro-bind", resolvConf(), "/etc/resolv.conf"];
  // Files in /dev would take memory that no process is seen to hold.
  args.push("--bind", temporary, "/dev/shm", "--remount-ro", "/dev");
  for (const path of SYSTEM)
    args.push(...(infoOf(path)?.isSymbolicLink() ? ["--symlink", readlinkSync(path)] : ["--ro-bind-try", path]), path);

  const shown = [...etc, "/etc/ssl/certs", "/etc/ssl/openssl.cnf", ...readable];
  const existing = (paths: string[]): string[] =>
    paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const isInside = (path: string, tops: string[]): boolean => tops.some((top) => path !== top && isWithin(path, top));
  const stores = CREDENTIAL_STORES.flatMap((entry) => expand(entry, homeDir()));
  const secret = [
    ...existing([...SYSTEM_PRIVATE, homeDir(), process.cwd()]).filter((path) => isInside(path, SYSTEM)),
    ...existing([getAgentDir(), dataDir(), cacheDir(), ...stores, ...hidden]).filter((path) =>
      isInside(path, [...SYSTEM, ...shown, workspace]),
    ),
  ];
  // A link could lead out of the workspace, to something that a mount would then show.
  const kept = existing(protect).filter(
    (path) => isInside(path, [workspace]) && !secret.some((one) => isWithin(path, one)),
  );
  for (const path of [...new Set([...shown, ...secret, ...kept, workspace])].sort((a, b) => a.length - b.length)) {
    if (path === workspace) args.push("--bind", path, at, ...(alsoAt ? ["--symlink", at, alsoAt] : []));
    else if (shown.includes(path) || kept.includes(path)) args.push("--ro-bind-try", path, path);
    else args.push(...(infoOf(path)?.isDirectory() ? ["--tmpfs"] : ["--ro-bind", "/dev/null"]), path);
  }
  return [...args, "--remount-ro", "/", "--chdir", "/"];
}
