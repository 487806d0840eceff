import { isAbsolute, relative } from "node:path";
import { resolvePath } from "../../disk/paths.ts";
import type {
  EditToolDetails,
  EditToolInput,
  FindToolDetails,
  FindToolInput,
  GrepToolDetails,
  GrepToolInput,
  LsToolDetails,
  LsToolInput,
  ModelImageResizeOptions,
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
  return makeTool(
    "write",
    cwd,
    (host) => operations && { environment: withWriteOperations(host.environment, operations) },
  );
}

export function createEditTool(
  cwd?: string,
  { operations }: EditToolOptions = {},
): MadeTool<EditToolInput, EditToolDetails | undefined> {
  return makeTool(
    "edit",
    cwd,
    (host) => operations && { environment: withEditOperations(host.environment, operations) },
  );
}

export function createGrepTool(
  cwd?: string,
  { operations }: GrepToolOptions = {},
): MadeTool<GrepToolInput, GrepToolDetails | undefined> {
  return makeTool(
    "grep",
    cwd,
    (host) => operations && { environment: withGrepOperations(host.environment, operations) },
  );
}

export function createLsTool(
  cwd?: string,
  { operations }: LsToolOptions = {},
): MadeTool<LsToolInput, LsToolDetails | undefined> {
  return makeTool("ls", cwd, (host) => operations && { environment: withLsOperations(host.environment, operations) });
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

/** `:5-14` for ten lines from the fifth, as it follows a path in a heading. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  if (offset == null && limit == null) return "";
  const [first, count] = [offset ?? 1, limit ?? 1].map((value) =>
    typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : Number.NaN,
  ) as [number, number];
  if (!Number.isFinite(first + count)) return "";
  return limit == null ? `:${first}` : `:${first}-${first + count - 1}`;
}
