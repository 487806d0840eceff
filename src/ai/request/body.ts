/** Values that never change, with their JSON once it has been needed. */
const kept = new WeakMap<object, Buffer | null>();

/** Promises that `value` will not change, so that it is serialised once for all the requests that hold it. */
export function keep<Value extends object>(value: Value): Value {
  if (!kept.has(value)) kept.set(value, null);
  return value;
}

/** JSON without lone surrogates, which a cut string can hold and which providers reject. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value) ?? "null";
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(value, (_key, item) => (typeof item === "string" ? item.toWellFormed() : item));
}

/** A body's JSON. Kept values are copied in as bytes; only the few containers around them are walked. */
export function serialise(body: object): Buffer {
  const parts: (string | Buffer)[] = [];
  let text = "";

  function write(value: any): void {
    const bytes = typeof value === "object" ? kept.get(value) : undefined;
    if (bytes !== undefined) {
      const json = bytes ?? Buffer.from(wellFormedJson(value));
      if (!bytes) kept.set(value, json);
      parts.push(text, json);
      text = "";
    } else if (Array.isArray(value)) {
      text += "[";
      for (let index = 0; index < value.length; index++) {
        if (index) text += ",";
        write(value[index]);
      }
      text += "]";
    } else if (value?.constructor === Object) {
      let separator = "";
      text += "{";
      for (const key in value) {
        if (value[key] === undefined) continue;
        text += `${separator}${JSON.stringify(key)}:`;
        separator = ",";
        write(value[key]);
      }
      text += "}";
    } else text += wellFormedJson(value);
  }

  write(body);
  parts.push(text);
  return join(parts);
}

const COMMA = 0x2c;

/** Every other part of a long conversation is a comma, which is not worth a call into native code. */
function join(parts: (string | Buffer)[]): Buffer {
  let size = 0;
  for (const part of parts) size += typeof part !== "string" || part === "," ? part.length : Buffer.byteLength(part);
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  for (const part of parts) {
    if (part === ",") bytes[at++] = COMMA;
    else if (typeof part === "string") at += bytes.write(part, at);
    else {
      bytes.set(part, at);
      at += part.length;
    }
  }
  return bytes;
}

/** Joins neighbours of one kind, for wires whose turns must alternate. */
export function mergeTurns<Field extends string, Turn extends { role?: unknown } & { [_ in Field]: object[] }>(
  turns: Turn[],
  field: Field,
  kindOf = (turn: Turn): unknown => turn.role,
): Turn[] {
  const runs: [Turn, ...Turn[]][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    if (run && kindOf(run[0]) === kindOf(turn)) run.push(turn);
    else runs.push([turn]);
  }
  return runs.map((run) =>
    run.length === 1 ? run[0] : { ...run[0], [field]: run.flatMap((turn) => turn[field].map(keep)) },
  );
}
