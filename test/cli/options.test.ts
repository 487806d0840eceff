// Flags, variables and settings that change what a run sends or saves.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { call, world } from "../support/world.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const resources = {
  files: { "AGENTS.md": "CONTEXT", ".pi/APPEND_SYSTEM.md": "PROJECT", "more.md": "FROM-FILE" },
  agentFiles: { "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: SKILLED\n---\nTidy." },
  settings: { defaultProjectTrust: "always" },
};
const MARKS = ["CONTEXT", "PROJECT", "SKILLED", '"name":"bash"'];

test.each([
  ["--no-context-files", ["CONTEXT"]],
  ["--no-approve", ["PROJECT"]],
  ["--no-skills", ["SKILLED"]],
  ["--no-tools", ["SKILLED", '"name":"bash"']],
])("%s leaves out its part of the request, and no other", async (flag, absent) => {
  const { rein, requests } = await world("Done.", resources);
  await rein([flag, "-p", "hi"]);
  expect(MARKS.filter((mark) => !requests[0].text.includes(mark))).toEqual(absent);
});

test("--append-system-prompt takes text and files, and --api-key replaces the key", async () => {
  const { rein, requests, model } = await world("Done.", resources);
  const choice = ["--model", `${model.model.provider}/${model.model.id}`, "--api-key", "for-this-run"];
  await rein([...choice, "--append-system-prompt", "TYPED", "--append-system-prompt", "more.md", "-p", "hi"]);
  expect(requests[0].body.messages[0].content).toMatch(/TYPED\s+FROM-FILE/);
  expect(requests[0].headers.authorization).toBe("Bearer for-this-run");
});

test("--session-dir wins over PI_CODING_AGENT_SESSION_DIR, which wins over the setting", async () => {
  const { rein, cwd } = await world("Done.", { settings: { sessionDir: "setting" } });
  const env = { PI_CODING_AGENT_SESSION_DIR: "variable" };
  const saved = () => ["flag", "variable", "setting"].filter((name) => existsSync(join(cwd, name)));
  await rein(["--session-dir", "flag", "-p", "hi"], { env });
  expect(saved()).toEqual(["flag"]);
  await rein(["-p", "hi"], { env });
  expect(saved()).toEqual(["flag", "variable"]);
  expect(readdirSync(join(cwd, "variable")).join()).toContain(".jsonl");
});

test("commands run in shellPath, and learn of the session from variables", async () => {
  const command = "echo $0 $PI_PROVIDER $PI_REASONING_LEVEL $PI_SESSION_FILE > seen";
  const { rein, read, model, sessionFiles } = await world([call("bash", { command }), "Done."], {
    settings: { shellPath: "/bin/sh" },
  });
  await rein(["-p", "hi"]);
  expect(read("seen")).toBe(`/bin/sh ${model.model.provider} off ${sessionFiles()[0]}\n`);
});

test.each([
  [{ blockImages: true }, false],
  [{ autoResize: false }, true],
])("the images setting %j", async (images, isSent) => {
  // A PNG may end in padding. This much of it is more than a resized image may have.
  const bytes = Buffer.concat([Buffer.from(PNG, "base64"), Buffer.alloc(4_000_000)]);
  const { rein, requests } = await world("Done.", { files: { "dot.png": bytes }, settings: { images } });
  await rein(["-p", "@dot.png", "look"]);
  expect(requests[0].text.includes("data:image/png")).toBe(isSent);
  expect(requests[0].size > bytes.length).toBe(isSent);
});

test("retry.maxAgentDelayMs caps the wait before a retry", async () => {
  const settings = { retry: { baseDelayMs: 3_600_000, maxAgentDelayMs: 1 } };
  const { rein } = await world([{ status: 500 }, "Done."], { settings });
  expect(await rein(["-p", "hi"])).toMatchObject({ code: 0, stdout: "Done.\n" });
});

test("PI_CACHE_RETENTION asks for the long cache", async () => {
  const { rein, requests } = await world("Done.", { model: { api: "anthropic-messages" } });
  await rein(["-p", "hi"]);
  await rein(["-p", "hi"], { env: { PI_CACHE_RETENTION: "long" } });
  expect(requests.map(({ text }) => text.includes('"ttl":"1h"'))).toEqual([false, true]);
});

test("npmCommand installs packages in npm's place", async () => {
  const log = join(scratch(), "log");
  const { rein } = await world([], { settings: { npmCommand: ["sh", "-c", 'echo "$@" > "$0"; exit 1', log] } });
  expect(await rein(["install", "npm:kit"])).toMatchObject({ code: 1 });
  expect(readFileSync(log, "utf8")).toMatch(/install .*kit/);
});

test("settings under their older names hold, and a $schema is no mistake", async () => {
  const probe = `export default (api) => api.on("session_start", async (_, ctx) => {
    const settings = (await import("rein-agent")).SettingsManager.create(ctx.cwd);
    console.error(settings.getSteeringMode(), settings.get("notices.cacheMisses"), settings.get("retry.provider.maxRetryDelayMs"));
  })`;
  const settings = { $schema: "./schema.json", queueMode: "all", showCacheMissNotices: true, retry: { maxDelayMs: 7 } };
  const { rein } = await world("Done.", { settings, agentFiles: { "extensions/probe.js": probe } });
  expect(await rein(["-p", "hi"])).toMatchObject({ code: 0, stderr: "all true 7\n" });
});

test("codemode.inlineBudget puts tools' declarations into the request", async () => {
  const listed = [];
  for (const inlineBudget of [0, 5000]) {
    const extension = `export default (api) => api.registerTool({ name: "far", label: "Far", description: "FAR-AWAY",
      exposure: "codemode", parameters: { type: "object", properties: {} }, execute() {} })`;
    const options = { settings: { codemode: { inlineBudget } }, agentFiles: { "extensions/far.js": extension } };
    const { rein, requests } = await world("Done.", options);
    await rein(["--tools", "+codemode", "-p", "hi"]);
    listed.push(requests[0].text.includes("FAR-AWAY"));
  }
  expect(listed).toEqual([false, true]);
});

test("websockets, the older name of a transport, is reported as unsupported", async () => {
  const { rein } = await world("Done.", { settings: { websockets: true } });
  expect(await rein(["-p", "hi"])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/websocket.*not supported/),
  });
});
