// Makes the chunks fit for src/disk/chunk-loader.ts, and gives that loader as text for the entries to start with.
import { createHash } from "node:crypto";
import { rolldown } from "rolldown";
import { Visitor } from "rolldown/utils";

/** An expression that takes the folder of the chunks and gives their `require`. */
export async function loaderSource(root, output) {
  const hash = createHash("sha256");
  for (const { code = "" } of output) hash.update(code);
  const bundle = await rolldown({ cwd: root, platform: "node", input: "src/disk/chunk-loader.ts" });
  const [{ code }] = (await bundle.generate({ format: "cjs", strict: false, minify: true })).output;
  return `((folder, exports = {}) => {${code};return exports.chunkLoader(folder, "${hash.digest("hex").slice(0, 12)}")})`;
}

/** Sends every `import()` that is left after bundling through one file, which Node itself loads. */
export function nativeImports() {
  return {
    name: "native-imports",
    renderChunk(code) {
      if (!/\bimport\(/.test(code)) return null;
      const starts = [];
      new Visitor({ ImportExpression: ({ start }) => starts.push(start) }).visit(this.parse(code));
      return starts
        .sort((a, b) => b - a)
        .reduce((text, at) => `${text.slice(0, at)}require("./import.cjs")${text.slice(at + "import".length)}`, code);
    },
    generateBundle() {
      const source = "module.exports = (specifier, options) => import(specifier, options);\n";
      this.emitFile({ type: "asset", fileName: "import.cjs", source });
    },
  };
}
