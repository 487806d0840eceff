import type { AgentSession } from "../../../sdk/agent-session.ts";
import { CombinedAutocompleteProvider } from "../../../tui/complete/combined.ts";
import { walkFiles } from "../../../tui/complete/paths.ts";
import type { AutocompleteProvider } from "../../../tui/complete/provider.ts";
import type { App } from "../app.ts";
import { allCommands } from "../commands/find.ts";

const MOST_FILES = 200_000;

/** Completes commands, their arguments, `@files` and paths. */
export function completion(app: App): AutocompleteProvider {
  let provider: CombinedAutocompleteProvider | undefined;
  function current(): CombinedAutocompleteProvider {
    provider ??= new CombinedAutocompleteProvider(allCommands(app), app.session.cwd, () => listFiles(app.session));
    return provider;
  }
  return {
    async getSuggestions(lines, ...rest) {
      // Extensions may add a command at any time.
      if (/^\/\S*$/.test(lines[0] ?? "")) provider = undefined;
      const found = await current().getSuggestions(lines, ...rest);
      // A path outside the project keeps its `@`, which is what lets the sandboxed tools reach it.
      for (const item of found?.items ?? []) if (/^@"?(~|\/|\.\.)/.test(item.value)) item.trigger = undefined;
      return found;
    },
    applyCompletion: (...request) => current().applyCompletion(...request),
    shouldTriggerFileCompletion: (...place) => current().shouldTriggerFileCompletion(...place),
  };
}

/** The files that git does not ignore, from where the tools act. */
async function listFiles({ cwd, toolHost: host }: AgentSession): Promise<string[]> {
  const { ripgrep } = await import("../../../tools/search/ripgrep.ts");
  const files: string[] = [];
  const listing = ripgrep(["--files", "--null", "--glob=!.git"], { cwd, separator: "\0" }, { host }, (file) => {
    return files.push(file) < MOST_FILES;
  });
  return listing.then(
    () => files,
    () => walkFiles(cwd),
  );
}
