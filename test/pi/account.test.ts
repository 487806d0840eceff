// Everything that pi offers is either provided and named by a test here, or named in a row of docs/from-pi.md.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { providerKeyVariables } from "../../src/ai/auth/secrets.ts";
import { rowOf, SETTINGS } from "../../src/config/settings/table.ts";
import { COMMANDS } from "../../src/frontends/terminal/commands/table.ts";
import { NODE_24, PI, PI_PACKAGE, REIN, ROOT } from "../support/world.ts";

const read = (...path) => readFileSync(join(...path), "utf8");
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));
const textOf = (files) => files.map((file) => read(file)).join("\n");
const all = (text, pattern) => [...new Set(text.match(pattern))];
const names = (text, name) => new RegExp(`(?<![\\w-])${name.replace(/[.$]/g, "\\$&")}(?![\\w-])`).test(text);
const run = (...args) => execFileSync(NODE_24, args, { encoding: "utf8", env: { ...process.env, PI_OFFLINE: "1" } });

const code = ["src", "test"].flatMap((folder) => filesIn(join(ROOT, folder))).filter((file) => file.endsWith(".ts"));
const isTest = (file) => file.endsWith(".test.ts") || file.startsWith(join(ROOT, "test"));
const TESTS = textOf(code.filter((file) => isTest(file) && file !== import.meta.filename));
const SOURCE = textOf(code.filter((file) => !isTest(file)));
const ROWS = all(all(read(ROOT, "docs/from-pi.md"), /^\|.*/gm).join("\n"), /`[^`\n]+`/g).map((span) =>
  span.slice(1, -1),
);
const PI_HELP = run(PI, "--help");
const HELP = run(REIN, "--help");

/** A row may name a family, as in `CACHE_WARMING_*`. */
function hasRow(name) {
  const isFamily = (span) => span.includes("*") && /^[\w*]+$/.test(span) && /\w{4}/.test(span);
  return ROWS.some((span) =>
    isFamily(span) ? new RegExp(`^${span.replaceAll("*", ".*")}$`).test(name) : span.split(/[ (:=]/)[0] === name,
  );
}

function account(list, atLeast, isProvided, isTested = (name) => names(TESTS, name)) {
  expect(list.length).toBeGreaterThanOrEqual(atLeast);
  const open = list.filter((name) => !hasRow(name));
  const missing = open.filter((name) => !isProvided(name));
  const untested = open.filter((name) => isProvided(name) && !isTested(name));
  expect({ missing: missing.join(" "), untested: untested.join(" ") }).toEqual({ missing: "", untested: "" });
}

test("flags", () => {
  const spellings = all(PI_HELP, /(?<=^ {2})--[\w-]+(, -\w+)?/gm).map((line) => line.split(", "));
  const isTested = (flag) => spellings.find((both) => both.includes(flag)).some((word) => TESTS.includes(`"${word}`));
  account(spellings.flat(), 50, (flag) => names(HELP, flag), isTested);
});

test("subcommands", () => {
  const isTested = (name) => TESTS.includes(`["${name}"`);
  account(all(PI_HELP.split("Options:")[0], /(?<=^ {2}pi )\w+/gm), 8, (name) => names(HELP, name), isTested);
});

test("environment variables", () => {
  const documented = read(PI_PACKAGE, "docs/environment-variables.md");
  const variables = [...all(PI_HELP, /(?<=^ {2})[A-Z]+_\w+/gm), ...all(documented, /(?<=^\| (`\w+`, )?`)[A-Z]\w+/gm)];
  account([...new Set(variables)], 60, (name) => names(SOURCE, name) || [...providerKeyVariables()].includes(name));
});

test("settings", () => {
  const leaves = ({ properties }, prefix) =>
    Object.entries(properties).flatMap(([key, schema]) =>
      schema.properties && !rowOf(prefix + key) ? leaves(schema, `${prefix}${key}.`) : prefix + key,
    );
  const schema = JSON.parse(read(PI_PACKAGE, "schemas/settings.schema.json"));
  const settings = leaves(schema, "").filter((name) => name !== "$schema");
  // Older names are turned into today's as a file is read.
  const older = read(ROOT, "src/config/settings/layer.ts");
  const isProvided = (name) =>
    name in SETTINGS ? SETTINGS[name].unsupported !== true : names(older, name.split(".").at(-1));
  account(settings, 70, isProvided, (name) => names(TESTS, name.split(".").at(-1)));
});

test("slash commands", () => {
  const commands = all(read(PI_PACKAGE, "docs/slash-commands.md"), /(?<=^\| `)\/[\w-]+/gm);
  const isProvided = (typed) =>
    COMMANDS.some(({ name }) => `/${name}` === typed) || SOURCE.includes(`registerCommand("${typed.slice(1)}"`);
  account(commands, 20, isProvided, (typed) => new RegExp(`["\`]${typed}\\b`).test(TESTS));
});

// test/pi/*-examples.test.ts run pi's examples, so what they use is exercised as well.
const EXAMPLES = textOf(filesIn(join(PI_PACKAGE, "examples")).filter((file) => file.endsWith(".ts")));

test.each([
  ["pi-coding-agent", "index", 150],
  ["pi-ai", "ai", 80],
  ["pi-tui", "tui", 90],
  ["pi-agent-core", "agent", 5],
])("the exports of %s and its subpaths", (name, entry, atLeast) => {
  const folder = join(PI_PACKAGE, "..", name);
  const { exports = { ".": { import: "./dist/index.js" } } } = JSON.parse(read(folder, "package.json"));
  const hasOwnRow = (subpath) => subpath !== "." && ROWS.includes(name + subpath.slice(1));
  const files = Object.entries(exports)
    .filter(([subpath, target]) => target.import && !hasOwnRow(subpath))
    .map(([, target]) => join(folder, target.import));
  const list = "for (const file of process.argv.slice(1)) console.log(Object.keys(await import(file)).join(' '))";
  const ours = createRequire(import.meta.url)(join(ROOT, `dist/${entry}.cjs`));
  const isTested = (name) => names(TESTS, name) || names(EXAMPLES, name);
  account(all(run("--input-type=module", "-e", list, ...files), /\S+/g), atLeast, (name) => name in ours, isTested);
});
