import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";

/** A copy of the built package that has never run. */
function install(files = {}) {
  const [root, copy] = [join(import.meta.dirname, "../.."), scratch(files)];
  const isWanted = (path) => ![".cache", "types"].includes(basename(path)) && !path.endsWith(".map");
  for (const name of ["dist", "package.json"])
    cpSync(join(root, name), join(copy, name), { recursive: true, filter: isWanted });
  const help = (flags = [], user = {}) =>
    execFileSync(process.execPath, [...flags, "dist/rein.cjs", "--help"], { cwd: copy, encoding: "utf8", ...user });
  return { copy, help };
}

test("bytecode with blocks lost in a power cut is made again", () => {
  const { copy, help } = install();
  const expected = help();
  const [build] = readdirSync(join(copy, "dist/.cache"));
  const file = join(copy, "dist/.cache", build, "group-core.cjs");
  writeFileSync(file, readFileSync(file).fill(0, 4096, 12_288));
  expect(help()).toBe(expected);
  expect(readFileSync(file).includes(Buffer.alloc(4096))).toBe(false);
});

test("a user who cannot write to the install starts from the bytecode that its owner's runs left", () => {
  const watch = `const vm = require("node:vm");
    vm.Script = class extends vm.Script {
      constructor(...args) { super(...args); console.log(this.cachedDataRejected === false ? "CACHED" : "COMPILED"); }
    };`;
  const { copy, help } = install({ "watch.cjs": watch });
  const sources = (user) => [...new Set(help(["--require", "./watch.cjs"], user).match(/^(CACHED|COMPILED)$/gm))];
  expect(sources({})).toEqual(["COMPILED"]);
  chmodSync(copy, 0o755);
  chmodSync(join(copy, "dist"), 0o555);
  onTestFinished(() => chmodSync(join(copy, "dist"), 0o755));
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  expect(sources({ ...user, env: { ...process.env, HOME: copy } })).toEqual(["CACHED"]);
});
