import { lowBytes } from "./bytes.ts";
import { definesSecrets, definitionsIn } from "./definitions.ts";
import { findByFormat } from "./formats.ts";
import { isOrdinary } from "./names.ts";
import { isTelling, needlesForDefinition } from "./needles.ts";

/** Each of these texts lies within one line. */
interface Secret {
  /** They give it away wherever they stand. */
  telling: string[];
  /** A repository that has one of these has given it away already. */
  published: string[];
}

const inOneLine = (texts: string[]): string[] => texts.filter((one) => !/[\0\n]/.test(one));

export function secretsOf(path: string, content: Buffer): Secret[] {
  if (content.includes(0)) return [];
  const text = content.toString();
  const defined = (definesSecrets(path) ? definitionsIn(path, text) : []).map((definition) => {
    const value = text.slice(definition.start, definition.end);
    const needles = needlesForDefinition(definition, value).filter(isTelling);
    const telling = inOneLine(needles.map((needle) => needle.text));
    const inYaml = ["", '"', "'"].map((quote) => `${definition.name}: ${quote}${value}`);
    // A piece of a long value's base64 says nothing of the rest.
    return { telling, published: [...telling.filter((one) => one.length >= value.length), ...inOneLine(inYaml)] };
  });
  const byFormat = findByFormat(text, lowBytes(text)).map(({ start, end }) => text.slice(start, end));
  const others = inOneLine(byFormat).filter(
    (value) => !isOrdinary("PASSWORD", value) && !defined.some(({ telling }) => telling.includes(value)),
  );
  return [...defined, ...others.map((value) => ({ telling: [value], published: [value] }))];
}
