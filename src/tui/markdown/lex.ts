import type { MarkedToken, Tokenizer } from "marked";

/**
 * What the text must start with for a rule to have a chance. These rules' own patterns are huge, and compiling them
 * takes longer than all the rest of drawing a first screen.
 */
const SIGNS = {
  blockquote: /^ {0,3}>/,
  html: /^ {0,3}</,
  table: /^.*\n[ \t|:]*-/,
  lheading: /^(?:.+\n)+? {0,3}(?:=+|-+)[ \t]*(?:\n|$)/,
};

let tokenizer: Tokenizer | undefined;

export function lex(source: string): MarkedToken[] {
  const marked = require("marked") as typeof import("marked");
  if (!tokenizer) {
    const rules = new marked.Tokenizer();
    for (const name of Object.keys(SIGNS) as (keyof typeof SIGNS)[]) {
      const rule = rules[name].bind(rules);
      Object.assign(rules, { [name]: (text: string) => (SIGNS[name].test(text) ? rule(text) : undefined) });
    }
    tokenizer = rules;
  }
  return marked.lexer(source, { gfm: true, tokenizer }) as MarkedToken[];
}
