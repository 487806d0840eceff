import { join } from "node:path";
import { homeDir } from "../../disk/paths.ts";
import { inMainCheckout } from "../../disk/worktrees.ts";
import { searchRootOf } from "../project-search.ts";
import { KnownSecrets } from "./known.ts";
import { RememberedSecrets } from "./remembered.ts";
import { changedFiles, homeFiles, projectFiles } from "./sources.ts";
import { storedTokens } from "./tokens.ts";

export interface SecretSources {
  /** The project's folder. */
  cwd: string;
  /** The providers' keys. */
  keys?(): Iterable<string>;
  /** By default, `process.env`. */
  variables?: NodeJS.ProcessEnv;
  /** Leaves the home folder unread, and remembers nothing. */
  isIsolated?: boolean;
  /** What earlier runs have remembered is only read. */
  savesNothing?: boolean;
}

/**
 * Gives the secrets of this machine and project, up to date. Nothing is read before the first call. The project's
 * files are checked at each call, and everything else is looked at again now and then.
 */
export function machineSecrets(sources: SecretSources): () => KnownSecrets {
  const { cwd, keys, variables = process.env, isIsolated, savesNothing } = sources;
  const known = new KnownSecrets();
  const files = new Set([".env", ".env.local"].map((name) => join(cwd, name)));
  const learn = changedFiles((path, bytes) => known.addFile(path, bytes));
  // Only the project's values are remembered: providers' keys and the environment's tokens change all the time.
  const learnProject = changedFiles((path, bytes) => {
    const needles = known.addFile(path, bytes);
    known.remembered?.add(needles, true);
  });
  let nextSearch = 0;

  function search(): void {
    const started = Date.now();
    known.addEnvironment(variables);
    for (const path of projectFiles(cwd)) files.add(path);
    if (!isIsolated) {
      known.remembered ??= new RememberedSecrets(inMainCheckout(searchRootOf(cwd)), savesNothing);
      learn(homeFiles(homeDir()));
      for (const token of storedTokens(homeDir())) known.addValue(token);
    }
    // However large the project, searching it takes at most a hundredth of the time.
    nextSearch = Date.now() + Math.max(1000, 100 * (Date.now() - started));
  }

  return () => {
    const isDue = Date.now() >= nextSearch;
    if (isDue) search();
    for (const key of keys?.() ?? []) known.addValue(key);
    learnProject(files);
    known.remembered?.save(isDue);
    return known;
  };
}
