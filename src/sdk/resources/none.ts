import { noExtensions } from "./extensions.ts";
import type { ResourceLoader } from "./types.ts";

/** The resources of an isolated session. */
export function noResources(): ResourceLoader {
  return {
    getExtensions: noExtensions,
    getSkills: () => ({ skills: [], diagnostics: [] }),
    getPrompts: () => ({ prompts: [], diagnostics: [] }),
    getThemes: () => ({ themes: [], diagnostics: [] }),
    getAgentsFiles: () => ({ agentsFiles: [] }),
    getSystemPrompt: () => undefined,
    getAppendSystemPrompt: () => [],
    extendResources: () => {},
    reload: async () => {},
  };
}
