// A factory of the program's may be its guard, and the session must not run without it.
import type { LoadExtensionsResult } from "../extensions/types/loaded.ts";
import { isHook, isMisspeltHook, noSuchHook } from "../session/hooks/names.ts";

const isOwn = ({ path }: { path: string }): boolean => path.startsWith("<inline:");

export function assertOwnExtensionsLoaded({ errors, extensions }: LoadExtensionsResult): void {
  const failed = errors.find((error) => isOwn(error) && !extensions.some(({ path }) => path === error.path));
  if (failed) throw new Error(`The extension ${failed.path} of extensionFactories failed to load: ${failed.error}`);
}

/** Refuses a misspelt event. Any other unknown one may be meant for another version of pi, and gives a warning. */
export function checkOwnEvents({ extensions }: LoadExtensionsResult): string | undefined {
  const warnings = extensions.filter(isOwn).flatMap(({ path, handlers }) =>
    [...handlers.keys()].flatMap((name) => {
      if (isHook(name)) return [];
      const problem = `A handler of the extension ${path} of extensionFactories would never run. ${noSuchHook(name)}`;
      if (isMisspeltHook(name)) throw new Error(problem);
      return problem;
    }),
  );
  return warnings.join(" ") || undefined;
}
