import type { CodemodeExtensionOptions } from "../../bundled/codemode/index.ts";
import type { ExtensionFactory } from "../../extensions/types/api.ts";

export type { CodemodeStoreEntryData, CodemodeToolDetails } from "../../bundled/codemode/types.ts";
export { createMcpExtension } from "../../bundled/mcp/extension.ts";
export type {
  LoadedMcpConfig,
  McpExtensionOptions,
  McpServerEntry,
  McpTransportFactory,
} from "../../bundled/mcp/types.ts";
export { createToolSearchExtension } from "../../bundled/tool-search/index.ts";
export type { CodemodeExtensionOptions };

/** Registers `codemode`, inactive. It loads late, because it imports the package that this group is part of. */
export function createCodemodeExtension(options?: CodemodeExtensionOptions): ExtensionFactory {
  return async (api) => (await import("../../bundled/codemode/index.ts")).createCodemodeExtension(options)(api);
}
