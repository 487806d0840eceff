import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import * as views from "../../src/entry/groups/terminal.ts";
import { setCapabilities, stripTerminalSequences, Text, TuiMainScreen, visibleWidth } from "../../src/entry/tui.ts";
import { drawDiff } from "../../src/frontends/terminal/views/diff/draw.ts";
import { parseDiff } from "../../src/frontends/terminal/views/diff/rows.ts";
import { generateDiffString } from "../../src/tools/files/diff.ts";
import { scratch } from "../support/scratch.ts";
import { stage } from "./stage.ts";

const BEFORE = "// top\nconst port = 80;\nlisten(port);\n";
const AFTER = "// top\nconst port = 443;\nlisten(port);\n";
const result = (text, extra) => ({ content: [{ type: "text", text }], isError: false, ...extra });
const reply = (text, extra) => ({ content: [{ type: "text", text }], stopReason: "stop", ...extra });
const plain = (view, width = 80) =>
  view
    .render(width)
    .map((line) => stripTerminalSequences(line).trimEnd())
    .join("\n");

function call(name, args, renderers) {
  const cwd = scratch();
  writeFileSync(join(cwd, "a.ts"), BEFORE);
  return { cwd, view: new views.ToolExecutionComponent(name, "id", args, {}, renderers, { requestRender() {} }, cwd) };
}

beforeEach(() => {
  vi.stubEnv("NO_COLOR", "");
  setCapabilities({ images: null, trueColor: true, hyperlinks: false });
  views.initTheme("dark");
});

describe.each([40, 80, 200])("at %i columns", (columns) => {
  test.each(["dark", "light"])(
    "an edit shows while it streams, with numbers, colours and changed words (%s)",
    async (name) => {
      views.initTheme(name);
      const { tui, draw, screen, cell } = stage(TuiMainScreen, columns, 20);
      const { view } = call("edit", () => ({ path: "a.ts", edits: [{ oldText: "80", newText: "443" }] }));
      tui.addChild(view);
      await draw();
      expect(screen()).toContain("○ edit a.ts  +1 -1");
      expect(screen()).toMatch(
        columns === 200
          ? /2 - const port = 80; +│ 2 \+ const port = 443;/
          : /2 - const port = 80;\n +2 \+ const port = 443;/,
      );
      const backgrounds = ["top", "port = 80", "80", "port = 443", "443"].map((text) => cell(text).getBgColor());
      expect(new Set(backgrounds).size).toBe(5);
      expect(cell("const").getFgColor()).not.toBe(cell("port =").getFgColor());
    },
  );

  test("every view fits, and no escape code in its text reaches the terminal", () => {
    const text = `${"long ".repeat(60)}日本語\x1b[31m\x1b]0;title\x07\0\r\tend`;
    const command = new views.BashExecutionComponent(text, { requestRender() {} });
    command.appendOutput(text);
    const tools = ["read", "write", "edit", "bash", "grep", text].flatMap((name) => {
      const args = {
        path: text,
        content: text,
        command: text,
        pattern: text,
        edits: [{ oldText: "80", newText: text }],
      };
      const [pending, done] = [call(name, args).view, call(name, args).view];
      done.updateResult(result(text));
      return [pending, done];
    });
    const all = [
      ...tools,
      command,
      new views.UserMessageComponent(text),
      new views.AssistantMessageComponent(
        reply(`${text}\n\n\`\`\`js\n${text}\n\`\`\`\n&#27;[31m`, { stopReason: "error", errorMessage: text }),
      ),
      new views.CustomMessageComponent({ customType: text, content: text }),
      new views.CompactionSummaryMessageComponent({ summary: text, tokensBefore: 1 }),
    ];
    for (const expanded of [false, true]) {
      for (const view of all) {
        view.setExpanded(expanded);
        for (const line of view.render(columns)) {
          expect(visibleWidth(line)).toBeLessThanOrEqual(columns);
          expect(line).not.toMatch(/\x1b\[31m|\x1b\]0|[\0\r\n]/);
        }
      }
    }
  });
});

test("an overwrite is a diff, and lines that have not arrived yet are not shown as removed", () => {
  const { view, cwd } = call("write", { path: "a.ts", content: "// top\nconst port = 443;\nlis" });
  expect(plain(view)).toBe("\n ○ write a.ts  +1 -1\n   1   // top\n   2 - const port = 80;\n   2 + const port = 443;");
  view.updateArgs({ path: "a.ts", content: AFTER });
  view.markExecutionStarted();
  writeFileSync(join(cwd, "a.ts"), AFTER);
  view.updateResult(result("Wrote it."));
  expect(plain(view)).toContain("✓ write a.ts  +1 -1");
});

test("a failed edit shows its error and no diff", () => {
  const { view } = call("edit", { path: "a.ts", edits: [{ oldText: "81", newText: "443" }] });
  expect(plain(view)).toContain("+ 443");
  view.updateResult(result("It was not found.", { isError: true }));
  expect(plain(view)).toBe("\n ✗ edit a.ts\n   │ It was not found.");
});

test("side by side, every line is shown once on its side with its true number", () => {
  const file = fc.array(fc.constantFrom("let a = 1", "let a = 2", "call(a)", "call(b, a)", "x", "end"), {
    minLength: 1,
    maxLength: 25,
  });
  fc.assert(
    fc.property(file, file, (before, after) => {
      const rows = parseDiff(generateDiffString(`old\n${before.join("\n")}\n`, `new\n${after.join("\n")}\n`).diff);
      const drawn = drawDiff(rows, 160, {}).map((line) => stripTerminalSequences(line).split("│"));
      for (const [side, lines, hidden] of [
        [0, ["old", ...before], "added"],
        [1, ["new", ...after], "removed"],
      ]) {
        const shown = drawn.map((halves) => /(\d+) . (.*?) *$/.exec(halves[side])).filter(Boolean);
        for (const [, number, text] of shown) expect(text).toBe(lines[number - 1]);
        expect(shown).toHaveLength(rows.filter(({ kind }) => kind !== hidden && kind !== "gap").length);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a command shows its newest lines while it runs, and all of them when expanded", () => {
  const { view } = call("bash", { command: "seq 20" });
  view.markExecutionStarted();
  view.updateResult(result(Array.from({ length: 20 }, (_, line) => line + 1).join("\n")), true);
  expect(plain(view)).toContain("● $ seq 20\n   │ … 15 earlier lines · ctrl+o\n   │ 16\n");
  view.setExpanded(true);
  expect(plain(view)).toContain("│ 1\n   │ 2\n");
});

test("arguments of any shape are drawn without a crash", () => {
  const args = fc.dictionary(
    fc.constantFrom("path", "edits", "content", "command", "offset", "limit", "glob", "oldText", "newText"),
    fc.jsonValue(),
  );
  const cwd = scratch();
  fc.assert(
    fc.property(
      fc.constantFrom("read", "write", "edit", "bash", "grep", "other"),
      fc.oneof(args, fc.jsonValue()),
      (name, given) => {
        expect(plain(new views.ToolExecutionComponent(name, "id", given, {}, undefined, {}, cwd))).toContain("○");
      },
    ),
    { seed: 1, numRuns: 300 },
  );
  expect(plain(call("edit", { edits: [{ oldText: "a", newText: { toString: 1 } }] }).view)).toContain("○");
  expect(plain(call("read", { offset: { valueOf: 1, toString: 1 } }).view)).toContain("○");
});

test("an extension's renderers share state, and a failure of theirs is only reported", () => {
  const { view } = call(
    "todo",
    { id: 7 },
    {
      renderCall(args, theme, { state }) {
        state.id = args.id;
        return new Text(theme.fg("accent", "Todo"), 0, 0);
      },
      renderResult(_, { expanded }, __, { state }) {
        if (expanded) throw new Error("oops");
        return new Text(`added ${state.id}`, 0, 0);
      },
    },
  );
  view.updateResult(result("raw"));
  expect(plain(view)).toBe("\n ✓ Todo\n   added 7");
  view.setExpanded(true);
  expect(plain(view)).toContain("The renderer of todo failed: oops");
});

test("thinking folds, a prompt shows as typed, and transformers rewrite text", () => {
  const message = {
    content: [
      { type: "thinking", thinking: "hmm" },
      { type: "text", text: "yes" },
    ],
    stopReason: "aborted",
  };
  const view = new views.AssistantMessageComponent(message, false, undefined, undefined, 1, [
    (text) => text.toUpperCase(),
  ]);
  expect(plain(view)).toBe("\n HMM\n\n YES\n\n ■ Stopped.");
  view.setHideThinkingBlock(true);
  expect(plain(view)).toContain("▸ Thinking… · ctrl+t\n\n YES");
  expect(plain(new views.UserMessageComponent("open __init__.py"))).toBe("\n ❯ open __init__.py");
});

test("code that streams in is coloured as if it had come whole, through comments and strings", () => {
  const part = `/*\n${" * const in a comment\n".repeat(12)} */\nconst text = \`\n${"return in a string\n".repeat(12)}\`;\n${"call(1, true);\n".repeat(12)}`;
  const text = `\`\`\`ts\n${part}${part}\`\`\``;
  const view = new views.AssistantMessageComponent();
  for (let end = 0; end < text.length + 30; end += 30) {
    view.updateContent(reply(text.slice(0, end)), true);
    view.render(80);
  }
  expect(view.render(80)).toEqual(new views.AssistantMessageComponent(reply(text)).render(80));
});

test("the application's editor gives keys to their handlers, and shows a status in its rule", () => {
  const editor = new views.CustomEditor(
    { terminal: { rows: 24 } },
    { borderColor: String },
    new views.KeybindingsManager(),
  );
  const seen = [];
  editor.onCtrlD = () => seen.push("exit");
  editor.onEscape = () => seen.push("stop");
  editor.onAction("app.message.followUp", () => seen.push(editor.getText()));
  for (const key of ["a", "\x1b\r", "\x01", "\x04", "\x04", "\x1b"]) editor.handleInput(key);
  expect(seen).toEqual(["a", "exit", "stop"]);
  editor.setWorkingStatusIndicator({ getLine: () => "Working" });
  expect(plain(editor, 20)).toMatch(/^── Working ─{9}\n/);
});

test("renderDiff gives an extension numbered lines without padding", () => {
  const text = views.renderDiff(generateDiffString(BEFORE, AFTER).diff);
  expect(stripTerminalSequences(text)).toBe(
    "1   // top\n2 - const port = 80;\n2 + const port = 443;\n3   listen(port);",
  );
});

test.each([
  ["a prompt", () => new views.UserMessageComponent("SAID")],
  ["a reply", () => new views.AssistantMessageComponent(reply("SAID"))],
  ["a call", () => call("bash", { command: "SAID" }).view],
])("an extension can walk and change the children of %s", (_, make) => {
  const view = make();
  const before = plain(view);
  expect(view.children.map((child) => plain(child)).join("\n")).toBe(before);
  const below = new Text("below", 0, 0);
  view.children.unshift(new Text("above", 0, 0));
  view.addChild(below);
  expect(plain(view)).toBe(`above\n${before}\nbelow`);
  view.removeChild(below);
  view.invalidate();
  expect(plain(view)).toBe(`above\n${before}`);
  view.clear();
  expect(plain(view)).toBe("");
});
