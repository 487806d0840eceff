// The same keys in pi's terminal and in Rein's: what extensions and settings do there must show in both.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { terminal } from "../support/terminal.ts";
import { call, jsonLines, NODE_24, PI, PI_PACKAGE, REIN, ROOT, world } from "../support/world.ts";
import { held, KEYS } from "../terminal/support.ts";

const HEAD = `import { appendFileSync } from "node:fs";
import { CustomEditor, copyToClipboard } from "@earendil-works/pi-coding-agent";
import { getCapabilities, Text } from "@earendil-works/pi-tui";
const note = (...row) => appendFileSync("notes.jsonl", JSON.stringify(row) + "\\n");`;

/** Drives both programs with an extension loaded, and compares what it notes. */
const same = (name, body, drive, options) =>
  test(name, async () => {
    async function notes(program) {
      const reply = held(options?.reply);
      const extension = `${HEAD}\nexport default (pi) => {\n${body}
        pi.on("session_start", (_, { ui }) => ui.setStatus("ready", "READY"));\n};`;
      const agentFiles = { ...options?.agentFiles, "extensions/case.ts": extension };
      const place = await world([...(options?.before ?? []), reply], {
        ...options,
        agentFiles,
        files: { ...options?.files, "notes.jsonl": "" },
      });
      const env = { ...place.env, NO_COLOR: "", PI_CLIPBOARD_OSC52: "1" };
      const screen = terminal(NODE_24, [program, ...(options?.args ?? [])], { cwd: place.cwd, env, rows: 60 });
      const press = (keys, wanted) => screen.type(keys) ?? screen.waitFor(wanted);
      // A line is sent only once it shows, as a person would.
      const run = (line, wanted) => press(line, line).then(() => press(KEYS.enter, wanted));
      await screen.waitFor("READY");
      await drive({ ...screen, press, run, release: reply.release });
      return jsonLines(place.read("notes.jsonl"));
    }
    const [rein, pi] = await Promise.all([REIN, PI].map(notes));
    expect(rein).toEqual(pi);
    expect(rein).not.toEqual([]);
  });

same(
  "the editor, the theme and the folds are read and set",
  `pi.on("ui_prompt_start", (e) => note(e));
   pi.on("ui_prompt_end", (e) => note(e));
   pi.registerCommand("go", { async handler(_, { ui }) {
     ui.setEditorText("draft");
     const factory = (...given) => new (class extends CustomEditor { render(width) { return ["MINE " + this.getText()]; } })(...given);
     note(ui.getEditorComponent(), ui.setEditorComponent(factory), ui.getEditorComponent() === factory, ui.getEditorText());
     ui.pasteToEditor("ed");
     note(ui.getToolsExpanded(), ui.setToolsExpanded(true), ui.getToolsExpanded());
     note(ui.getTheme("light").name, ui.getTheme("absent"), ui.setTheme("absent").success, ui.setTheme("light"), ui.theme.name);
     note(ui.setTheme(ui.getTheme("dark")), ui.theme.name, await ui.confirm("Sure?", "Quite"));
     await copyToClipboard("copied").catch(() => {});
     ui.notify("OVER");
   } });`,
  async ({ run, press, output }) => {
    await run("/go", "Quite");
    await press(KEYS.enter, /OVER.*MINE drafted/s);
    expect(output()).toContain(btoa("copied"));
  },
);

same(
  "the working line, hidden thinking, Markdown and a tool's call are redrawn",
  `pi.registerMarkdownTransformer((markdown, { messageType, isStreaming }) => markdown.replace("plain", messageType + " " + isStreaming));
   pi.registerToolRenderer((name, next) => ({ ...next(), renderCall: (args) => new Text("CALLED " + name + " " + args.command, 0, 0) }));
   pi.registerShortcut("ctrl+q", { handler: ({ ui }) => ui.setWorkingVisible(false) });
   pi.on("user_bash", ({ cwd, ...e }) => (note(e), { result: { output: "INSTEAD", exitCode: 0, cancelled: false, truncated: false } }));
   pi.on("session_start", (_, { ui }) => { ui.setWorkingIndicator({ frames: ["SPIN"] }); ui.setHiddenThinkingLabel("MUSING"); });`,
  async ({ run, press, release, waitFor }) => {
    await run("!!exit 1", "INSTEAD");
    await run("plain prompt", /user false prompt.*CALLED bash echo ran.*ran.*SPIN/s);
    await press(KEYS.ctrl("q"), (screen) => !screen.includes("SPIN"));
    release();
    await waitFor(/MUSING.*assistant false reply/s);
  },
  {
    before: [call("bash", { command: "echo ran" })],
    reply: { thinking: "Hm.", text: "plain reply" },
    settings: { hideThinkingBlock: true },
  },
);

const THEME = readFileSync(join(PI_PACKAGE, "dist/modes/interactive/theme/dark.json"), "utf8");
const PICTURE = readFileSync(join(ROOT, "docs/images/terminal.png"));

same(
  "settings and flags shape the screen",
  `pi.on("session_start", (_, { ui }) => ui.setWidget("w", (tui) => {
     note(ui.theme.name, getCapabilities(), tui.mode, tui.getClearOnShrink());
     return new Text("", 0, 0);
   }));`,
  async ({ run, press, release, output }) => {
    expect(await press("/ti", "Times it")).not.toContain("Tidies");
    await press(KEYS.backspace.repeat(3), (screen) => !screen.includes("Times it"));
    release();
    await run("look", /^Flush\..*^>>code/ms);
    expect(output()).toMatch(/_G[^;]*c=12/);
  },
  {
    before: [call("read", { path: "a.png" })],
    reply: "Flush.\n\n```\ncode\n```",
    args: ["--prompt-template", "time.md"],
    files: { "a.png": PICTURE, "time.md": "Times it" },
    agentFiles: {
      "far/own.json": { ...JSON.parse(THEME), name: "own" },
      "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nTidy.",
    },
    settings: {
      themes: ["far"],
      theme: "own",
      tuiMode: "regular",
      outputPad: 0,
      enableSkillCommands: false,
      markdown: { codeBlockIndent: ">>" },
      terminal: { images: "kitty", trueColor: false, showImages: true, imageWidthCells: 12, clearOnShrink: true },
    },
  },
);

same(
  "a shortcut stops the run, and Escape twice offers a fork",
  `pi.registerShortcut("ctrl+q", { handler: (ctx) => ctx.abort() });
   pi.on("before_provider_request", (_, { ui }) => ui.setStatus("run", "ASKING"));
   pi.on("agent_settled", (e, { ui }) => { note(e.aborted); ui.setStatus("run", "STOPPED"); });`,
  async ({ run, press }) => {
    await run("go", "ASKING");
    await press(KEYS.ctrl("q"), "STOPPED");
    await press("\x1b[27u\x1b[27u", /^ ?Fork/m);
  },
  { settings: { doubleEscapeAction: "fork" } },
);
