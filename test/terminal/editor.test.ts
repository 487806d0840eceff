import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readlinkSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch, writeFiles } from "../support/scratch.ts";
import { app, editorOf, KEYS, promptsOf } from "./support.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** A PATH that starts with one shell script. */
function pathWith(name, script) {
  const folder = scratch();
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return folder + delimiter + process.env.PATH;
}

test("the model sees the output of !command, and not that of !!command", async () => {
  const rein = await app(["Seen."]);
  await rein.run("!echo shown-$((1 + 1))", "│ shown-2");
  await rein.run("!!echo hidden-$((1 + 1)); exit 3", "Exit code 3");
  await rein.run("!echo waiting-$((1 + 1)); sleep 600", "│ waiting-2");
  await rein.press(KEYS.escape, "Stopped.");
  await rein.run("look", "Seen.");
  expect(rein.requests[0].text).toContain("shown-2");
  expect(rein.requests[0].text).not.toContain("hidden-2");
});

test("@ finds files fuzzily, and leaves ignored ones out", async () => {
  const files = { "src/deep/parser.ts": "", "build/parser.js": "", ".gitignore": "build\n" };
  const rein = await app([], { files });
  expect(await rein.press("read @prsr", "parser.ts")).not.toContain("parser.js");
  await rein.press(KEYS.tab, "read src/deep/parser.ts");
  writeFiles(rein.home, { "notes.txt": "" });
  await rein.press("@~/not", "→ notes.txt");
  await rein.press(KEYS.tab, "parser.ts @~/notes.txt");
});

test.runIf(process.platform === "linux")("a listing that hangs holds up neither keys nor quitting", async () => {
  const rein = await app([], { files: { "a.txt": "" } });
  // ripgrep waits for someone to write its ignore file.
  execFileSync("mkfifo", [join(rein.cwd, ".rgignore")]);
  const listings = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`) === rein.cwd && basename(readlinkSync(`/proc/${pid}/exe`)) === "rg";
      } catch {
        return false;
      }
    });
  await rein.press("see @a", "see @a");
  await vi.waitUntil(() => listings().length === 1, 20_000);
  await rein.press(KEYS.ctrl("u"), (screen) => !screen.includes("see @a"));
  rein.send("/quit");
  expect(await rein.exited).toMatchObject({ exitCode: 0 });
  await vi.waitUntil(() => listings().length === 0, 20_000);
});

test("/ lists templates and skills, and a slip of the finger is not sent", async () => {
  const agentFiles = {
    "prompts/review.md": "---\ndescription: Look it over\n---\nReview $1 with care.",
    "prompts/context.md": "My own context.",
    "skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships it\n---\nSteps to ship.",
  };
  const rein = await app(["Reviewed.", "Shipped.", "Mine."], { agentFiles });
  await rein.press("/revi", "Look it over");
  await rein.press(`${KEYS.tab}a.ts${KEYS.enter}`, "Reviewed.");
  expect(await rein.run("/skill:ship now", "Shipped.")).toContain("Skill ship");
  await rein.run("/context", "Mine.");
  await rein.run("/zzz", "There is no command /zzz.");
  await rein.run("/bug it broke", "Rein has no /bug.");
  expect(promptsOf(rein.requests.at(-1))).toEqual([
    "Review a.ts with care.",
    expect.stringContaining("Steps to ship."),
    "My own context.",
  ]);
});

test("a large paste is one marker, and the model gets all of it", async () => {
  const text = Array.from({ length: 200 }, (_, line) => `line ${line}`).join("\n");
  const rein = await app(["Got it."]);
  expect(await rein.press(KEYS.paste(text), "paste")).not.toContain("line 100");
  await rein.press(KEYS.altEnter, "Got it.");
  expect(promptsOf(rein.requests[0])).toEqual([text]);
});

test.skipIf(process.platform !== "linux")("Ctrl+V attaches the clipboard's image to the prompt", async () => {
  const env = { WAYLAND_DISPLAY: "none", PATH: pathWith("wl-paste", `echo ${PNG} | base64 -d`) };
  const rein = await app(["A dot."], { env });
  await rein.press(KEYS.ctrl("v"), "[image 1]");
  await rein.run("what is it?", "A dot.");
  expect(rein.requests[0].text).toContain(`data:image/png;base64,${PNG}`);
});

test("Ctrl+G hands the text to the user's editor, and keeps it if that fails", async () => {
  const PATH = pathWith("pen", 'grep -q fail "$2" && exit 1; printf " $1\\r\\n" >> "$2"');
  const rein = await app([], { env: { PATH, VISUAL: "pen edited" } });
  await rein.press(`draft${KEYS.ctrl("g")}`, (screen) => editorOf(screen) === "draft edited");
  await rein.press(` fail${KEYS.ctrl("g")}`, "ended with code 1");
  expect(editorOf(rein.screen())).toBe("draft edited fail");
});

test("keybindings.json moves a key, and a mistake in it is named", async () => {
  const agentFiles = { "keybindings.json": { "app.model.select": "ctrl+q", "app.nonsense": "f1" } };
  const rein = await app([], { agentFiles, columns: 200 });
  expect(rein.screen()).toContain('there is no action "app.nonsense"');
  await rein.press(KEYS.ctrl("q"), "type to search");
  await rein.escape();
  await rein.run("/hotkeys", /ctrl\+q +Choose a model/);
});
