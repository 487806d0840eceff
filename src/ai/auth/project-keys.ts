// Keys for one project. They are kept outside the repository, so that they cannot be committed.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { ancestors } from "../../disk/folders.ts";
import { readJsonObject } from "../../disk/json-file.ts";
import { dataDir } from "../../disk/paths.ts";
import type { ApiKeyCredential } from "./types.ts";

export const projectKeysPath = (): string => join(dataDir(), "project-keys.json");

/** The keys kept for `cwd` and the folders above it, by provider. The nearest folder wins. */
export function readProjectKeys(cwd: string): Record<string, ApiKeyCredential> {
  const { projects } = readJsonObject(projectKeysPath());
  if (!projects) return {};
  return Object.assign(
    {},
    ...foldersUpFrom(cwd)
      .reverse()
      .map((folder) => projects[folder]),
  );
}

export function foldersUpFrom(cwd: string): string[] {
  return ancestors(realpathSync(cwd));
}
