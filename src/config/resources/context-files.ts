import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ancestors, canonical, isBelow } from "../../disk/folders.ts";
import { resolvePath } from "../../disk/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import { readResource } from "./read.ts";
import type { ResourceDiagnostic } from "./types.ts";

export interface ContextFile {
  path: string;
  content: string;
}

const NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

/** One file of instructions from the agent folder, then one from each folder down to `cwd`. */
export function loadProjectContextFiles(
  options: { cwd: string; agentDir: string; projectTrusted?: boolean },
  diagnostics: ResourceDiagnostic[] = [],
): ContextFile[] {
  const agentDir = resolvePath(options.agentDir);
  const files = new Map<string, ContextFile>();
  for (const folder of [agentDir, ...ancestors(resolvePath(options.cwd)).reverse()]) {
    const name = NAMES.find((one) => existsSync(`${folder}/${one}`) && !statSync(join(folder, one)).isDirectory());
    if (!name) continue;
    const path = join(folder, name);
    const target = canonical(path);
    try {
      // These files load without trust, so a link in a stranger's repository must not send the model a private key.
      const harmless = /\.md$/i.test(target) || isBelow(target, canonical(folder));
      if (!harmless && folder !== agentDir && !options.projectTrusted) {
        throw new Error(`It links to ${target}, outside a project that is not trusted.`);
      }
      const content = readResource(path);
      if (content.trim() && !files.has(target)) files.set(target, { path, content });
    } catch (error) {
      diagnostics.push({ type: "warning", message: `Not loaded: ${messageOf(error)}`, path });
    }
  }
  return [...files.values()];
}
