import { isHook } from "../session/hooks/names.ts";
import type { Extension } from "./types/loaded.ts";

/** What loads, and still cannot do what its author meant. */
export function lintExtension({ handlers, missingImports, tools, commands }: Extension): string[] {
  const unheard = [...handlers.keys()].filter((type) => !isHook(type));
  const badTools = [...tools.keys()].filter((name) => !/^[\w-]{1,64}$/.test(name));
  const badCommands = [...commands.keys()].filter((name) => /^\/|\s/.test(name));
  return [
    ...(missingImports?.() ?? []).map((name) => `imports ${name}, which Rein does not export`),
    ...unheard.map((type) => `listens to ${type}, which Rein never emits`),
    ...badTools.map((name) => `has a tool "${name}", but providers accept only up to 64 letters, digits, _ and -`),
    ...badCommands.map((name) => `has a command "${name}", but a name takes no slash in front and no spaces`),
  ];
}
