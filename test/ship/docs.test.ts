import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { transformSync } from "oxc-transform";
import { expect, test } from "vitest";
import { dependOnRein, TSC } from "../support/installed.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, ROOT, world } from "../support/world.ts";

const PAGES = ["", "docs"].flatMap((folder) =>
  readdirSync(join(ROOT, folder)).flatMap((file) => (file.endsWith(".md") ? join(folder, file) : [])),
);

function tokensOf(path, type) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(path, "utf8")), (token) => void found.push(token));
  return found.filter((token) => token.type === type);
}

const SAMPLES = PAGES.flatMap((page) =>
  tokensOf(join(ROOT, page), "code")
    .filter(({ lang }) => /^(ts|typescript)\b/.test(lang ?? ""))
    .map(({ text }, at) => [`${page}.${at + 1}.ts`, text]),
);
const isExtension = ([, text]) => /^export default/m.test(text);
/** A program that names a provider, a server or a database needs more than the scripted model. */
const needsMore = ([, text]) =>
  /getModel\(|https?:\/\/|postgres|rein-agent\/hosted|docker|podman|ssh|declare |\.start\(\)|InteractiveMode|runRpcMode/i.test(
    text,
  );

function valueFor({ type, enum: values, properties = {} }) {
  if (type !== "object") return values?.[0] ?? { array: [], boolean: true, string: "text" }[type] ?? 1;
  return Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, valueFor(schema)]));
}

/** Answers in words, or with a value where the program asks for a typed result. */
function answer({ body }) {
  const tool = body.tools?.map((one) => one.function).find(({ name }) => name.includes("result"));
  return tool ? call(tool.name, valueFor(tool.parameters)) : "Scripted answer.";
}

async function project(script) {
  const place = await world(script);
  dependOnRein(place.cwd);
  for (const name of ["typebox", "vitest", "pg", "@oxc-project"])
    symlinkSync(join(ROOT, "node_modules", name), join(place.cwd, "node_modules", name));
  return place;
}

test("the samples type-check", async () => {
  const { cwd, launch } = await project();
  expect(SAMPLES.length).toBeGreaterThan(10);
  writeFiles(cwd, Object.fromEntries(SAMPLES));
  expect(await launch(process.execPath, [TSC, "--skipLibCheck"]).done).toMatchObject({ stdout: "", code: 0 });
});

test("the samples that are extensions load", async () => {
  const { cwd, rein } = await project();
  for (const [name, text] of SAMPLES.filter(isExtension)) {
    writeFiles(cwd, { [name]: text });
    const { code, stdout, stderr } = await rein(["extension", "check", name]);
    expect.soft(code, `${name}\n${stdout}${stderr}`).toBe(0);
  }
});

test.each(SAMPLES.filter((sample) => !isExtension(sample) && !needsMore(sample)))("%s runs", async (name, text) => {
  const { cwd, launch } = await project(answer);
  writeFiles(cwd, { "sample.js": transformSync(name, text, { target: "node20" }).code });
  const { code, stderr } = await launch(process.execPath, ["sample.js"]).done;
  expect(code, stderr).toBe(0);
});

test("relative links lead to a file, and to a heading in it", () => {
  const anchorOf = ({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-");
  const broken = PAGES.flatMap((page) =>
    ["link", "image"]
      .flatMap((type) => tokensOf(join(ROOT, page), type))
      .filter(({ href }) => {
        if (/^\w+:/.test(href)) return false;
        const [file, anchor] = href.split("#");
        const path = join(ROOT, file ? join(dirname(page), file) : page);
        return !existsSync(path) || (anchor && !tokensOf(path, "heading").map(anchorOf).includes(anchor));
      })
      .map(({ href }) => `${page}: ${href}`),
  );
  expect(broken).toEqual([]);
});
