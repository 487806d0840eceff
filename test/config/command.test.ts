import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { world } from "../support/world.ts";
import { readJson, registry, skill } from "./support.ts";

const sent = (request) => JSON.stringify(request);

test("settings with comments, a trailing comma and a byte-order mark are read as meant", async () => {
  const { rein, requests, agentDir } = await world(["Hello."]);
  const model = JSON.stringify(readJson(agentDir, "settings.json")).slice(1, -1);
  writeFiles(agentDir, {
    "settings.json": `\ufeff{\r\n// no shell\r\n${model},\r\n/* only */ "defaultTools": ["read",],\r\n}`,
  });
  expect(await rein(["-p", "hi"])).toMatchObject({ code: 0, stdout: "Hello.\n", stderr: "" });
  expect(sent(requests[0])).toContain('"name":"read"');
  expect(sent(requests[0])).not.toContain('"name":"bash"');
});

test.each([
  [".pi/agent/settings.json", ["-p", "hi"]],
  [".pi/agent/settings.json", ["--mode", "json", "hi"]],
  ["project/.pi/settings.json", ["--approve", "-p", "hi"]],
])("%s that cannot be parsed stops %j with file, line and column", async (path, args) => {
  const { rein, requests, home } = await world(["Hello."]);
  writeFiles(home, { [path]: '{\n  "defaultTools": ["read"]\n  "theme": "dark"\n}' });
  expect(await rein(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(`${join(home, path)}:3:3`) });
  expect(requests).toEqual([]);
});

test("context files and the list of skills reach the model, and commands are expanded", async () => {
  const { rein, requests } = await world(["One.", "Two."], {
    files: { "AGENTS.md": "Inner rule." },
    agentFiles: {
      "AGENTS.md": "Global rule.",
      "APPEND_SYSTEM.md": "Added line.",
      "skills/release/SKILL.md": skill("Cuts a release"),
      "skills/broken/SKILL.md": "",
      "prompts/review.md": "Review $1 for $2.",
    },
  });
  const { code, stderr } = await rein(["-p", '/review a.ts "race conditions"', "/skill:release now"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("skills/broken/SKILL.md")]);
  expect(sent(requests[0])).toMatch(/Global rule\..*Inner rule\./);
  for (const text of ["Added line.", "Cuts a release", "Review a.ts for race conditions."])
    expect(sent(requests[0])).toContain(text);
  expect(requests.map((request) => sent(request).includes("Do as told."))).toEqual([false, true]);
});

test.each([[["-p"]], [["--mode", "json"]]])(
  "%j says what it skips of a project, and --approve uses it",
  async (mode) => {
    const { rein, requests, cwd } = await world(["One.", "Two."], {
      files: {
        "SYSTEM.md": "Root prompt.",
        ".pi/extensions/mark.ts": 'import fs from "node:fs"; export default () => fs.writeFileSync("ran", "");',
      },
    });
    const { code, stderr } = await rein([...mode, "hi"]);
    expect([code, existsSync(join(cwd, "ran"))]).toEqual([0, false]);
    for (const path of ["SYSTEM.md", ".pi/extensions"]) expect(stderr).toContain(join(cwd, path));
    expect(await rein([...mode, "--approve", "hi"])).toMatchObject({ code: 0, stderr: "" });
    expect(existsSync(join(cwd, "ran"))).toBe(true);
    expect(requests.map((request) => sent(request).includes("Root prompt."))).toEqual([false, true]);
  },
);

test("a missing package is installed at start, one that fails is passed over, and -e saves nothing", async () => {
  const { rein, requests, agentDir } = await world(["One.", "Two."], {
    settings: { packages: ["npm:absent", "npm:kit"] },
  });
  const { publish, env } = await registry();
  publish({ name: "kit", version: "1.0.0" }, { "prompts/a.md": "From the kit." });
  publish({ name: "trial", version: "1.0.0" }, { "prompts/b.md": "From the trial." });
  const result = await rein(["-e", "npm:trial", "-p", "/a", "/b"], { env });
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining("added"),
    stderr: expect.stringContaining("npm:absent"),
  });
  expect(sent(requests[1])).toMatch(/From the kit\..*From the trial\./);
  expect(readJson(agentDir, "settings.json").packages).toEqual(["npm:absent", "npm:kit"]);
});
