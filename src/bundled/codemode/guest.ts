/**
 * Runs inside QuickJS, and makes the globals of a script. `send` takes a `GuestMessage` as JSON, and the function that
 * comes back takes each `Answer`. Calls past the first 16 wait here, where the memory limit counts them.
 */
export const GUEST: string = `(send, setup, script) => {
  const { tools: allTools, stored, models } = JSON.parse(setup);
  const post = (message) => send(JSON.stringify(message));
  const show = (value) =>
    typeof value === "string" || value instanceof Error
      ? String(value)
      : JSON.stringify(value, (_, part) => (typeof part === "bigint" || part instanceof Error ? String(part) : part)) ??
        String(value);

  const running = new Map();
  const waiting = [];
  let count = 0;
  function startCalls() {
    while (running.size < 16 && waiting.length) {
      const { json, id, ...callbacks } = waiting.shift();
      running.set(id, callbacks);
      send(json);
    }
  }
  const ask = (name) => (...args) =>
    new Promise((resolve, reject) => {
      const id = ++count;
      waiting.push({ id, json: JSON.stringify({ type: "call", id, name, args }), resolve, reject, error: new Error() });
      startCalls();
    });

  const names = Object.fromEntries(allTools.map(({ name }) => [name, true]));
  const isName = (key) => typeof key === "string" && !["then", "toJSON"].includes(key);
  const method = (path) =>
    new Proxy((args) => ask("tool")(path, args), {
      get: (target, key) => (isName(key) && !(key in target) ? method(path + "__" + key) : target[key]),
    });

  const values = new Map(Object.entries(stored));
  const writes = new Map();
  function store(key, value) {
    if (typeof key !== "string") throw new TypeError("The key of store() must be a string.");
    const json = JSON.stringify(value);
    let total = json?.length ?? 0;
    if (total > 262144) throw new RangeError("store() takes at most 262144 characters of JSON for one key.");
    for (const [other, kept] of values) if (other !== key) total += kept.length;
    if (total > 1048576) throw new RangeError("store() holds at most 1048576 characters of JSON in all.");
    json === undefined ? values.delete(key) : values.set(key, json);
    writes.set(key, json ?? null);
  }

  const text = (value) => post({ type: "text", text: show(value) });
  const log = (...parts) => post({ type: "console", text: parts.map(show).join(" ") });
  const exit = () => post({ type: "done", writes: [...writes] });
  function image(value) {
    const url = value?.image_url?.url ?? value?.image_url ?? value;
    const data = typeof url === "string" ? /^data:[^,]*;base64,/.test(url) && url.slice(url.indexOf(",") + 1) : url?.data;
    if (!data || typeof data !== "string") throw new TypeError("image() takes an image block or a base64 data: URL.");
    post({ type: "image", text: data });
  }
  const asking = (list, prefix = "") => Object.fromEntries(list.map((name) => [name, ask(prefix + name)]));

  Object.assign(globalThis, asking(["api", "searchTools", "describeTool", "describeNamespace"]), {
    tools: new Proxy(names, { get: (_, key) => (isName(key) ? method(key) : undefined) }),
    ALL_TOOLS: allTools,
    console: { log, info: log, warn: log, error: log, debug: log },
    load: (key) => (values.has(key) ? JSON.parse(values.get(key)) : undefined),
    store, text, image, exit,
  });
  if (models.length) globalThis.models = asking(models, "models.");

  script()
    .then((value) => {
      if (value !== undefined) text(value);
      exit();
    })
    .catch((error) => post({ type: "failed", error: show(error), stack: error?.stack }));

  return (json) => {
    const { id, value, failure } = JSON.parse(json);
    const { resolve, reject, error } = running.get(id);
    running.delete(id);
    failure === undefined ? resolve(value) : reject(Object.assign(error, { message: failure }));
    startCalls();
  };
}`;

export type Output = { type: "text" | "console" | "image"; text: string };
/** A write is a key with its JSON, or with `null` to delete it. */
export type Ending =
  { type: "done"; writes: [string, string | null][] } | { type: "failed"; error: string; stack?: string };
export type GuestMessage = Output | Ending | { type: "call"; id: number; name: string; args: unknown[] };
export type Answer = { id: number; value?: unknown; failure?: string };

export interface Job {
  code: string;
  /** The tools, the stored values and the methods of `models`, as JSON. */
  setup: string;
  /** How long the script may compute, apart from waiting for tools. */
  computeMs: number;
}
