// Skills for a program that does without a resource loader.
import { resolvePath } from "../../disk/paths.ts";
import { SettingsManager } from "../settings/manager.ts";
import { discoverResources, enabledSources, resourcesAt } from "./discover.ts";
import { type LoadSkillsResult, readSkills } from "./skills.ts";
import type { ResolvedResource, ResourceDiagnostic } from "./types.ts";

export interface LoadSkillsFromDirOptions {
  dir: string;
  /** A label for where they came from, such as `user` or `project`. */
  source: string;
}

export interface LoadSkillsOptions {
  cwd: string;
  agentDir: string;
  skillPaths: string[];
  /** Also load the user's skills, and the project's if it is trusted. */
  includeDefaults: boolean;
}

function load(find: (diagnostics: ResourceDiagnostic[]) => ResolvedResource[]): LoadSkillsResult {
  const found: ResourceDiagnostic[] = [];
  const { skills, diagnostics } = readSkills(enabledSources(find(found)));
  return { skills, diagnostics: [...found, ...diagnostics] };
}

export function loadSkillsFromDir({ dir, source }: LoadSkillsFromDirOptions): LoadSkillsResult {
  const scope = source === "user" || source === "project" ? source : "temporary";
  return load((diagnostics) =>
    resourcesAt(dir, process.cwd(), "skills", diagnostics, { source, scope, origin: "top-level" }),
  );
}

export function loadSkills(options: LoadSkillsOptions): LoadSkillsResult {
  const [cwd, agentDir] = [resolvePath(options.cwd), resolvePath(options.agentDir)];
  const discovered = (diagnostics: ResourceDiagnostic[]): ResolvedResource[] => {
    const settings = SettingsManager.create(cwd, agentDir);
    return discoverResources({ cwd, agentDir, settings, trusted: settings.isProjectTrusted() }, diagnostics).skills;
  };
  return load((diagnostics) => [
    ...options.skillPaths.flatMap((path) => resourcesAt(path, cwd, "skills", diagnostics)),
    ...(options.includeDefaults ? discovered(diagnostics) : []),
  ]);
}
