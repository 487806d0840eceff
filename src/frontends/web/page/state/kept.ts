// What the user has typed or chosen. It outlives a reload, and every tab shows the same.
import { type Signal, signal } from "@preact/signals";

const PREFIX = "rein ";
const all = new Map<string, { value: Signal<any>; empty: unknown }>();
let isReading = false;
/** The keys of the values that only this tab has, because the browser's storage is full or switched off. */
export const unkept = signal<string[]>([]);

function store(key: string, text: string | undefined): void {
  const others = unkept.peek().filter((other) => other !== key);
  try {
    if (text === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    if (unkept.peek().includes(key)) unkept.value = others;
  } catch {
    unkept.value = text === undefined ? others : [...others, key];
  }
}

function read<Value>(key: string, empty: Value): Value {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? empty;
  } catch {
    return empty;
  }
}

/** The same signal for the same name. */
export function kept<Value>(name: string, empty: Value): Signal<Value> {
  const key = PREFIX + name;
  const known = all.get(key);
  if (known) return known.value;
  const value = signal(read(key, empty));
  all.set(key, { value, empty });
  let isFirst = true;
  value.subscribe((now) => {
    if (!isFirst && !isReading) {
      const text = JSON.stringify(now);
      store(key, text === JSON.stringify(empty) ? undefined : text);
    }
    isFirst = false;
  });
  return value;
}

function readAgain(key: string | null): void {
  isReading = true;
  for (const [name, { value, empty }] of all)
    if ((key === null || key === name) && !unkept.peek().includes(name)) value.value = read(name, empty);
  isReading = false;
}

addEventListener("storage", ({ key }) => readAgain(key));
addEventListener("beforeunload", (event) => unkept.peek().length > 0 && event.preventDefault());
// A page that the Back button brings back has heard nothing meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && readAgain(null));

export function forgetAll(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  location.reload();
}
