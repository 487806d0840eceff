import { lowBytes } from "./bytes.ts";
import { definesSecrets, definitionsIn } from "./definitions.ts";
import { findByFormat } from "./formats.ts";
import { isOrdinary } from "./names.ts";
import { isTelling, needlesForDefinition } from "./needles.ts";

/** The texts that give one of a file's secrets away wherever they stand. Each lies within one line. */
export function tellingTextsOf(path: string, content: Buffer): string[] {
  if (content.includes(0)) return [];
  const text = content.toString();
  const needles = (definesSecrets(path) ? definitionsIn(path, text) : []).flatMap((definition) =>
    needlesForDefinition(definition, text.slice(definition.start, definition.end)),
  );
  const byFormat = findByFormat(text, lowBytes(text)).map(({ start, end }) => text.slice(start, end));
  return [
    ...needles.filter(isTelling).map((needle) => needle.text),
    ...byFormat.filter((value) => !isOrdinary("PASSWORD", value)),
  ].filter((one) => !/[\0\n]/.test(one));
}
