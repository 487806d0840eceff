import { basename } from "node:path";
import { parseFrontmatter } from "./frontmatter.ts";
import { loadNamed, readResource } from "./read.ts";
import type { ResourceDiagnostic, SourceInfo } from "./types.ts";

export interface PromptTemplate {
  name: string;
  description: string;
  argumentHint?: string;
  content: string;
  sourceInfo: SourceInfo;
  filePath: string;
}

export interface LoadPromptsResult {
  prompts: PromptTemplate[];
  diagnostics: ResourceDiagnostic[];
}

function readTemplate(sourceInfo: SourceInfo): PromptTemplate {
  const { frontmatter, body } = parseFrontmatter(readResource(sourceInfo.path));
  const firstLine = /\S.*/.exec(body)?.[0] ?? "";
  const hint = frontmatter["argument-hint"];
  return {
    name: basename(sourceInfo.path).replace(/\.md$/i, ""),
    description: String(frontmatter.description || firstLine.replace(/^(.{60}).+/u, "$1...")),
    // Without quotes, YAML reads a hint like [focus] as a list.
    ...(hint ? { argumentHint: Array.isArray(hint) ? `[${hint.join(", ")}]` : String(hint) } : {}),
    content: body,
    sourceInfo,
    filePath: sourceInfo.path,
  };
}

export function readTemplates(sources: SourceInfo[]): LoadPromptsResult {
  const { items, diagnostics } = loadNamed("prompt", sources, readTemplate);
  return { prompts: items, diagnostics };
}

/** Splits at white space. A quote counts only at the start of an argument, and only if it is closed. */
export function parseCommandArgs(text: string): string[] {
  const argument = /(["'])((?:\\\1|\\(?!\1)|(?!\1)[^\\])*)\1(\S*)|\S+/g;
  return Array.from(text.matchAll(argument), ([whole, quote, inside = "", tail]) =>
    quote ? inside.replaceAll(`\\${quote}`, quote) + tail : whole,
  );
}

/** Fills in the placeholders in one pass, so that one typed inside an argument stays text. */
function substituteArgs(content: string, args: string[]): string {
  const placeholder = /\$(\d+|@|ARGUMENTS)|\$\{(\d+|@|ARGUMENTS):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}/g;
  const valueFor = (name: string): string => (/\d/.test(name) ? (args[Number(name) - 1] ?? "") : args.join(" "));
  return content.replace(placeholder, (_whole, plain, optional, fallback, from, length) => {
    if (plain) return valueFor(plain);
    if (optional) return valueFor(optional) || fallback;
    const start = Math.max(Number(from) - 1, 0);
    return args.slice(start, length ? start + Number(length) : undefined).join(" ");
  });
}

/** Turns `/name arguments` into that template's text. Other text is returned as it is. */
export function expandPromptTemplate(text: string, templates: readonly PromptTemplate[]): string {
  const [, name, rest = ""] = /^\/(\S+)(.*)$/s.exec(text) ?? [];
  const template = templates.find((candidate) => candidate.name === name);
  return template ? substituteArgs(template.content, parseCommandArgs(rest)) : text;
}
