/** Neighbours in a list, with their JSON in the first `size` of `bytes`. It only grows, so a request may hold a part of it. */
interface Run {
  values: object[];
  bytes: Buffer;
  size: number;
}

/** From this length, writing a run by itself costs less than copying it. */
const LARGE = 2 * 2 ** 10;
const COMMA = 0x2c;
const EMPTY = Buffer.alloc(0);

/** Values that never change, each with the run that starts at it, if one does. */
const kept = new WeakMap<object, Run | null>();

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

function append(run: Run, values: object[]): void {
  const texts = values.map(wellFormedJson);
  const size = texts.reduce((sum, json) => sum + Buffer.byteLength(json) + 1, run.size);
  if (size > run.bytes.length) {
    const larger = Buffer.allocUnsafe(size + run.size);
    run.bytes.copy(larger, 0, 0, run.size);
    run.bytes = larger;
  }
  for (const json of texts) {
    if (run.size) run.bytes[run.size++] = COMMA;
    run.size += run.bytes.write(json, run.size);
  }
  for (const value of values) run.values.push(value);
}

/** The kept values of a list from `start` on. Only what the last request did not hold is serialised. */
function runAt(list: object[], start: number): Run {
  const first = list[start] as object;
  let run = kept.get(first);
  if (!run?.values.every((value, index) => value === list[start + index])) {
    run = { values: [], bytes: EMPTY, size: 0 };
    kept.set(first, run);
  }
  const known = start + run.values.length;
  let end = known;
  while (kept.has(list[end] as object)) end++;
  if (end > known) append(run, list.slice(known, end));
  return run;
}

/** A body's JSON, in pieces. Kept values are not serialised again; only the few containers around them are walked. */
export function serialise(body: object): Buffer[] {
  const pieces: Buffer[] = [];
  /** What is to become the next piece, with `text` at its end. */
  let short: Buffer[] = [];
  let text = "";

  /** Gives how many values it has written. */
  function writeKept(list: object[], start: number): number {
    const { values, bytes, size } = runAt(list, start);
    const json = bytes.subarray(0, size);
    short.push(Buffer.from(text));
    text = "";
    if (json.length < LARGE) short.push(json);
    else {
      pieces.push(Buffer.concat(short), json);
      short = [];
    }
    return values.length;
  }

  function writeList(list: any[]): void {
    text += "[";
    for (let at = 0; at < list.length; ) {
      if (at) text += ",";
      if (kept.has(list[at])) at += writeKept(list, at);
      else write(list[at++]);
    }
    text += "]";
  }

  function write(value: any): void {
    if (kept.has(value)) writeKept([value], 0);
    else if (Array.isArray(value)) writeList(value);
    else if (value?.constructor === Object) {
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
  return [...pieces, Buffer.concat([...short, Buffer.from(text)])];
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
