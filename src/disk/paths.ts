import { join, resolve } from "node:path";

export const CONFIG_DIR_NAME = ".pi";

export function homeDir(): string {
  // node:os costs start-up time, and looks at the same variable first.
  const variable = process.platform === "win32" ? process.env.USERPROFILE : process.env.HOME;
  return variable || process.getBuiltinModule("node:os").homedir();
}

/** Makes a path as users type it absolute: a leading `~` is the home folder. */
export function resolvePath(path: string, base: string = process.cwd()): string {
  return /^~($|[\\/])/.test(path) ? join(homeDir(), path.slice(1)) : resolve(base, path);
}

/** Settings, credentials and sessions, shared with pi. */
export function getAgentDir(): string {
  return resolvePath(process.env.PI_CODING_AGENT_DIR || `~/${CONFIG_DIR_NAME}/agent`);
}

/** What Rein can make again. Some of it is code that Rein runs, so sandboxed commands never write here. */
export function cacheDir(): string {
  return process.env.REIN_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homeDir(), ".cache"), "rein");
}

/** What only Rein knows and cannot make again. */
export function dataDir(): string {
  return process.env.REIN_DATA_DIR || join(process.env.XDG_DATA_HOME || join(homeDir(), ".local/share"), "rein");
}

/** The installed package, which holds `docs/` and `assets/`. */
export function packageDir(): string {
  return import.meta.dirname.replace(/[\\/](dist|src[\\/]disk)$/, "");
}
