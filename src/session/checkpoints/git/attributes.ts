// The files of gitattributes(5) that are not among a checkout's own.
import { join } from "node:path";
import { homeDir, resolvePath } from "../../../disk/paths.ts";
import { gitConfigValues } from "../../../env/git-files.ts";
import { linkedText } from "../../../env/links.ts";
import { usersGitFiles } from "../../../env/sandbox/policy/repository.ts";
import type { GitFolders } from "./folders.ts";

/** The text of each that may hold for the checkout at `place`. */
export function outerAttributes({ own, common }: GitFolders, place: string): string[] {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env;
  const users = join(XDG_CONFIG_HOME || join(homeDir(), ".config"), "git");
  const { configs } = usersGitFiles([
    "/etc/gitconfig",
    join(users, "config"),
    GIT_CONFIG_GLOBAL || join(homeDir(), ".gitconfig"),
    join(common, "config"),
    join(own, "config.worktree"),
  ]);
  const named = configs.flatMap((config) => gitConfigValues(linkedText(config), /^core\.attributesfile$/));
  const usual = ["/etc/gitattributes", join(users, "attributes"), join(common, "info/attributes")];
  return [...usual, ...named.map((path) => resolvePath(path, place))].map(linkedText);
}
