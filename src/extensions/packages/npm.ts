import { existsSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageDir } from "../../disk/paths.ts";
import { readText } from "../../disk/text-file.ts";
import type { PackageContext } from "./resolve.ts";
import { run } from "./run.ts";
import type { NpmSource } from "./source.ts";

/** Each client's way to act on `folder` alone, and to leave out peers, which Rein itself supplies to extensions. */
function clientFlags(command: string[], folder: string): string[] {
  const programs = command.map((word) => basename(word).replace(/\.(cmd|exe)$/i, ""));
  if (programs.includes("bun")) return ["--cwd", folder, "--omit=peer"];
  if (programs.includes("pnpm")) return ["--prefix", folder, "--config.auto-install-peers=false"];
  return ["--prefix", folder, "--legacy-peer-deps", "--no-audit", "--no-fund"];
}

/** Closes the ways in which a package's code runs in spite of `--ignore-scripts`. */
function withoutScripts(): Record<string, string> {
  const guard = JSON.stringify(join(packageDir(), "assets/npm-guard.cjs"));
  return {
    // The npm that npm starts for a git dependency sees only the environment.
    npm_config_ignore_scripts: "true",
    // A package's own .npmrc could name any program as git.
    npm_config_git: "git",
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${guard}`,
    _PACOTE_NO_PREPARE_: "",
  };
}

/** Runs the user's npm client on a folder. Install scripts stay off unless they were allowed. */
export async function npm(context: PackageContext, folder: string, args: string[]): Promise<void> {
  const configured = context.settings.get("npmCommand");
  const command = configured?.length ? configured : ["npm"];
  const scriptsOff = !(context.allowScripts ?? context.settings.get("rein.installScripts"));
  await run([...command, ...args, ...clientFlags(command, folder), ...(scriptsOff ? ["--ignore-scripts"] : [])], {
    cwd: folder,
    output: context.output,
    env: scriptsOff ? withoutScripts() : {},
  });
}

/** Installs into the folder that all npm packages of a scope share. */
export async function installNpm(context: PackageContext, source: NpmSource, root: string): Promise<void> {
  const manifest = join(root, "package.json");
  // On failure npm puts node_modules back by itself.
  const saved = [manifest, join(root, "package-lock.json")].map((path) => ({ path, text: readText(path) }));
  try {
    if (!existsSync(manifest)) writeFileSync(manifest, '{\n  "name": "pi-extensions",\n  "private": true\n}\n');
    // Given a bare name, npm would stay within the range that it saved the last time.
    await npm(context, root, ["install", source.spec === source.name ? `${source.name}@latest` : source.spec]);
  } catch (error) {
    for (const { path, text } of saved) {
      if (text === undefined) rmSync(path, { force: true });
      else writeFileSync(path, text);
    }
    throw error;
  }
}
