// What the tests do, read from their syntax, so that a comment or a title is never taken for a test.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";
import { ROOT } from "../support/world.ts";

const files = ["src", "test"].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
);
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const isTest = (file) => /^test\/.*\.ts$|\.test\.ts$/.test(file);

export const SOURCE = files
  .filter((file) => file.endsWith(".ts") && !isTest(file))
  .map(read)
  .join("\n");

const pathsIn = (node, prefix = "") =>
  (node?.properties ?? []).flatMap(({ key, value }) => {
    const path = prefix + (key?.name ?? key?.value);
    return [path, ...pathsIn(value, `${path}.`)];
  });

function examine(file) {
  const text = read(file);
  const { program, comments } = parseSync(file, text);
  const prose = [...comments];
  const settings = [];
  const noteSettings = (name, value) =>
    /^settings$|settings\.json$/.test(name?.name ?? name?.value) && settings.push(...pathsIn(value));
  new Visitor({
    CallExpression: ({ callee, arguments: [title] }) =>
      /^(test|describe|same)\b/.test(text.slice(callee.start, callee.end)) && title?.raw && prose.push(title),
    Property: ({ key, value }) => noteSettings(key, value),
    VariableDeclarator: ({ id, init }) => noteSettings(id, init),
  }).visit(program);
  const blank = (code, { start, end }) => code.slice(0, start) + " ".repeat(end - start) + code.slice(end);
  const code = prose.reduce(blank, text);
  // The tests of the settings' own code read values back, which shows no effect.
  return { code, settings: file.startsWith("src/config/settings/") ? [] : settings, exports: exportsUsedIn(code) };
}

/** The extensions and programs that tests hold as strings count too, hence patterns in place of syntax. */
function exportsUsedIn(code) {
  const named = /import \{([^}]*)\} from ["'](?:rein-agent|@earendil-works\/|[./]*(?:dist|src\/entry)\/).*/g;
  const body = new Set(code.replace(named, "").match(/\w+/g));
  const imported = [...code.matchAll(named)].flatMap(([, names]) => names.match(/\w+/g));
  const members = code.match(/(?<=(?<![\w/.-])(sdk|ai|kit|views|new rein)\.)\w+/g) ?? [];
  return [...imported.filter((name) => body.has(name)), ...members];
}

const tests = files.filter((file) => isTest(file) && !/\/(account\.test|evidence)\.ts$/.test(file)).map(examine);

/** All tests, without their comments and titles. */
export const TESTS = tests.map(({ code }) => code).join("\n");
/** The full paths that tests set in an object named `settings`, or in a `settings.json`. */
export const SETTINGS_SET = tests.flatMap(({ settings }) => settings);
/** The names that tests take from a public entry, and use. */
export const EXPORTS_USED = tests.flatMap(({ exports }) => exports);
