/** A program's own data, as JSON can hold it. Database rows hold big integers, and HTTP responses refer to themselves. */
export function storable(data: unknown): unknown {
  try {
    JSON.stringify(data);
    return data;
  } catch {
    const seen = new WeakSet<object>();
    const json = JSON.stringify(data, (_key, value) => {
      if (typeof value !== "object" || value === null) return typeof value === "bigint" ? String(value) : value;
      if (seen.has(value)) return "[repeated]";
      seen.add(value);
      return value;
    });
    return JSON.parse(json);
  }
}
