import { type TUnsafe, Unsafe } from "typebox";

/** One of a few strings, as a plain `enum`: some providers refuse the `anyOf` that a union of literals becomes. */
export function StringEnum<const Values extends readonly string[]>(
  values: Values,
  options: { description?: string; default?: Values[number] } = {},
): TUnsafe<Values[number]> {
  return Unsafe<Values[number]>({ type: "string", enum: [...values], ...options });
}
