/** The keys that lead to a value, and its new content. `undefined` removes it. */
export type JsonChange = [keys: (string | number)[], value: unknown];

const jsonc = (): typeof import("jsonc-parser") => require("jsonc-parser");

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

/** Changes single values in JSON text. Comments, layout and other keys stay. */
export function editJson(original: string, changes: JsonChange[]): string {
  const { applyEdits, findNodeAtLocation, modify, parseTree } = jsonc();
  const formattingOptions = { insertSpaces: !/^\t/m.test(original), tabSize: /^ +/m.exec(original)?.[0].length ?? 2 };
  const put = (text: string, keys: JsonChange[0], value: unknown): string =>
    applyEdits(text, modify(text, keys, value, { formattingOptions }));
  let text = original;
  for (const [keys, value] of changes) {
    const root = parseTree(text);
    // A section that says `null` is unset, and the library cannot add to it.
    const unset = keys.findIndex((_, depth) => root && findNodeAtLocation(root, keys.slice(0, depth))?.type === "null");
    if (value === undefined) text = remove(text, keys);
    else text = put(unset > 0 ? put(text, keys.slice(0, unset), {}) : text, keys, value);
  }
  return text;
}
