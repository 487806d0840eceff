// Nobody sits at the shell of a model's commands, so nothing there may wait for a person.
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { packageDir } from "../../disk/paths.ts";
import type { Variables } from "../environment.ts";

/** These come before the user's own choices, in the environment and in git's config. A command can still set its own. */
export const UNATTENDED: Variables = {
  // Git goes on with the message or the plan that it has prepared, and refuses an empty one.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_MERGE_AUTOEDIT: "no",
  // Other programs fail, since to go on with nothing edited would look like success.
  EDITOR: "false",
  VISUAL: "false",
  GH_EDITOR: "false",
  HGEDITOR: "false",
  JJ_EDITOR: "false",
  KUBE_EDITOR: "false",
  SVN_EDITOR: "false",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  // Credential helpers and key agents still answer. An empty GIT_ASKPASS also overrules core.askPass.
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "never",
  SUDO_ASKPASS: "/usr/bin/false",
  GH_PROMPT_DISABLED: "1",
  PIP_NO_INPUT: "1",
  DEBIAN_FRONTEND: "noninteractive",
};

let ripgrepFolder: string | undefined;

/** This process's variables for commands on this machine. Rein's `rg` comes last on PATH, after any of the user's. */
export function forAgent(folders: (string | undefined)[] = [process.env.PATH]): Variables {
  ripgrepFolder ??= findRipgrep();
  const variables = Object.assign({}, process.env, UNATTENDED);
  // Windows spells it `Path`.
  const name = ("PATH" in variables ? undefined : Object.keys(variables).find((one) => /^path$/i.test(one))) ?? "PATH";
  variables[name] = [...folders, ripgrepFolder].filter(Boolean).join(delimiter);
  return variables;
}

function findRipgrep(): string {
  try {
    // The package that knows this path is an ES module, which cannot be loaded here without waiting.
    const wrapper = createRequire(join(packageDir(), "package.json")).resolve("@vscode/ripgrep");
    const program = `bin/${process.platform === "win32" ? "rg.exe" : "rg"}`;
    return dirname(createRequire(wrapper).resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/${program}`));
  } catch {
    // The binary is an optional dependency, absent on rare platforms.
    return "";
  }
}
