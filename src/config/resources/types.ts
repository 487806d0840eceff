export const RESOURCE_TYPES = ["extensions", "skills", "prompts", "themes"] as const;
export type ResourceType = (typeof RESOURCE_TYPES)[number];

export type SourceScope = "user" | "project" | "temporary";

/** Where a resource came from. `source` is a package's source, or `auto`, `local`, `cli` or `builtin`. */
export interface PathMetadata {
  source: string;
  scope: SourceScope;
  origin: "package" | "top-level";
  baseDir?: string;
  changelogPath?: string;
}

export interface SourceInfo extends PathMetadata {
  path: string;
}

export interface ResolvedResource {
  path: string;
  enabled: boolean;
  metadata: PathMetadata;
}

export type ResourcePaths = Record<ResourceType, ResolvedResource[]>;

export interface ResourceCollision {
  resourceType: "extension" | "skill" | "prompt" | "theme";
  name: string;
  winnerPath: string;
  loserPath: string;
}

export interface ResourceDiagnostic {
  type: "warning" | "error" | "collision";
  message: string;
  path?: string;
  collision?: ResourceCollision;
}

export function byType<T>(make: (type: ResourceType) => T): Record<ResourceType, T> {
  return { extensions: make("extensions"), skills: make("skills"), prompts: make("prompts"), themes: make("themes") };
}

export function createSyntheticSourceInfo(
  path: string,
  options: Partial<PathMetadata> & { source: string },
): SourceInfo {
  return { path, ...options, scope: options.scope ?? "temporary", origin: options.origin ?? "top-level" };
}
