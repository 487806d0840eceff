// What a line of output is, judged by the line alone and never by the command that printed it.

/** Test runners name passing tests freely: "✓ reports an error". */
const SUCCESS = /^\W*(?:[✓✔√]|ok\b|PASS\b|RUN\b|Subtest:)|\bPASSED\b|\.\.\. ok$/;
const NONE = /\b(?:0|no) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=]? ?0\b/gi;
const SHOUTED =
  /\b(?:FAIL(?:ED|URES?)?|ERROR|FATAL|PANIC|CRITICAL)\b|\bERR!|[✗✘✕✖×●❌]|^\s*not ok\b|^E {2,}|\*\*\* |^\s*\d+\) |^_{3,} .* _{3,}$|\w(?:Error|Exception)(?::|$| \[)/;
const SPOKEN =
  /(?<![\w/.-])(?:errors?|fatal|fail(?:ed|ing|ures?|s)?|panic(?:ked)?|exception|traceback|assertion|segmentation fault|undefined reference|permission denied|not found|no such file|timed out|cannot|unable to)(?![\w/-]|\.\w)/i;
const NOTABLE = /\b(?:warn(?:ing)?|deprecated|vulnerabilit\w+)\b|\b\d+ (?:passed|passing|tests|skipped)\b/i;

/** A file and a line in the project's own code, as compilers and stack traces give them. */
export const LOCATION =
  /^(?!.*(?:node_modules|node:|site-packages|\/rustc\/|java\.base)).*?\w\.[a-z]\w{0,5}(?::\d+|\(\d+[,)]|:\[\d+|", line \d+)/i;

export function isFailure(line: string): boolean {
  if (!SHOUTED.test(line) && !SPOKEN.test(line)) return false;
  if (SUCCESS.test(line) && !/\bFAILED\b|\b[1-9]\d* failed/.test(line)) return false;
  const rest = line.replace(NONE, "");
  return SHOUTED.test(rest) || SPOKEN.test(rest);
}

export function isSuccess(line: string): boolean {
  return SUCCESS.test(line);
}

/** Warnings and counts of tests. */
export function isNotable(line: string): boolean {
  return NOTABLE.test(line) && !SUCCESS.test(line);
}

/** Like lines have the same first word, the same words in capitals, and the same punctuation between their words. */
export function shapeOf(line: string): string {
  // Where a failure happened is never one of many like lines.
  const location = LOCATION.exec(line);
  if (location) return location[0].slice(-24);
  let words = 0;
  function shapeOfWord(word: string): string {
    if (words++ === 0) return word.replace(/\d.*|[/.].*/, "0");
    return /^[A-Z]{2,}$/.test(word) ? word : "w";
  }
  return line
    .replace(/[\w./@+~-]+/g, shapeOfWord)
    .replace(/\s+/g, " ")
    .replace(/(?: w)+/g, " w");
}
