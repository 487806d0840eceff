/** Arguments that are still streaming may be anything. */
function numberIn(value: unknown): number {
  return typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : Number.NaN;
}

/** `:5-14` for ten lines from the fifth, as it follows a path in a heading. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  if (offset == null && limit == null) return "";
  const [first, count] = [numberIn(offset ?? 1), numberIn(limit ?? 1)];
  if (!Number.isFinite(first + count)) return "";
  return limit == null ? `:${first}` : `:${first}-${first + count - 1}`;
}
