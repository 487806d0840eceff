import { isAbsolute, relative } from "node:path";
import { resolvePath } from "../../disk/paths.ts";
import type { Environment } from "../../env/environment.ts";
import type { ModelImageResizeOptions } from "../../protocol/model.ts";
import type { ToolHost } from "../host.ts";
import type {
  EditToolDetails,
  EditToolInput,
  FindToolDetails,
  FindToolInput,
  GrepToolDetails,
  GrepToolInput,
  LsToolDetails,
  LsToolInput,
  ReadToolDetails,
  ReadToolInput,
  WriteToolDetails,
  WriteToolInput,
} from "../types.ts";
import { type MadeTool, makeTool } from "./factory.ts";
import {
  type EditOperations,
  type FindOperations,
  type GrepOperations,
  type LsOperations,
  type ReadOperations,
  type WriteOperations,
  withEditOperations,
  withGrepOperations,
  withLsOperations,
  withReadOperations,
  withWriteOperations,
} from "./operations.ts";

export interface ReadToolOptions {
  autoResizeImages?: boolean;
  /** For a model that states no limits of its own. */
  resizeOptions?: ModelImageResizeOptions;
  operations?: ReadOperations;
}
export type WriteToolOptions = { operations?: WriteOperations };
export type EditToolOptions = { operations?: EditOperations };
export type GrepToolOptions = { operations?: GrepOperations };
export type FindToolOptions = { operations?: FindOperations };
export type LsToolOptions = { operations?: LsOperations };

/** Makes a tool act through the caller's own operations, if there are any. */
function through<Operations>(
  adapt: (base: Environment, operations: Operations) => Environment,
  operations: Operations | undefined,
): (host: ToolHost) => Partial<ToolHost> {
  return ({ environment }) => (operations ? { environment: adapt(environment, operations) } : {});
}

export function createReadTool(
  cwd?: string,
  options: ReadToolOptions = {},
): MadeTool<ReadToolInput, ReadToolDetails | undefined> {
  return makeTool("read", cwd, ({ environment, settings }) => ({
    environment: options.operations ? withReadOperations(environment, options.operations) : environment,
    settings() {
      const session = settings?.();
      return {
        ...session,
        autoResizeImages: options.autoResizeImages ?? session?.autoResizeImages,
        resizeOptions: session?.resizeOptions ?? options.resizeOptions,
      };
    },
  }));
}

export function createWriteTool(
  cwd?: string,
  { operations }: WriteToolOptions = {},
): MadeTool<WriteToolInput, WriteToolDetails> {
  return makeTool("write", cwd, through(withWriteOperations, operations));
}

export function createEditTool(
  cwd?: string,
  { operations }: EditToolOptions = {},
): MadeTool<EditToolInput, EditToolDetails | undefined> {
  return makeTool("edit", cwd, through(withEditOperations, operations));
}

export function createGrepTool(
  cwd?: string,
  { operations }: GrepToolOptions = {},
): MadeTool<GrepToolInput, GrepToolDetails | undefined> {
  return makeTool("grep", cwd, through(withGrepOperations, operations));
}

export function createLsTool(
  cwd?: string,
  { operations }: LsToolOptions = {},
): MadeTool<LsToolInput, LsToolDetails | undefined> {
  return makeTool("ls", cwd, through(withLsOperations, operations));
}

export function createFindTool(
  cwd?: string,
  { operations }: FindToolOptions = {},
): MadeTool<FindToolInput, FindToolDetails | undefined> {
  const tool = makeTool<FindToolInput, FindToolDetails | undefined>("find", cwd);
  if (!operations) return tool;
  return {
    ...tool,
    // `glob` is the whole search, so there is nothing left for an environment to do.
    async execute(_callId, { pattern, path = ".", limit }) {
      const { findLimit, foundFiles } = await import("../search/find.ts");
      const folder = resolvePath(path, cwd);
      if (!(await operations.exists(folder))) throw new Error(`${path} does not exist.`);
      const most = findLimit(limit);
      const found = await operations.glob(pattern, folder, {
        ignore: ["**/node_modules/**", "**/.git/**"],
        limit: most + 1,
      });
      return foundFiles(
        found.map((file) => (isAbsolute(file) ? relative(folder, file) : file)),
        most,
      );
    },
  };
}
