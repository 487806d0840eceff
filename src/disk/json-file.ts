import type { ParseError } from "jsonc-parser";
import { readText } from "./text-file.ts";

/** Parses JSON as people write it, with comments and trailing commas. An error names the file, line and column. */
export function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Plain JSON, the common case, never loads the tolerant parser.
  }
  const { parse, printParseErrorCode } = require("jsonc-parser") as typeof import("jsonc-parser");
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return value;
  const lines = text.slice(0, error.offset).split("\n");
  const cause = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw new Error(`${path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: not valid JSON (${cause}).`);
}

/** A file that holds one JSON object. An absent or empty file is an empty object. */
export function readJsonObject(path: string): Record<string, any> {
  return parseJsonObject(readText(path) ?? "{}", path);
}

export function parseJsonObject(text: string, path: string): Record<string, any> {
  const value = parseJson(text, path);
  if (value === undefined) return {};
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  throw new Error(`${path}: the file must hold one JSON object.`);
}
