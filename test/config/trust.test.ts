import { join } from "node:path";
import { expect, test } from "vitest";
import { SettingsManager } from "../../src/config/settings/manager.ts";
import { ProjectTrustStore } from "../../src/config/trust/store.ts";
import { DefaultResourceLoader } from "../../src/sdk/resources/loader.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { loaded, readJson, skill } from "./support.ts";

const PROJECT = {
  "project/.pi/settings.json": { prompts: ["../p.md"] },
  "project/p.md": "",
  "project/.pi/SYSTEM.md": "project",
  "project/.pi/APPEND_SYSTEM.md": "more",
  "project/.agents/skills/a/SKILL.md": skill("d"),
  "agent/SYSTEM.md": "user",
};
const used = (loader) => [
  loader.getSystemPrompt(),
  loader.getAppendSystemPrompt(),
  loader.getSkills().length,
  loader.getPromptTemplates().length,
];
const NOTHING = ["user", [], 0, 0];
const EVERYTHING = ["project", ["more"], 1, 1];

test("nothing of a project is used without trust, and the loader says what it skipped", async () => {
  const { loader } = await loaded({ ...PROJECT, "project/.pi/extensions/a.ts": "throw new Error('ran')" });
  expect(used(loader)).toEqual(NOTHING);
  expect(loader.getExtensions()).toMatchObject({ extensions: [], errors: [] });
  expect(loader.getTrust().skipped).toHaveLength(5);
});

test("the nearest saved decision counts, a flag beats it, and the setting is the fallback", async () => {
  const { root, cwd, agentDir } = await loaded({
    ...PROJECT,
    "agent/settings.json": { defaultProjectTrust: "always" },
  });
  async function usedWith(approve) {
    const loader = new DefaultResourceLoader({ cwd, agentDir, projectTrust: { approve } });
    await loader.reload();
    return used(loader);
  }
  const store = new ProjectTrustStore(agentDir);
  expect(await usedWith()).toEqual(EVERYTHING);
  store.set(root, false);
  expect([await usedWith(), await usedWith(true)]).toEqual([NOTHING, EVERYTHING]);
  store.set(cwd, true);
  expect([await usedWith(), await usedWith(false)]).toEqual([EVERYTHING, NOTHING]);
  store.set(cwd, null);
  expect(readJson(agentDir, "trust.json")).toEqual({ [root]: false });
});

test("an extension decides before the user is asked, and is started once", async () => {
  let starts = 0;
  const decider = (pi) => {
    starts++;
    pi.on("project_trust", () => ({ trusted: "yes", remember: true }));
  };
  const { loader, cwd, agentDir } = await loaded(PROJECT, {
    extensionFactories: [decider],
    projectTrust: { ask: () => expect.unreachable() },
  });
  expect([used(loader), starts, readJson(agentDir, "trust.json")]).toEqual([EVERYTHING, 1, { [cwd]: true }]);
});

test("configuration that appears later is asked about on reload, once", async () => {
  const questions = [];
  const ask = async ({ kind }) => ({ trusted: questions.push(kind) > 0 });
  const { loader, root } = await loaded({}, { projectTrust: { ask } });
  expect(questions).toEqual([]);
  writeFiles(root, PROJECT);
  await loader.reload();
  await loader.reload();
  expect([used(loader), questions]).toEqual([EVERYTHING, ["project"]]);
});

test("trust in one project does not reach another that shares its settings manager", async () => {
  const { cwd, agentDir } = await loaded(PROJECT);
  new ProjectTrustStore(agentDir).set(cwd, true);
  for (const settingsManager of [SettingsManager.inMemory(), SettingsManager.create(cwd, agentDir)]) {
    const prompts = [];
    for (const folder of [cwd, join(scratch(PROJECT), "project")]) {
      const loader = new DefaultResourceLoader({ cwd: folder, agentDir, settingsManager });
      await loader.reload();
      prompts.push(loader.getSystemPrompt());
    }
    expect(prompts).toEqual(["project", "user"]);
  }
});

test("a SYSTEM.md in the root needs a yes of its own, and gives way to .pi/SYSTEM.md", async () => {
  const { loader, cwd, agentDir } = await loaded({ "project/SYSTEM.md": "root" });
  new ProjectTrustStore(agentDir).set(cwd, true);
  await loader.reload();
  expect([loader.getSystemPrompt(), loader.getTrust().skipped]).toEqual([undefined, [join(cwd, "SYSTEM.md")]]);

  const ask = async ({ kind }) => ({ trusted: kind === "root-prompt", remember: true });
  await new DefaultResourceLoader({ cwd, agentDir, projectTrust: { ask } }).reload();
  await loader.reload();
  expect([loader.getSystemPrompt(), loader.getProblems()]).toEqual(["root", []]);

  writeFiles(cwd, { ".pi/SYSTEM.md": "project" });
  await loader.reload();
  expect([loader.getSystemPrompt(), loader.getProblems()]).toEqual([
    "project",
    [expect.stringContaining("comes first")],
  ]);
});
