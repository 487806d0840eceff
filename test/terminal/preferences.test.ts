// The settings, flags and variables that change how the terminal looks and answers keys.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BACKGROUNDS, FOREGROUNDS } from "../../src/config/theme/tokens.ts";
import { call, ROOT, world } from "../support/world.ts";
import { app, held, KEYS, open, promptsOf } from "./support.ts";

const LONG = Array.from({ length: 90 }, (_, at) => `- row ${at}.`).join("\n");
const SHOW_CURSOR = "\x1b[?25h";

test("what a reply shows, and what is left after quitting", async () => {
  const settings = {
    hideThinkingBlock: true,
    markdown: { showLinkUrls: true },
    terminal: { hyperlinks: true, showTerminalProgress: true },
    showHardwareCursor: true,
    fullscreenExitOutput: "resume-hint",
  };
  const rein = await app([{ thinking: "SECRET", text: "See [this](https://example.test/a)." }], { settings });
  rein.send("go");
  expect(await rein.settled("this (https://example.test/a)")).not.toContain("SECRET");
  expect(rein.output()).toContain("\x1b]9;4;");
  expect(rein.output()).toContain(SHOW_CURSOR);
  rein.send("/quit");
  await rein.exited;
  expect(rein.all()).toContain("--session");
  expect(rein.all()).not.toContain("See this");
});

test("the editor's padding, menu, external editor and double Escape", async () => {
  const settings = {
    editorPaddingX: 3,
    autocompleteMaxVisible: 3,
    externalEditor: "echo outside >",
    doubleEscapeAction: "tree",
    treeFilterMode: "user-only",
  };
  const rein = await app(["ANSWER"], { settings });
  await rein.press(KEYS.ctrl("g"), /^ {3,}outside/m);
  rein.type(KEYS.enter);
  await rein.settled("ANSWER");
  const menu = await rein.press("/", "Show the commands");
  expect(
    menu
      .split(/^─.*$/m)
      .at(-1)
      .match(/^\W+(help|model|thinking|new|resume) /gm),
  ).toHaveLength(3);
  await rein.press("\x7f", (shown) => !shown.includes("Show the commands"));
  const tree = await rein.press("\x1b[27u\x1b[27u", /escape (close|cancel)/);
  expect(tree.split(/^─.*$/m).at(-2)).toMatch(/outside/);
  expect(tree.split(/^─.*$/m).at(-2)).not.toContain("ANSWER");
});

test("the wheel, the scrollbar and a selection in full screen", async () => {
  const settings = { fullscreenWheelScrollLines: 7, fullscreenScrollbar: "always", fullscreenCopyOnSelect: false };
  const rein = await app([LONG], { settings, env: { DISPLAY: "", WAYLAND_DISPLAY: "" } });
  rein.send("go");
  const top = (shown) => Number(/row (\d+)\./.exec(shown)[1]);
  const before = await rein.settled("row 89.");
  expect(before).toMatch(/row 80\. +\S$/m);
  rein.type(KEYS.mouse(0, 3, 3), KEYS.mouse(32, 9, 4), KEYS.mouse(0, 9, 4, true));
  await rein.press(KEYS.mouse(64, 5, 5), (shown) => top(shown) === top(before) - 7);
  expect(rein.output()).not.toContain("\x1b]52;");
});

test.each([
  [{ imageWidthCells: 12 }, "c=12"],
  [{ showImages: false }, "image/png"],
])("pictures under %j", async (terminal, wanted) => {
  const files = { "dot.png": readFileSync(join(ROOT, "docs/images/terminal.png")) };
  const options = { files, settings: { terminal }, env: { PI_IMAGE_PROTOCOL: "kitty" } };
  const rein = await app([call("read", { path: "dot.png" }), "Seen."], options);
  rein.send("go");
  await rein.settled("Seen.");
  expect(rein.output()).toContain(wanted);
  expect(rein.output().includes("iVBORw0KGgo")).toBe(terminal.showImages ?? true);
});

test("notices of cache misses and of what a summary cost", async () => {
  const usage = (cacheRead) => ({ text: `Read ${cacheRead}.`, usage: { input: 50_000, cacheRead } });
  const settings = { notices: { cacheMisses: true, compactionCosts: true } };
  const rein = await app([usage(50_000), usage(0), "Summary."], { settings });
  rein.send("one");
  await rein.settled("Read 50000.");
  rein.send("two");
  await rein.settled("Cache miss");
  expect(await rein.run("/compact", "The summary cost")).toContain("$");
});

test("followUpMode all sends the waiting messages together", async () => {
  const first = held("First.");
  const rein = await app([first, "Second."], { settings: { followUpMode: "all" } });
  await rein.run("go", /[⠀-⣿]/);
  await rein.press(`alpha${KEYS.altEnter}`, "alpha");
  await rein.press(`omega${KEYS.altEnter}`, "omega");
  first.release();
  await rein.settled("Second.");
  expect(promptsOf(rein.requests[1])).toEqual(["go", "alpha", "omega"]);
});

test.each([true, false])("warnings.anthropicExtraUsage: %s", async (anthropicExtraUsage) => {
  const anthropic = { type: "oauth", access: "sk-ant-oat-a", refresh: "r", expires: 4e12 };
  const options = { agentFiles: { "auth.json": { anthropic } }, settings: { warnings: { anthropicExtraUsage } } };
  const rein = await app([], { ...options, args: ["--model", "anthropic/claude-sonnet-4-5"], ready: "claude-sonnet" });
  expect((await rein.run("/name Named", /Named.*Named/s)).includes("extra usage")).toBe(anthropicExtraUsage);
});

test("--theme loads a theme that --no-themes leaves alone", async () => {
  const theme = (name) => ({
    name,
    colors: Object.fromEntries(Object.keys({ ...FOREGROUNDS, ...BACKGROUNDS }).map((token) => [token, "#123456"])),
  });
  const probe = `export default (api) => api.on("session_start", (_, { ui }) =>
    ui.notify("Themes: " + ui.getAllThemes().map(({ name }) => name).join(" ") + "."))`;
  const agentFiles = { "themes/found.json": theme("found"), "extensions/probe.js": probe };
  const args = ["--no-themes", "--theme", "named.json"];
  const rein = await app([], { files: { "named.json": theme("named") }, agentFiles, args, ready: "Themes:" });
  expect(rein.screen()).toMatch(/Themes:.* named/);
  expect(rein.screen()).not.toContain("found");
});

test.each([
  [{ terminal: { clearOnShrink: true }, showHardwareCursor: true }, {}],
  [{}, { PI_CLEAR_ON_SHRINK: "1", PI_HARDWARE_CURSOR: "1" }],
])("%j %j reach the renderer", async (settings, env) => {
  const probe = `export default (api) => api.on("session_start", (_, { ui }) => ui.setWidget("w", (tui) =>
    ({ render: () => [tui.getClearOnShrink() + "+" + tui.getShowHardwareCursor()], invalidate() {} })))`;
  const rein = await app([], {
    settings,
    env,
    agentFiles: { "extensions/probe.js": probe },
    ready: /\w\+(true|false)/,
  });
  expect(rein.screen()).toContain("true+true");
});

test("PI_TUI_ESC_TIMEOUT holds a lone Escape for the rest of its sequence", async () => {
  const rein = await app([], { env: { PI_TUI_ESC_TIMEOUT: "60000" } });
  await rein.press("ac\x1b", "ac");
  // Without the variable, the Escape would have been taken for a key by now.
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(await rein.press("[Db", /abc|\[D/)).toContain("abc");
});

test("PI_CLIPBOARD_OSC52 has copyToClipboard tell the terminal as well", async () => {
  const place = await world(["Copy me."], { files: { "bin/wl-copy": "#!/bin/sh\ncat > copied" } });
  chmodSync(join(place.cwd, "bin/wl-copy"), 0o755);
  const PATH = `${place.cwd}/bin:${process.env.PATH}`;
  const rein = open(place, ["go"], {
    env: { PATH, WAYLAND_DISPLAY: "w", SSH_CONNECTION: "", PI_CLIPBOARD_OSC52: "1" },
  });
  await rein.settled("Copy me.");
  await rein.run("/copy", () => rein.output().includes(`\x1b]52;c;${btoa("Copy me.")}`));
  expect(place.read("copied")).toBe("Copy me.");
});
