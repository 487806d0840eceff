// Turns a TypeScript or JavaScript module into the body of a function, whose imports are calls. oxc loads on first use.
import type { SourceMapPayload } from "node:module";
import type { OxcError } from "oxc-transform";

/** An error whose place in a source file is known. */
export class SourceError extends Error {
  code?: string;
  constructor(message: string, path: string, before: string, options?: ErrorOptions) {
    const lines = before.split("\n");
    super(`${path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${message}`, options);
  }
}

/** The names that oxc's module transform gives to what a module needs from outside. */
export const MODULE_PARAMETERS = ["exports", "import", "dynamic_import", "exportAll", "import_meta"]
  .map((name) => `__vite_ssr_${name}__`)
  .join(",");

/** `maps` lead from the output back to the source, in that order. */
export function transform(path: string, source: string, sourcemap = false): { code: string; maps: SourceMapPayload[] } {
  const oxc = require("oxc-transform") as typeof import("oxc-transform");
  const options = { sourcemap, target: `node${process.versions.node}`, decorator: { legacy: true } };
  let plain = oxc.transformSync(path, source, { ...options, sourceType: "unambiguous" });
  if (plain.errors.length && !/^(import|export)\b/m.test(source)) {
    // CommonJS may `return` at its top level.
    const commonJs = oxc.transformSync(path, source, { ...options, sourceType: "commonjs" });
    if (!commonJs.errors.length) plain = commonJs;
  }
  throwFirst(plain.errors, path, source);
  const body = oxc.moduleRunnerTransformSync("module.mjs", plain.code, { sourcemap });
  // CommonJS that does not parse as a module runs as it is. A module of nothing but types rightly comes out empty.
  if (!body.code && body.errors.length) return { code: plain.code, maps: [plain.map] as SourceMapPayload[] };
  return { code: body.code.replace(/^#!/, "//"), maps: [body.map, plain.map] as SourceMapPayload[] };
}

function throwFirst(errors: OxcError[], path: string, source: string): void {
  const error = errors.find(({ severity }) => severity === "Error");
  if (!error) return;
  // oxc counts bytes.
  const before = Buffer.from(source).toString("utf8", 0, error.labels.at(-1)?.start ?? 0);
  throw new SourceError(error.message, path, before);
}

/** Where a place in the transformed code, counted from 1, stands in the source. */
export function originalPlace(path: string, source: string, line: number, column: number): string {
  const { SourceMap } = process.getBuiltinModule("node:module");
  let place = { originalLine: line - 1, originalColumn: column - 1 };
  for (const map of transform(path, source, true).maps) {
    place = { ...place, ...new SourceMap(map).findEntry(place.originalLine, place.originalColumn) };
  }
  return `${path}:${place.originalLine + 1}:${place.originalColumn + 1}`;
}
