// Not a public entry: it is how `modules.ts` reaches typebox from synchronous code. A `require` in the source would make
// the build wrap each of typebox's hundreds of modules, which triples the time that they take to load.
export * from "./groups/typebox.ts";
export * from "./groups/typebox-value.ts";
export * from "./groups/typebox-compile.ts";
