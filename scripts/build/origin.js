import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

/** The repository that this build comes from, where `rein update` looks for a newer one. */
export function buildOrigin(root) {
  const git = (...args) => spawnSync("git", args, { cwd: root, encoding: "utf8" }).stdout?.trim() || undefined;
  // The package may be passed on, so a token in the address stays out of it.
  const withoutLogin = (address) => address?.replace(/^(https?:\/\/)[^/]*@/, "$1");
  // npm builds a git URL in a temporary folder, and names the URL here.
  const [address, commit] =
    process.env._PACOTE_NO_PREPARE_
      ?.split("\n")
      .at(-1)
      .replace(/^git\+/, "")
      .split("#") ?? [];
  if (address) return { repository: withoutLogin(address), commit };
  if (!existsSync(join(root, ".git"))) return {};
  return {
    repository: withoutLogin(git("remote", "get-url", "origin")) ?? root,
    branch: git("rev-parse", "--abbrev-ref", "@{upstream}")?.replace(/^origin\//, ""),
    commit: git("rev-parse", "HEAD"),
  };
}
