// Git's config must stay writable, so the keys that run code are put back after each call.
import { spawnSync } from "node:child_process";

const RUNS_CODE = new RegExp(
  `^(${String.raw`
    core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy|alternaterefscommand)
    include\.path includeif\..* alias\..* pager\..* hook\..* sendemail\..* protocol\..*allow credential\..*helper
    filter\..*\.(clean|smudge|process) diff\.external diff\..*\.(command|textconv) merge\..*\.driver
    (difftool|mergetool|browser|man|guitool)\..*\.(cmd|path) (trailer|tar)\..*\.(cmd|command)
    gpg\..*(program|defaultkeycommand) sequence\.editor interactive\.difffilter init\.templatedir
    remote\..*\.(uploadpack|receivepack|vcs) submodule\..*\.update uploadpack\.packobjectshook gc\.recentobjectshook
    imap\.tunnel instaweb\.httpd lfs\.(customtransfer|extension)\..*`
    .trim()
    .split(/\s+/)
    .join("|")})$`,
  "is",
);

/** Values that run nothing although their key could. */
const HARMLESS =
  /^(alias\.[\w-]+\n(status|log|diff|show|add|commit|branch|checkout|switch|restore|reset|stash)[\w %=:.-]*|submodule\..*\n(checkout|rebase|merge|none)|(core\.fsmonitor|pager\..*)\n(true|false))$/i;

/** Git parses the file, so that no spelling of a key is missed. Includes are not followed. */
function config(git: string, args: string[], input?: string): string {
  const env = { GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: "/" };
  const { status, stdout } = spawnSync(git, ["config", ...args], { cwd: "/", env, input, encoding: "utf8" });
  if (status !== 0) throw new Error(`git config ended with code ${status}`);
  return stdout;
}

function codeKeys(git: string, text: string): Map<string, string[]> {
  const keys = new Map<string, string[]>();
  for (const entry of text ? config(git, ["--file", "-", "--list", "-z"], text).split("\0") : []) {
    const [key = "", ...value] = entry.split("\n");
    if (RUNS_CODE.test(key) && !HARMLESS.test(entry)) keys.set(key, [...(keys.get(key) ?? []), value.join("\n")]);
  }
  return keys;
}

/** Gives such keys the values that they had, keeps every other change, and returns their names. Throws if git cannot. */
export function restoreCodeKeys(git: string, path: string, before: string, after: string): string[] {
  const [old, now] = [codeKeys(git, before), codeKeys(git, after)];
  const changed = [...new Set([...now.keys(), ...old.keys()])].filter(
    (key) => JSON.stringify(old.get(key)) !== JSON.stringify(now.get(key)),
  );
  for (const key of changed) {
    if (now.has(key)) config(git, ["--file", path, "--unset-all", "--", key]);
    for (const value of old.get(key) ?? []) config(git, ["--file", path, "--add", "--", key, value]);
  }
  return changed;
}
