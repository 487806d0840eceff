import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { KEYS } from "../../../test/support/terminal.ts";
import { CombinedAutocompleteProvider } from "../complete/combined.ts";
import { FileIndex } from "../complete/file-index.ts";
import { stripTerminalSequences } from "../text/ansi.ts";
import { visibleWidth } from "../text/width.ts";
import { Editor } from "./editor.ts";

const { ctrl, up, down, left, enter, tab, backspace, paste } = KEYS;
const UNDO = "\x1f";

function setUp(provider) {
  const selectList = {
    selectedPrefix: String,
    selectedText: String,
    description: String,
    scrollInfo: String,
    noMatch: String,
  };
  const editor = new Editor({ terminal: { rows: 24 }, requestRender() {} }, { borderColor: String, selectList });
  const sent = [];
  editor.onSubmit = (text) => sent.push(text);
  if (provider) editor.setAutocompleteProvider(provider);
  const press = (...keys) => {
    for (const key of keys) for (const data of key.startsWith("\x1b") ? [key] : key) editor.handleInput(data);
    return editor.getText();
  };
  const shown = (width = 60) => stripTerminalSequences(editor.render(width).join("\n"));
  const sees = (text) => vi.waitFor(() => expect(shown()).toContain(text), { timeout: 20_000, interval: 2 });
  return { editor, sent, press, shown, sees };
}

test.each([
  ["cuts join and come back", ["one two three", ctrl("w"), ctrl("w"), ctrl("a"), ctrl("y")], "two threeone "],
  ["an earlier cut can be swapped in", ["a", ctrl("u"), "b", ctrl("u"), ctrl("y"), "\x1by"], "a"],
  ["undo goes back a word at a time", ["one two", UNDO], "one"],
  ["words stop at punctuation", ["a.bc", "\x1bb", "X", ctrl("a"), "\x1bd"], ".Xbc"],
  ["Ctrl+K at a line's end joins lines", ["a\nb", up, ctrl("k")], "ab"],
  ["Backspace takes a whole emoji", ["a👩‍👩‍👧", backspace], "a"],
  ["a backslash before Enter is a new line", ["a\\", enter, "b", KEYS.shiftEnter], "a\nb\n"],
  ["up and down keep their column", ["abcd\nx\nabcd", left, up, up, "!"], "abc!d\nx\nabcd"],
  ["Ctrl+] jumps to a character", ["hello", ctrl("a"), "\x1d", "o", "_"], "hell_o"],
  ["a paste keeps tabs and loses control codes", [paste("a\tb\r\n\x1b[31mc\x07")], "a\tb\nc"],
])("%s", (_, keys, text) => expect(setUp().press(...keys)).toBe(text));

test("history comes back in order, and the draft is kept", () => {
  const { editor, press } = setUp();
  for (const prompt of ["first", "second"]) editor.addToHistory(prompt);
  expect([press("draft", up, up), press(up), press(up), press(down, down)]).toEqual([
    "second",
    "first",
    "first",
    "draft",
  ]);
});

test("a large paste is one marker, and is sent whole even after a cut and an undo", () => {
  const { press, sent } = setUp();
  const large = "line $&\n".repeat(30);
  expect(press("see ", paste(large))).toBe("see [paste #1 +31 lines]");
  expect(press(backspace)).toBe("see ");
  expect(press(UNDO, ctrl("u"), ctrl("y"), enter)).toBe("");
  expect(sent).toEqual([`see ${large.trim()}`]);
});

test("whatever is pressed, rows fit and the text stays well formed", () => {
  const keys = [
    "a",
    "word ",
    "日",
    "😀",
    "\n",
    up,
    down,
    left,
    KEYS.right,
    backspace,
    UNDO,
    "\x1bb",
    "\x1bd",
    "\x1by",
    paste("x\n".repeat(12)),
    paste("\t"),
    ...[..."adekuwy"].map(ctrl),
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...keys), { maxLength: 60, size: "max" }), (pressed) => {
      const { editor, press } = setUp();
      for (const key of pressed) {
        expect(press(key).isWellFormed()).toBe(true);
        for (const line of editor.render(12)) expect(visibleWidth(line)).toBe(12);
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

const commands = [
  { name: "models" },
  { name: "model", getArgumentCompletions: () => [{ value: "a/sonnet", label: "sonnet 4" }] },
  { name: "quit" },
];

test("Enter completes and sends a command, but sends arguments as typed", async () => {
  const { press, sent, sees } = setUp(new CombinedAutocompleteProvider(commands, scratch()));
  press("/qu");
  await sees("→ quit");
  press(enter, "/model son");
  await sees("sonnet 4");
  press(enter, "/");
  await sees("→ models");
  press("quit", enter);
  expect(sent).toEqual(["/quit", "/model son", "/quit"]);
});

test("@ finds files, goes on inside a folder, and leaves a plain path; Tab completes a path", async () => {
  const folder = scratch();
  writeFiles(folder, { "src/deep/button.ts": "", "my docs/read me.md": "", "node_modules/button.js": "" });
  const { editor, press, sees, shown } = setUp(new CombinedAutocompleteProvider([], folder));
  press("fix @btn");
  await sees("→ button.ts");
  expect(shown()).not.toContain("button.js");
  expect(press(enter)).toBe("fix src/deep/button.ts ");
  press("@docs");
  await sees("→ my docs/");
  press(tab);
  await sees("→ read me.md");
  expect(press(tab)).toBe('fix src/deep/button.ts "my docs/read me.md" ');
  editor.setText("cat ./sr");
  press(tab);
  await sees("cat ./src/");
});

test("a search of 100,000 files finds the name, and lets other work in meanwhile", async () => {
  const files = Array.from({ length: 100_000 }, (_, index) => `packages/p${index % 500}/src/module${index}.ts`);
  const index = new FileIndex(async () => files);
  let interleaved = false;
  setImmediate(() => {
    interleaved = true;
  });
  expect((await index.search("module777.", new AbortController().signal))[0]).toBe("packages/p277/src/module777.ts");
  expect(interleaved).toBe(true);
});

test("matches show while the files are still being listed, and the chosen one stays chosen", async () => {
  const early = ["lib/apple-one.ts", "lib/apple-three.ts"];
  let finish = () => {};
  const listFiles = (onMore) => {
    onMore(early);
    return new Promise((resolve) => (finish = resolve));
  };
  const { press, sees } = setUp(new CombinedAutocompleteProvider([], scratch(), listFiles));
  press("@apple");
  await sees("apple-three.ts");
  press(down);
  finish([...early, "apple.md"]);
  await sees("apple.md");
  expect(press(tab)).toBe("lib/apple-three.ts ");
});

test("a completion that Tab applies at once is announced as a change", async () => {
  const folder = scratch();
  writeFiles(folder, { "notes.md": "" });
  const { editor, press, sees } = setUp(new CombinedAutocompleteProvider([], folder));
  editor.onChange = vi.fn();
  press("no", tab);
  await sees("notes.md");
  expect(editor.onChange).toHaveBeenLastCalledWith(editor.getText());
});

test("a better match that is listed later is chosen, also in a menu that Tab opened", async () => {
  let finish = () => {};
  const listFiles = (onMore) => {
    onMore(["lib/apple-one.ts"]);
    return new Promise((resolve) => (finish = resolve));
  };
  const { editor, press, sees } = setUp(new CombinedAutocompleteProvider([], scratch(), listFiles));
  editor.setText("@apple");
  press(tab);
  await sees("apple-one.ts");
  finish(["lib/apple-one.ts", "apple.md"]);
  await sees("apple.md");
  expect(press(tab)).toBe("apple.md ");
});
