// One visit to every screen, by each of the three ways in.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, gitHost } from "../hosted/services.ts";
import { hasSandbox, heard, hosting, until } from "../hosted/support.ts";
import { scratch } from "../support/scratch.ts";
import { call, world } from "../support/world.ts";
import { KEYS, open, promptsOf } from "../terminal/support.ts";
import { reinWeb } from "./rein-web.ts";
import {
  composer,
  expectAccessible,
  follow,
  hasChromium,
  press,
  say,
  settled,
  sharedBrowser,
  shown,
  transcript,
  visit,
} from "./support.ts";

const browser = sharedBrowser();
const FILES = { "sum.js": "export const sum = (a, b) => a - b;\n" };
const OPTIONS = { files: FILES, model: { cost: { input: 100, output: 0, cacheRead: 0, cacheWrite: 0 } } };
const FLAGS = ["-e", "builtin:ask", "-e", "builtin:todo"];

const STEPS = [
  { thinking: "A sign is wrong.", ...call("todo", { items: [{ text: "Mend the sum", status: "doing" }] }) },
  call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }),
  call("write", { path: "new file.md", content: "# Notes\n" }),
  call("ask", { question: "Add a test too?", choices: ["Please do", "Leave it"] }),
];

function model(request) {
  const { prompt, results } = heard(request);
  if (prompt !== "Fix the sum") return `Heard ${prompt.split("\n")[0]}`;
  return STEPS[results.length] ?? `**Mended.** ${results.at(-1)}\n\n\`\`\`js\nreturn 3;\n\`\`\``;
}

const WAYS = {
  "rein web": async () => {
    const place = await world(model, OPTIONS);
    const page = await visit(browser, (await reinWeb(place, FLAGS)).address);
    return { place, page };
  },
  "/web": async () => {
    const place = await world(model, OPTIONS);
    const terminal = open(place, FLAGS, { columns: 120 });
    await terminal.waitFor(/ of 200k/);
    const [address] = /http\S+/.exec(await terminal.run("/web --no-open", "#token="));
    const page = await visit(browser, address);
    await shown(page, "Nothing here yet");
    await follow(page, "New session");
    return { place, page, terminal };
  },
  "rein serve": async () => {
    const place = await hosting(undefined, model, OPTIONS);
    const host = await gitHost(place.home, FILES);
    const server = await place.serve([...FLAGS, "--repos", host.pattern]);
    const page = await visit(browser, server.url);
    await page.getByLabel("Token").fill("not-a-token");
    await press(page, "Sign in");
    await expectAccessible(page, "does not accept this token");
    await page.getByLabel("Token").fill((await place.user(server, "alice")).token);
    await press(page, "Sign in");
    await follow(page, "New session");
    await page.getByLabel("Repository").fill(host.repo);
    return { place, page, host };
  },
};

describe.skipIf(!hasChromium || !hasSandbox)("in Chromium", () => {
  test.each(Object.keys(WAYS))("every screen of %s", { timeout: 180_000 }, async (way) => {
    const { place, page, terminal, host } = await WAYS[way]();
    await page.evaluate(() => location.replace("#/new"));
    await expectAccessible(page, "What should Rein do?");
    await say(page, "Fix the sum");

    await expectAccessible(page, "Please do");
    await until(async () => (await page.title()) === "(1) Fix the sum · Rein");
    expect(await page.locator(".group.waiting").innerText()).toMatch(/Needs you\s+Fix the sum/);
    expect(await page.locator(".todos").innerText()).toContain("Mend the sum");
    await terminal?.waitFor("Add a test too?");
    await press(page, "Leave it");
    await page.locator(".transcript code .hljs-number").waitFor();
    await settled(page);
    expect(await transcript(page)).toMatch(/Thinking[\s\S]*a \+ b[\s\S]*Mended\. The user answered: Leave it/);
    expect(await page.locator(".composer .facts").innerText()).toMatch(/scripted\s+\d+%\s+\$0\.[1-9]/);
    await terminal?.waitFor((screen) => screen.includes("Mended.") && !screen.includes("Something else"));
    await composer(page).fill("See @su");
    await expectAccessible(page, /^sum\.js$/);
    await page.getByRole("option", { name: "sum.js" }).click();
    expect(await composer(page).inputValue()).toBe("See @sum.js ");
    await composer(page).fill("");

    await follow(page, "Changes");
    await page.locator(".cell .hljs-keyword").first().waitFor();
    await press(page, "Side by side");
    await page
      .locator(".split", { hasText: /a - b.*a \+ b/ })
      .getByLabel("Comment on added line 1")
      .click();
    await page.keyboard.type("Name it add");
    await expectAccessible(page, "1 comment");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download the patch")]);
    const copy = scratch(FILES);
    execFileSync("git", ["apply", await download.path()], { cwd: copy });
    const copied = (name) => readFileSync(join(copy, name), "utf8");
    expect([copied("sum.js"), copied("new file.md")]).toEqual([FILES["sum.js"].replace("-", "+"), "# Notes\n"]);
    await press(page, "Send to the agent");
    await shown(page, "Heard Please address");
    expect(promptsOf(place.requests.at(-1)).at(-1)).toMatch(/sum\.js:1\n```\n.*a \+ b;\n```\nName it add$/);
    await settled(page);
    if (host) {
      await follow(page, "Changes");
      await press(page, "Push");
      await page.getByRole("dialog").getByRole("textbox").fill("mended");
      await page.keyboard.press("Enter");
      await shown(page, "Pushed mended.");
      expect(host.git("show", "mended:sum.js")).toContain("a + b");
      writeFileSync(join(place.home, ".git-credentials"), "");
      await press(page, "Push");
      await page.getByRole("dialog").getByRole("textbox").press("Enter");
      await shown(page, /The push to .* failed/);
    }

    await follow(page, "Tree");
    await press(page, /^Please address/);
    await press(page, "Edit this prompt");
    await until(async () => /^Please address/.test(await composer(page).inputValue()));
    await say(page, "Another way");
    await shown(page, "Heard Another way");
    await settled(page);
    expect(await transcript(page)).not.toContain("Please address");
    await follow(page, "Changes");
    await page.getByLabel("Which changes").selectOption("prompt");
    await shown(page, "No changes by the last prompt");
    await follow(page, "Show all changes");
    await page.locator('.file[aria-label="sum.js"]').waitFor();
    await follow(page, "Tree");
    await expectAccessible(page, "You are here");
    expect(await page.locator(".point .title").allInnerTexts()).toHaveLength(3);
    const original = page.url();
    await press(page, /^Another way/);
    await expectAccessible(page, "Fork a new session");
    await press(page, "Fork a new session");
    await shown(page, "Mended.");
    await until(async () => (await composer(page).inputValue()) === "Another way");
    expect(original).not.toContain(page.url());

    await follow(page, "Spend");
    await expectAccessible(page, "By day");
    expect((await page.locator(".shares").allInnerTexts()).join()).toMatch(
      /scripted\/scripted\s+\$[\s\S]*(~\/project|team\/app)\s+\$/,
    );
    await page.getByLabel("Models and keys").click();
    await expectAccessible(page, /Use .* API key/);
    await page.evaluate(() => location.replace("#/"));
    await page.getByLabel("Search sessions").fill("fix SUM");
    await expectAccessible(page, "Fix the sum");

    if (!terminal) return;
    await page.getByRole("link", { name: /Fix the sum/ }).click();
    await terminal.run("Fix the sum", "Add a test too?");
    await shown(page, "Needs your answer");
    terminal.type(KEYS.enter);
    await shown(page, "The user answered: Please do");
    await page.locator(".asking").waitFor({ state: "detached" });
    await terminal.run("/web off", "no longer shared");
    await shown(page, "Offline");
  });

  test("a first run leads to a model, and a project is trusted only when the user says so", async () => {
    const files = { ".pi/extensions/x.ts": "export default () => {};" };
    const place = await world(["Hello."], { files, model: { api: "anthropic-messages" } });
    writeFileSync(join(place.agentDir, "settings.json"), "{}");
    const providers = { anthropic: { baseUrl: place.model.model.baseUrl } };
    writeFileSync(join(place.agentDir, "models.json"), JSON.stringify({ providers }));
    const page = await visit(browser, (await reinWeb(place, [], { env: { REIN_LOCAL_SERVERS: "" } })).address);
    await expectAccessible(page, "Welcome to Rein");
    await press(page, "Use an API key");
    await page.getByLabel("Filter").fill("anthropic");
    await page.keyboard.press("Enter");
    await page.locator("input[type=password]").fill("a-key-of-my-own");
    await page.keyboard.press("Enter");
    await shown(page, "What should Rein do?");
    await say(page, "Hi");
    await shown(page, "Trust this project?");
    expect(place.requests).toEqual([]);
    await press(page, "Trust this time only");
    await shown(page, "Hello.");
    expect(place.requests[0].headers["x-api-key"]).toBe("a-key-of-my-own");
  });

  test("a task in a worktree goes on until its check passes, can be undone, and is merged", async () => {
    const fix = call("write", { path: "done.txt", content: "yes\n" });
    const place = await world(["Not yet.", fix, "Now.", call("write", { path: "extra.txt", content: "x" }), "More."]);
    git(place.cwd, "init", "--initial-branch=main");
    git(place.cwd, "commit", "--allow-empty", "--message=Start");
    writeFileSync(join(place.home, ".gitconfig"), "[user]\nname = Tester\nemail = tester@example.com\n");
    const page = await visit(browser, (await reinWeb(place)).address);
    await page.getByLabel("Use a worktree").check();
    await page.getByLabel("Work until this passes").fill("test -e done.txt");
    await say(page, "Finish");
    await shown(page, 'Round 2: "test -e done.txt" passed.');
    await settled(page);
    await say(page, "Add more");
    await shown(page, "More.");
    await settled(page);
    await say(page, "/undo");
    await shown(page, "“Add more”");
    await press(page, "Put them back");
    await until(async () => (await composer(page).inputValue()) === "Add more");
    await follow(page, "Changes");
    await press(page, "Merge");
    await page.getByRole("dialog").getByRole("textbox").fill("Get it done");
    await page.keyboard.press("Enter");
    await shown(page, "Merged into main.");
    expect(git(place.cwd, "ls-files")).toBe("done.txt");
    expect(git(place.cwd, "log", "--format=%s")).toContain("Get it done");
    expect(JSON.parse((await place.rein(["usage", "--json"])).stdout).byProject).toMatchObject([
      { project: place.cwd },
    ]);
    await until(
      async () => (await page.locator(".group").allInnerTexts()).join().match(/^project|Finish/g)?.length === 2,
    );
    await follow(page, "Changes");
    await shown(page, "Merged work is in git's log.");
  });
});
