import { isDeepStrictEqual } from "node:util";
import type { FormattingOptions, Node } from "jsonc-parser";
import { isRecord } from "../util/is-record.ts";

/** The keys that lead to a value, and its new content. `undefined` removes it. */
export type JsonChange = [keys: (string | number)[], value: unknown];

const jsonc = (): typeof import("jsonc-parser") => require("jsonc-parser");

/** Put before a name while the text is edited, so that the library passes over it. */
const HIDDEN = "\uffffhidden\uffff";

/** The smallest edits from one value to another, so that comments inside lists and objects stay. */
export function changesBetween(keys: JsonChange[0], before: unknown, after: unknown): JsonChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isRecord(before) && isRecord(after)) {
    const names = Object.keys({ ...before, ...after });
    return names.flatMap((name) => changesBetween([...keys, name], before[name], after[name]));
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return [[keys, after]];
  const kept = [...before];
  const changes: JsonChange[] = [];
  for (let index = 0; index < Math.max(kept.length, after.length); ) {
    if (kept.length > after.length && !isDeepStrictEqual(kept[index], after[index])) {
      kept.splice(index, 1);
      changes.push([[...keys, index], undefined]);
    } else {
      changes.push(...changesBetween([...keys, index], kept[index], after[index]));
      index++;
    }
  }
  return changes;
}

/** Of two members with one name, readers take the last, and the library would edit the first. */
function hideRepeats(text: string, keys: JsonChange[0]): string {
  const hidden: number[] = [];
  let node = jsonc().parseTree(text);
  for (const key of keys) {
    const members = node?.children?.filter((child, index) =>
      child.type === "property" ? child.children?.[0]?.value === key : index === key,
    );
    const last = members?.pop();
    hidden.push(...(members ?? []).map(({ offset }) => offset + 1));
    node = last?.type === "property" ? last.children?.[1] : last;
  }
  return hidden.reduceRight((edited, at) => edited.slice(0, at) + HIDDEN + edited.slice(at), text);
}

/** The library's own removal takes the neighbours' comments with it, and breaks a list written on one line. */
function remove(text: string, keys: JsonChange[0]): string {
  const { createScanner, findNodeAtLocation, parseTree } = jsonc();
  const root = parseTree(text);
  const value = root && findNodeAtLocation(root, keys);
  if (!value) return text;
  const member = value.parent?.type === "property" ? value.parent : value;
  const siblings = member.parent?.children ?? [];
  const scanner = createScanner(text, true);
  const commaAfter = (node?: { offset: number; length: number }): number | undefined => {
    if (!node) return undefined;
    scanner.setPosition(node.offset + node.length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const comma = commaAfter(member) ?? commaAfter(siblings[siblings.indexOf(member) - 1]);
  const withoutComma = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = withoutComma(0, member.offset);
  const after = withoutComma(member.offset + member.length, text.length);
  const hadOwnLine = /^[ \t]*\r?\n/.test(after);
  return (hadOwnLine ? before.replace(/\r?\n[ \t]*$/, "") : before) + after;
}

/** The library adds a member right behind the last one, and so takes that one's comment for it. */
function addBelowComment(
  text: string,
  parent: Node | undefined,
  member: (indent: string) => string,
): string | undefined {
  const last = parent?.children?.at(-1);
  if (!last) return undefined;
  const end = last.offset + last.length;
  const [rest, comma, eol] =
    /^[ \t]*(,?)[ \t]*(?:\/\/.*|\/\*(?:(?!\*\/).)*\*\/[ \t]*)(?=(\r?\n))/.exec(text.slice(end)) ?? [];
  if (!rest) return undefined;
  const lineStart = eol + (/^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", last.offset) + 1))?.[0] ?? "");
  return `${text.slice(0, end)}${comma ? "" : ","}${rest}${lineStart}${member(lineStart)}${comma}${text.slice(end + rest.length)}`;
}

function put(text: string, keys: JsonChange[0], value: unknown, formattingOptions: FormattingOptions): string {
  const { applyEdits, findNodeAtLocation, modify, parseTree } = jsonc();
  const root = parseTree(text);
  if (!root) return put(`${text.trimEnd()}\n{}\n`.trimStart(), keys, value, formattingOptions);
  const nodeAt = (depth: number): Node | undefined => findNodeAtLocation(root, keys.slice(0, depth));
  // A section that says `null` is unset, and the library cannot add to it.
  const unset = keys.findIndex((_, depth) => nodeAt(depth)?.type === "null");
  if (unset > 0) return put(put(text, keys.slice(0, unset), {}, formattingOptions), keys, value, formattingOptions);

  const missing = keys.findIndex((_, depth) => !nodeAt(depth + 1));
  const parent = missing < 0 ? undefined : nodeAt(missing);
  function member(lineStart: string): string {
    const whole = keys
      .slice(missing + 1)
      .reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
    const { insertSpaces, tabSize } = formattingOptions;
    const json = JSON.stringify(whole, null, insertSpaces ? tabSize : "\t").replaceAll("\n", lineStart);
    return parent?.type === "array" ? json : `${JSON.stringify(keys[missing])}: ${json}`;
  }
  const fits = parent?.type === (typeof keys[missing] === "number" ? "array" : "object");
  return (
    (fits && addBelowComment(text, parent, member)) ||
    applyEdits(text, modify(text, keys, value, { formattingOptions }))
  );
}

/** Changes single values in JSON text. Comments, layout and other keys stay. */
export function editJson(original: string, changes: JsonChange[]): string {
  const formattingOptions = { insertSpaces: !/^\t/m.test(original), tabSize: /^ +/m.exec(original)?.[0].length ?? 2 };
  function change(text: string, [keys, value]: JsonChange): string {
    const single = hideRepeats(text, keys);
    const edited = value === undefined ? remove(single, keys) : put(single, keys, value, formattingOptions);
    if (single === text) return edited;
    const whole = edited.replaceAll(HIDDEN, "");
    // A name that is removed must not uncover an earlier value.
    const mayUncover = value === undefined && typeof keys.at(-1) === "string" && whole !== text;
    return mayUncover ? change(whole, [keys, value]) : whole;
  }
  return changes.reduce(change, original);
}
