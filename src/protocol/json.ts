export type JsonSchema = Record<string, any>;

export { isRecord } from "../util/is-record.ts";

/** A deep copy of lists and plain objects. Unlike `structuredClone` it shares strings, and lets anything else be. */
export function copyJson<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyJson) as Value;
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyJson(item)])) as Value;
}

/** `undefined` for text that is not JSON. */
export function tryJson(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Other languages write `null` for a field that is left out. */
export function withoutNullFields(record: object): Record<string, any> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value != null));
}
