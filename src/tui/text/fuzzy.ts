export interface FuzzyMatch {
  matches: boolean;
  /** Lower is better. */
  score: number;
}

const startsWord = (text: string, index: number): boolean => index === 0 || " /-_.:".includes(text.charAt(index - 1));

/** How well the letters of `query` are found, in order, in `text` from `from` on. Both are in lower case. */
export function fuzzyScore(query: string, text: string, from = 0): number {
  const whole = text.indexOf(query, from);
  if (whole >= 0) {
    if (query.length === text.length - from) return -300;
    if (whole === from) return -200;
    return (startsWord(text, whole) ? -150 : -100) + (whole - from) / 10;
  }
  let score = 0;
  let next = from;
  for (let letter = 0; letter < query.length; letter++) {
    const found = text.indexOf(query.charAt(letter), next);
    if (found < 0) return Number.POSITIVE_INFINITY;
    if (found > next) score += startsWord(text, found) ? 1 : 4 + (found - next) / 4;
    next = found + 1;
  }
  return score;
}

export function fuzzyMatch(query: string, text: string): FuzzyMatch {
  const score = fuzzyScore(query.toLowerCase(), text.toLowerCase());
  return Number.isFinite(score) ? { matches: true, score } : { matches: false, score: 0 };
}

/** The items that match every word of the query, best first. */
export function fuzzyFilter<T>(
  items: T[],
  query: string,
  textOf: (item: T) => string,
  penalty?: (item: T) => number,
): T[] {
  const words = query.toLowerCase().match(/[^\s/]+/g);
  if (!words) return items;
  return items
    .map((item) => {
      const text = textOf(item).toLowerCase();
      return { item, score: words.reduce((sum, word) => sum + fuzzyScore(word, text), penalty?.(item) ?? 0) };
    })
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => a.score - b.score)
    .map(({ item }) => item);
}
