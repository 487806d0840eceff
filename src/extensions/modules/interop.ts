export type Namespace = Record<string, any>;

/**
 * A CommonJS module's exports as `import` sees them. For Node, the default is all of them; TypeScript's authors expect
 * the default that a compiled ES module marked as such.
 */
export function namespaceOf(exported: any, importer: string): Namespace {
  if (exported?.[Symbol.toStringTag] === "Module") return exported;
  const marked = /\.[cm]?tsx?$/.test(importer) && exported?.__esModule && "default" in exported;
  const namespace = { default: marked ? exported.default : exported };
  if (Object(exported) !== exported) return namespace;
  // A proxy reads nothing until it is asked: getters stay lazy, and methods of a prototype are found.
  const names = (): (string | symbol)[] => [...new Set(["default", ...Object.keys(exported)])];
  const get = (_: unknown, name: string | symbol): unknown => (name === "default" ? namespace.default : exported[name]);
  return new Proxy(namespace, {
    get,
    has: (_, name) => name === "default" || name in exported,
    ownKeys: names,
    getOwnPropertyDescriptor: (_, name) =>
      names().includes(name) ? { enumerable: true, configurable: true, get: () => get(_, name) } : undefined,
  });
}

/** `export * from`. */
export function exportAll(target: Namespace, source: Namespace): void {
  for (const name of Object.keys(source)) {
    if (name === "default" || name in target) continue;
    Object.defineProperty(target, name, { enumerable: true, configurable: true, get: () => source[name] });
  }
}
