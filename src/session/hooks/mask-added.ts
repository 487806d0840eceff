import { maskData } from "../../env/secrets/mask.ts";

export type Mask = <Value>(value: Value) => Value;

export function textsIn(data: unknown): Set<string> {
  const texts = new Set<string>();
  maskData(data, (text) => {
    texts.add(text);
    return text;
  });
  return texts;
}

/**
 * Masks what handlers have added to the data that they were `given`. The rest has been masked already, or is the
 * user's own words, which reach the model as they are.
 */
export function maskAdded<Value>(edited: Value, given: unknown, mask: Mask): Value {
  const old = textsIn(given);
  const added = [...textsIn(edited)].filter((text) => !old.has(text));
  const masked = added.length ? mask(added) : added;
  if (masked === added) return edited;

  const withSecrets = new Set(added.filter((text, index) => text !== masked[index]));
  const maskAround = (text: string, [kept, ...others]: string[]): string =>
    kept === undefined
      ? mask(text)
      : text
          .split(kept)
          .map((part) => maskAround(part, others))
          .join(kept);
  const ownWordsIn = (text: string): string[] =>
    [...old].map((one) => one.trim()).filter((one) => text.includes(one) && mask(one) !== one);
  return maskData(edited, (text) => (withSecrets.has(text) ? maskAround(text, ownWordsIn(text)) : text));
}
