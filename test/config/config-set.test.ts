import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { readJson, snapshot } from "./support.ts";

test("a provider's key goes to auth.json, and with -l stays out of the project", async () => {
  const { rein, agentDir, cwd, home } = await world();
  const { stdout } = await rein(["config", "set", "ANTHROPIC_API_KEY=a=secret"]);
  expect(stdout).not.toContain("secret");
  await rein(["config", "set", "-l", "OPENAI_API_KEY=for-here"]);
  expect(readJson(agentDir, "auth.json")).toEqual({ anthropic: { type: "api_key", key: "a=secret" } });
  expect(statSync(join(agentDir, "auth.json")).mode & 0o777).toBe(0o600);
  expect(snapshot(cwd)).toEqual([]);
  expect(snapshot(home).join()).toContain("for-here");
});

test("a setting is saved with its type, and an empty value removes it", async () => {
  const { rein, agentDir, cwd } = await world([], { agentFiles: { "settings.json": { theme: "dark" } } });
  await rein([
    "config",
    "set",
    "retry.maxRetries=5",
    "compaction.enabled=False",
    "defaultModel=4",
    "defaultTools=read, ls",
    "theme=",
  ]);
  expect(readJson(agentDir, "settings.json")).toEqual({
    retry: { maxRetries: 5 },
    compaction: { enabled: false },
    defaultModel: "4",
    defaultTools: ["read", "ls"],
  });
  await rein(["config", "set", "-l", "quietStartup=header"]);
  expect(readJson(cwd, ".pi/settings.json")).toEqual({ quietStartup: "header" });
});

test.each([
  [["MY_TOKEN=hunter2"], "neither a provider's key nor a setting"],
  [["maxretries=2"], "Did you mean retry.maxRetries?"],
  [["retry.maxRetries=many"], "must be a number"],
  [["enableAnalytics=true"], "not supported"],
  [["-l", "defaultProjectTrust=always"], "Only your own settings"],
  [["hunter2"], "set NAME=VALUE"],
])("config set %j is refused", async (args, cause) => {
  const { rein, agentDir, cwd } = await world();
  const before = snapshot(agentDir);
  const { code, stderr } = await rein(["config", "set", ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toContain("hunter2");
  expect([snapshot(agentDir), snapshot(cwd)]).toEqual([before, []]);
});
