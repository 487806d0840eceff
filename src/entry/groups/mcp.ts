export { type CodemodeExtensionOptions, createCodemodeExtension } from "../../bundled/codemode/index.ts";
export type { CodemodeStoreEntryData, CodemodeToolDetails } from "../../bundled/codemode/types.ts";
export { createMcpExtension } from "../../bundled/mcp/extension.ts";
export type {
  LoadedMcpConfig,
  McpExtensionOptions,
  McpServerEntry,
  McpTransportFactory,
} from "../../bundled/mcp/types.ts";
export { createToolSearchExtension } from "../../bundled/tool-search/index.ts";
