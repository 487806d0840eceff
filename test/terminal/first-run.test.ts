import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FEATURES } from "../../src/bundled/features.ts";
import { oauthServer } from "../models/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { world } from "../support/world.ts";
import { app, editorOf, KEYS, open, openAfter, promptsOf } from "./support.ts";

const saved = ({ agentDir }, name) => JSON.parse(readFileSync(join(agentDir, name), "utf8"));

async function emptyHome(script, options) {
  const place = await world(script, options);
  rmSync(join(place.home, ".pi"), { recursive: true });
  return place;
}

/** A home with no key, whose Anthropic is the scripted model. */
async function keylessHome(script) {
  const place = await emptyHome(script, { model: { api: "anthropic-messages" } });
  writeFiles(place.agentDir, { "models.json": { providers: { anthropic: { baseUrl: place.model.model.baseUrl } } } });
  return place;
}

test("a local server that is found gives the first answer, and is kept", async () => {
  const listing = { raw: (response) => response.end(JSON.stringify({ data: [{ id: "tiny" }] })) };
  const place = await emptyHome(({ path }) => (path.endsWith("/models") ? listing : "First answer."));
  const env = { REIN_LOCAL_SERVERS: `ollama=${place.model.model.baseUrl}` };
  const rein = open(place, ["hello"], { env, columns: 40 });
  const screen = await rein.waitFor("Welcome to Rein");
  for (const way of ["Use ollama", "Use an API key", "Sign in", "Run a local model"]) expect(screen).toContain(way);
  await rein.press(KEYS.enter, "Optional features");
  await rein.press(KEYS.enter, "First answer.");
  rein.type(KEYS.ctrl("d"));
  await rein.exited;
  expect((await place.rein(["-p", "again"])).stdout).toBe("First answer.\n");
});

test("a pasted key is never shown, gives the first answer, and /logout and /login change it", async () => {
  const rein = open(await keylessHome(["First answer."]));
  await rein.waitFor("Welcome to Rein");
  await rein.press(KEYS.escape, "There is no model yet.");
  await rein.run("hello", "Welcome to Rein");
  await rein.press(KEYS.enter, "Whose API key?");
  await rein.run("anthropic", "API key for Anthropic");
  await rein.run(KEYS.paste("sk-ant-pasted\n"), "First answer.");
  expect(rein.requests[0].headers["x-api-key"]).toBe("sk-ant-pasted");
  expect(rein.output()).not.toContain("sk-ant-pasted");
  await rein.run("/logout", "Log out");
  await rein.press(KEYS.enter, "Removed the saved key for anthropic.");
  expect(saved(rein, "auth.json")).toEqual({});
  await rein.run("/login groq", "API key for Groq");
  await rein.run("gsk-typed", "Model: groq/");
  expect(saved(rein, "auth.json")).toEqual({ groq: { type: "api_key", key: "gsk-typed" } });
});

test("a key in the environment is named, and used without a question", async () => {
  const rein = open(await keylessHome(["First answer."]), [], { env: { ANTHROPIC_API_KEY: "sk-found" }, columns: 200 });
  await rein.waitFor("with ANTHROPIC_API_KEY from your environment");
  await rein.run("hello", "First answer.");
  await rein.run("/setup", "→ Use Anthropic");
});

test("the embedded model becomes the default after a yes, and nothing is downloaded before a prompt", async () => {
  const rein = open(await emptyHome());
  await rein.waitFor("Welcome to Rein");
  await rein.press(KEYS.up + KEYS.enter, "your default model?");
  expect(await rein.press(KEYS.enter, "Welcome to Rein")).toContain("no model");
  await rein.press(KEYS.up + KEYS.enter, "your default model?");
  expect(await rein.press(KEYS.down + KEYS.enter, "Optional features")).not.toContain("Ready.");
  await rein.press(KEYS.enter, "Ready. Type what you want done");
  await expect.poll(() => existsSync(join(rein.agentDir, "settings.json"))).toBe(true);
  await open(rein).waitFor(/of 32.8k +Qwen/);
  expect(existsSync(join(rein.home, ".cache/rein/models"))).toBe(false);
});

test("--oauth signs in with a device code", async () => {
  const { settings } = await oauthServer();
  const rein = await app([], { settings, args: ["--oauth"], ready: "Sign in with an account" });
  await rein.press(KEYS.enter, "type to search");
  await rein.run("copilot", "Signed in to GitHub Copilot.");
  expect(saved(rein, "auth.json")["github-copilot"].type).toBe("oauth");
});

const PROJECT = { ".pi/APPEND_SYSTEM.md": "The project's own words." };

test("keys typed ahead never answer the question of trust, and a yes is saved", async () => {
  const rein = await openAfter(`${KEYS.enter}hello${KEYS.enter}`, await world(["Trusted."], { files: PROJECT }));
  expect(await rein.waitFor("Trust this project?")).toContain(".pi/APPEND_SYSTEM.md");
  // Enter straight after a letter is the end of a sentence.
  await rein.press(`more${KEYS.enter}${KEYS.down}`, "→ Trust everything");
  expect(editorOf(await rein.press(KEYS.up + KEYS.enter, "Trusted."))).toBe("more");
  expect(promptsOf(rein.requests[0])).toEqual(["hello"]);
  expect(rein.requests[0].text).toContain("The project's own words.");
  expect(saved(rein, "trust.json")).toEqual({ [rein.cwd]: true });
});

test("Escape leaves a project untrusted and says what was skipped; /trust saves a decision", async () => {
  const rein = await app(["Plain."], { files: PROJECT, ready: "Trust this project?", columns: 200 });
  await rein.press(KEYS.escape, "this project is not trusted");
  await rein.run("hello", "Plain.");
  expect(rein.requests[0].text).not.toContain("The project's own words.");
  await rein.run("/trust", "Saved: no decision");
  await rein.press(KEYS.down + KEYS.enter, "~ is trusted");
  expect(saved(rein, "trust.json")).toEqual({ [rein.home]: true });
});

test("on a narrow screen the features say what they are", async () => {
  const rein = await app([], { columns: 40, rows: 24 });
  await rein.run("/features todo", "Saved: todo on.");
  const screen = await rein.run("/features", "[x] todo");
  expect(screen.replace(/\s+/g, " ")).toContain(Object.values(FEATURES)[0].summary);
});
