import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { filesOnPath, runProgram } from "../../disk/programs.ts";
import type { Variables } from "./types.ts";

const TIMEOUT_MS = 60_000;
/** Set for the child, so that a `pi` which turns out to be Rein does not ask again, without end. */
const ASKING = "REIN_ASKING_PI";

/** A token issued to pi is pi's to renew. This has an installed pi do so, and returns the fresh token. */
export async function askPi(
  provider: string,
  authPath: string | undefined,
  env: Variables,
  minValidityMs: number,
): Promise<string> {
  const pi = authPath && basename(authPath) === "auth.json" && !env[ASKING] ? findPi(env) : undefined;
  if (!pi || !authPath) throw new Error("it was issued to pi, which alone may renew it, and no `pi` is on the PATH.");
  const args = ["auth", "print-bearer-token", "--provider", provider, "--min-expiry", `${Math.ceil(minValidityMs)}ms`];
  const command = pi.endsWith(".cmd") ? ["cmd.exe", "/c", pi, ...args] : [pi, ...args];
  // Away from the project, whose configuration has no say in this.
  const cwd = dirname(authPath);
  const options = { cwd, env: { ...env, PI_CODING_AGENT_DIR: cwd, [ASKING]: "1" }, timeout: TIMEOUT_MS };
  const failure = (cause: string): Error =>
    new Error(`\`pi auth print-bearer-token\` failed (${cause || "no token"}).`);
  const printed = await runProgram(command, options).catch(({ stderr = "" }) => {
    throw failure(stderr.trim().slice(0, 300));
  });
  const token = printed.split("\n").at(-1);
  if (!token) throw failure("");
  return token;
}

function findPi(env: Variables): string | undefined {
  return filesOnPath(process.platform === "win32" ? "pi.cmd" : "pi", env).find((path) => !runsRein(path));
}

/** Rein puts a `pi` that runs Rein on the PATH of its children. */
function runsRein(path: string): boolean {
  const isScript = statSync(path).size < 4096;
  return `${realpathSync(path)}\n${isScript ? readFileSync(path, "utf8") : ""}`.includes("rein.cjs");
}
