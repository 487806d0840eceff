import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { messagesIn, openSession, sdk, toolResults, toolsOffered } from "../extensions/support.ts";
import { call, PI_PACKAGE, world } from "../support/world.ts";

const EXAMPLES = join(PI_PACKAGE, "examples/extensions");
const example = (name) => join(EXAMPLES, name);

// gondolin needs a package of its own installed first, under pi too.
const names = readdirSync(EXAMPLES).filter((name) => !["README.md", "gondolin"].includes(name));

test.each(names)("%s loads, and finds all that it imports", async (name) => {
  const { cwd, agentDir } = await world();
  const loader = new sdk.DefaultResourceLoader({ cwd, agentDir, additionalExtensionPaths: [example(name)] });
  await loader.reload();
  const { extensions, errors } = loader.getExtensions();
  expect(errors).toEqual([]);
  expect(extensions.map(({ missingImports }) => missingImports())).toEqual([[]]);
});

test.each([
  ["No", true],
  ["Yes", false],
])("permission-gate, answered with %s", async (answer, survives) => {
  const w = await world([call("bash", { command: "rm -rf build" }), "Done."], { files: { "build/a": "" } });
  const { session } = await openSession(w, [example("permission-gate.ts")], { ui: { select: async () => answer } });
  await session.prompt("clean up");
  expect(existsSync(join(w.cwd, "build"))).toBe(survives);
});

test("plan-mode keeps the model from writing until the plan is accepted", async () => {
  const plan = "Plan:\n1. Create the marker file\n2. Report on the result";
  const touch = call("bash", { command: "touch marker" });
  const w = await world([touch, plan, touch, "[DONE:1] [DONE:2]"]);
  const ui = { select: async (_title, [execute]) => execute };
  const { session, errors } = await openSession(w, [example("plan-mode")], { ui, flags: { plan: true } });
  await session.prompt("make a marker");
  await session.waitForIdle();
  expect(errors).toEqual([]);
  expect(toolsOffered(w.requests[0])).not.toContain("write");
  expect(toolResults(session.messages)[0]).toContain("Plan mode");
  expect(toolsOffered(w.requests[2])).toContain("write");
  expect(w.read("marker")).toBe("");
});

test("custom-compaction has another model write the summary", async () => {
  const google = await world("The other model's summary.", { model: { id: "gemini-2.5-flash" } });
  const redirect = (api) =>
    api.registerProvider("google", { ...google.model.modelsJson.providers.scripted, apiKey: "key" });
  const w = await world("Fine.", { settings: { compaction: { keepRecentTokens: 1 } } });
  const { session } = await openSession(w, [example("custom-compaction.ts")], { extensionFactories: [redirect] });
  await session.prompt("first question");
  await session.prompt("second question");
  expect((await session.compact()).summary).toBe("The other model's summary.");
  expect(google.requests[0].text).toContain("first question");
});

test("subagent gets its answer from a second process", async () => {
  const agentFiles = {
    "agents/scout.md": "---\nname: scout\ndescription: Looks around\ntools: read\n---\nYou are the scout.",
  };
  const w = await world([call("subagent", { agent: "scout", task: "look" }), "The scout's finding.", "Done."], {
    agentFiles,
  });
  const { stdout } = await w.rein(["-e", example("subagent"), "--mode", "json", "-p", "go"]);
  expect(toolResults(messagesIn(stdout))).toEqual(["The scout's finding."]);
  expect(w.requests[1].text).toContain("You are the scout.");
  expect(toolsOffered(w.requests[1])).toEqual(["read"]);
});
