import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { ProjectTrustStore } from "../trust/store.ts";
import { SettingsManager } from "./manager.ts";

function open(global, project = {}, options = { projectTrusted: true }) {
  const root = scratch({ "agent/settings.json": global, "project/.pi/settings.json": project });
  const reopen = () => SettingsManager.create(join(root, "project"), join(root, "agent"), options);
  return { root, reopen, settings: reopen(), file: join(root, "agent/settings.json") };
}

test("a project's settings merge over the user's, key by key", () => {
  const { settings } = open(
    { compaction: { enabled: false, reserveTokens: 1, modelOverrides: { "a/b": { keepRecentTokens: 5 } } } },
    { compaction: { reserveTokens: 2 } },
  );
  expect(settings.getCompactionSettings()).toEqual({ enabled: false, reserveTokens: 2, keepRecentTokens: 20_000 });
  expect(settings.getCompactionKeepRecentTokens({ provider: "a", id: "b" })).toBe(5);
});

test("a project's settings are not even parsed until it is trusted", () => {
  const { root, reopen, settings } = open({}, "{ broken", {});
  expect(settings.isProjectTrusted()).toBe(false);
  expect(() => settings.setProjectPackages([])).toThrow("not trusted");
  new ProjectTrustStore(join(root, "agent")).set(root, true);
  expect(reopen).toThrow("settings.json:1:3");
});

test("a project cannot set what only the user may", () => {
  const { settings } = open({}, { httpProxy: "http://elsewhere.invalid", rein: { installScripts: true } });
  expect([settings.get("httpProxy"), settings.get("rein.installScripts")]).toEqual([undefined, false]);
  expect(settings.getProblems()).toEqual([
    expect.stringContaining('"httpProxy" is ignored'),
    expect.stringContaining('"rein.installScripts" is ignored'),
  ]);
});

test("a wrong value stops, unless it only concerns the display", () => {
  expect(() => open({ defaultTools: "read" })).toThrow('"defaultTools" must be a list of strings, not "read".');
  expect(() => open({ images: true })).toThrow('"images" must be an object');
  const { settings } = open({ outputPad: 7 });
  expect([settings.getOutputPad(), settings.getProblems()]).toEqual([1, [expect.stringContaining("must be 0 or 1")]]);
});

test("unsupported and misspelt settings are named, and an extension's own are left alone", () => {
  const { settings } = open({ enableAnalytics: true, DefaultModel: "x", rein: { sandbx: 1 }, subagents: { a: 1 } });
  expect(settings.getProblems().join("\n")).toMatch(
    /"enableAnalytics".*not supported.*\n.*mean "defaultModel".*\n.*"rein.sandbx"[^\n]*$/,
  );
  expect(settings.getSettings().subagents).toEqual({ a: 1 });
});

test("settings are read as people type them and as older versions wrote them", () => {
  const { settings } = open({
    defaultThinkingLevel: "High",
    "retry.maxRetries": "7",
    retry: { maxDelayMs: 5 },
    theme: null,
    queueMode: "all",
    skills: { enableSkillCommands: false, customDirectories: ["x"] },
  });
  expect(settings.getSettings()).toEqual({
    defaultThinkingLevel: "high",
    retry: { maxRetries: 7, maxDelayMs: 5, provider: { maxRetryDelayMs: 5 } },
    queueMode: "all",
    steeringMode: "all",
    enableSkillCommands: false,
    skills: ["x"],
  });
});

test.each([
  [["+grep"], ["-bash"], ["read", "edit", "write", "grep"]],
  [["read"], ["+ls"], ["read", "ls"]],
  [["+grep"], ["+ls", "bash"], ["bash", "ls"]],
  [["read"], [], []],
  [undefined, undefined, undefined],
])("defaultTools %j under the project's %j", (global, project, tools) => {
  expect(open({ defaultTools: global }, { defaultTools: project }).settings.getDefaultTools()).toEqual(tools);
});

test("saving keeps what another program wrote meanwhile, and never saves an override", async () => {
  const { settings, file } = open({});
  settings.applyOverrides({ retry: { enabled: false } });
  writeFileSync(file, '{ "compaction": null, "modelThinkingLevels": { "a/b": "low" } } // theirs');
  settings.setModelThinkingLevel("c", "d", "high");
  settings.setCompactionEnabled(false);
  await settings.reload();
  expect(settings.getGlobalSettings()).toEqual({
    compaction: { enabled: false },
    modelThinkingLevels: { "a/b": "low", "c/d": "high" },
  });
  expect(readFileSync(file, "utf8")).toContain("// theirs");
  expect(settings.getRetryEnabled()).toBe(false);
});

test("a file that breaks while Rein runs is left alone, and its old values stay in force", async () => {
  const { settings, file } = open({ defaultTools: ["read"] });
  writeFileSync(file, "{ broken");
  settings.setTheme("dark");
  await expect(settings.reload()).rejects.toThrow(`${file}:1:3`);
  expect(settings.drainErrors()).toMatchObject([{ scope: "global", path: file }]);
  expect([settings.getDefaultTools(), readFileSync(file, "utf8")]).toEqual([["read"], "{ broken"]);
});

test("an embedded model as the default stays out of pi's keys", async () => {
  const settings = SettingsManager.inMemory({ defaultProvider: "a", defaultModel: "b" });
  settings.setDefaultModelAndProvider("local", "small");
  await settings.reload();
  expect([settings.getDefaultProvider(), settings.getDefaultModel()]).toEqual(["local", "small"]);
  expect(settings.getGlobalSettings()).toMatchObject({ defaultProvider: "a", defaultModel: "b" });
  settings.setDefaultModelAndProvider("c", "d");
  expect(settings.getDefaultModel()).toBe("d");
});

test("a section may be named with dots, as a setting may", () => {
  const { settings } = open({ "retry.provider": { timeoutMs: 5 }, "retry.maxRetries": 7 });
  expect([settings.get("retry.provider.timeoutMs"), settings.get("retry.maxRetries")]).toEqual([5, 7]);
});
