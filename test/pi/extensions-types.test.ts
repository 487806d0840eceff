// What is written against pi's types must type-check against Rein's, with only the import changed.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PI_PACKAGES } from "../../src/extensions/modules/pi-names.ts";
import { dependOnRein, TSC } from "../support/installed.ts";
import { writeFiles } from "../support/scratch.ts";
import { PI_PACKAGE, ROOT, world } from "../support/world.ts";

const SPECIFIER = /@(?:earendil-works|mariozechner)\/(pi-(?:coding-agent|ai|agent-core|tui))[\w/-]*/g;
const forRein = (text) => text.replace(SPECIFIER, (_, name) => `rein-agent/${PI_PACKAGES[name]}`.replace("/index", ""));
const sources = (folder, pattern) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
    .filter((file) => !file.includes("node_modules"))
    .map((file) => [file, forRein(readFileSync(join(folder, file), "utf8"))]);

async function typeErrors(files) {
  const { cwd, launch } = await world();
  dependOnRein(cwd);
  for (const name of ["typebox", "@anthropic-ai"])
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  writeFiles(cwd, files);
  const { stdout, stderr } = await launch(process.execPath, [TSC, "--allowImportingTsExtensions", "--skipLibCheck"])
    .done;
  return stdout + stderr;
}

test("pi's example extensions type-check", async () => {
  // Two need a package of their own, and one needs decision models.
  const isLeftOut = (file) => /gondolin|with-deps|jev-router/.test(file);
  const files = sources(join(PI_PACKAGE, "examples"), /\.ts$/).filter(
    ([file]) => !isLeftOut(file) && !file.startsWith("sdk"),
  );
  expect(files.length).toBeGreaterThan(70);
  expect(await typeErrors(Object.fromEntries(files))).toBe("");
});

test("every name that pi's docs and the published packages import is declared", async () => {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(ROOT, "peer/package.json"), "utf8"));
  const packages = Object.keys({ ...dependencies, ...devDependencies }).filter(
    (name) => !/^(node|@earendil)/.test(name),
  );
  const folders = [join(PI_PACKAGE, "docs"), ...packages.map((name) => join(ROOT, "peer/node_modules", name))];
  const text = folders.flatMap((folder) => sources(folder, /\.(md|ts)$/).map(([, text]) => text)).join("\n");
  const imports = [...text.matchAll(/import (?:type )?\{([^}]*)\} from ["'](rein-agent[\w/]*)/g)].flatMap(
    ([, list, entry]) =>
      (list.replace(/\/\/.*|\btype | as \w+/g, "").match(/\w+/g) ?? []).map(
        (name) => `{ ${name} as $ } from "${entry}"`,
      ),
  );
  const lines = [...new Set(imports)].filter((line) => !line.includes("Classifier"));
  expect(lines.length).toBeGreaterThan(100);
  const program = lines.map((line, at) => `export type ${line.replace("$", `name${at}`)};`).join("\n");
  expect(await typeErrors({ "names.ts": program })).toBe("");
});
