import type { ToolInfo } from "rein-agent";

export const DEFAULT_LIMIT = 8;
/** The usual constants of BM25: how soon repeats stop counting, and how much a long text is marked down. */
const K1 = 1.2;
const B = 0.75;

/** `listPullRequests` and "list a pull request" have their words in common. */
function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, ""));
}

function documentOf({ name, description, namespace, parameters }: ToolInfo): string[] {
  const properties = (parameters as { properties?: Record<string, { description?: string }> }).properties ?? {};
  const fields = Object.entries(properties).flatMap(([key, schema]) => [key, schema?.description]);
  // The name says most, so it counts twice.
  return wordsOf([name, name, description, namespace?.description, ...fields].join(" "));
}

/** The tools that share a word with the query, best first. */
export function rankTools(tools: readonly ToolInfo[], query: string, limit: number = DEFAULT_LIMIT): ToolInfo[] {
  const rows = tools.map((tool) => ({
    tool,
    words: documentOf(tool),
    score: tool.name === query.trim() ? Infinity : 0,
  }));
  const meanLength = rows.reduce((sum, { words }) => sum + words.length, 0) / rows.length;
  for (const term of new Set(wordsOf(query))) {
    const hits = rows.filter(({ words }) => words.includes(term));
    const rarity = Math.log(1 + (rows.length - hits.length + 0.5) / (hits.length + 0.5));
    for (const hit of hits) {
      const count = hit.words.filter((word) => word === term).length;
      hit.score += (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + (B * hit.words.length) / meanLength));
    }
  }
  const ranked = rows.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return ranked.slice(0, Math.max(1, limit)).map(({ tool }) => tool);
}

/** The start of a description, on one line. It ends in `…` where there is more. */
export function firstSentence(text = "", length = 160): string {
  const whole = text.trim();
  const [sentence = ""] = whole.slice(0, length).split(/(?<=[.!?])\s|\r?\n/, 1);
  return sentence.length < whole.length ? `${sentence} …` : sentence;
}

/** Whether the model has to find the tool, because it is not declared by default. */
export const isIndirect = ({ exposure }: { exposure: string }): boolean =>
  exposure === "codemode" || exposure === "deferred";
