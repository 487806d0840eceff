// pi's own SDK examples, with the import changed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dependOnRein, TSC } from "../support/installed.ts";
import { writeFiles } from "../support/scratch.ts";
import { NODE_24, PI_PACKAGE, world } from "../support/world.ts";

const FOLDER = join(PI_PACKAGE, "examples/sdk");
const source = (name) => readFileSync(join(FOLDER, name), "utf8");
const EXAMPLES = readdirSync(FOLDER).filter((name) => name.endsWith(".ts"));

async function project() {
  const place = await world("Scripted answer.");
  dependOnRein(place.cwd);
  for (const name of EXAMPLES) {
    const program = source(name)
      .replaceAll("@earendil-works/pi-coding-agent", "rein-agent")
      .replaceAll("@earendil-works/pi-ai/compat", "rein-agent/ai")
      .replaceAll("/tmp/my-", `${place.home}/my-`);
    writeFiles(place.cwd, { [name]: program });
  }
  return place;
}

test("the examples type-check", async () => {
  const { launch } = await project();
  expect(await launch(process.execPath, [TSC]).done).toMatchObject({ code: 0, stdout: "" });
});

test.each(EXAMPLES)("%s runs", async (name) => {
  const { launch, home } = await project();
  // One example names a model of Anthropic's, which the scripted model then stands in for.
  const { model } = await world("Scripted answer.", { model: { api: "anthropic-messages" } });
  writeFiles(home, {
    "my-agent/models.json": { providers: { anthropic: { baseUrl: model.model.baseUrl, apiKey: "key" } } },
  });
  const { code, stdout, stderr } = await launch(NODE_24, [name]).done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(source(name).includes(".prompt(") ? "Scripted answer." : /session/i);
});
