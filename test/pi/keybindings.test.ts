// Each of pi's actions, bound to a key that nothing else has, does what its name says.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as ours from "../../src/entry/tui.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, PI_PACKAGE, world } from "../support/world.ts";
import { editorOf, held, KEYS, open } from "../terminal/support.ts";

const theirs = await import(join(PI_PACKAGE, "../pi-tui/dist/index.js"));

const ACTIONS = readFileSync(join(PI_PACKAGE, "docs/keybindings.md"), "utf8").match(/(?<=^\| `)(tui|app)\.[\w.]+/gm);
const MODIFIERS = Object.entries({ super: 9, "alt+super": 11, "ctrl+super": 13, "ctrl+alt+super": 15 });

/** A key of the action's own: its name, and the bytes that a terminal sends for it. */
function keyOf(action) {
  const at = ACTIONS.indexOf(action);
  const [code, [modifiers, mask]] = [97 + (at % 26), MODIFIERS[Math.floor(at / 26)]];
  return { name: `${modifiers}+${String.fromCharCode(code)}`, bytes: `\x1b[${code};${mask}u` };
}
const bindings = (table) => Object.fromEntries(Object.keys(table).map((action) => [action, keyOf(action).name]));

const unstyled = new Proxy({}, { get: () => (text) => text });
const terminal = () => new Proxy({ columns: 40, rows: 20 }, { get: (own, name) => own[name] ?? (() => {}) });
const numbered = (word, length) => Array.from({ length }, (_, at) => `${word} ${at}`);

/** Each makes a component of a toolkit, and gives a way to press its keys and one to read its state. */
const STAGES = {
  editor(kit) {
    const editor = new kit.Editor(new kit.TuiMainScreen(terminal()), { borderColor: String, selectList: unstyled });
    const sent = [];
    editor.onSubmit = (text) => sent.push(text);
    editor.setAutocompleteProvider({
      getSuggestions: async (_lines, _line, _col, { force }) =>
        force ? { prefix: "", items: [{ value: "a" }] } : null,
      applyCompletion: () => ({ lines: ["completed"], cursorLine: 0, cursorCol: 0 }),
    });
    for (const text of ["older\nlines", "old\nlines"]) editor.addToHistory(text);
    editor.setText("first line\none two three\nlast line");
    for (const key of Array(17).fill(KEYS.ctrl("b"))) editor.handleInput(key);
    return [(key) => editor.handleInput(key), () => [editor.getText(), editor.getCursor(), ...sent]];
  },
  list(kit) {
    const list = new kit.SelectList(
      numbered("item", 20).map((value) => ({ value, label: value })),
      4,
      unstyled,
    );
    const ends = [];
    Object.assign(list, { onSelect: () => ends.push("taken"), onCancel: () => ends.push("left") });
    list.setSelectedIndex(10);
    return [(key) => list.handleInput(key), () => [list.getSelectedItem().value, ...ends]];
  },
};

/** The keys pressed for each action: `%` is its own. */
const TOOLKIT = {
  editor: {
    "tui.editor.cursorUp": ["%"],
    "tui.editor.cursorDown": ["%"],
    "tui.editor.historyPrevious": ["%", "%"],
    "tui.editor.historyNext": [KEYS.up, KEYS.up, KEYS.up, KEYS.up, "%"],
    "tui.editor.cursorLeft": ["%"],
    "tui.editor.cursorRight": ["%"],
    "tui.editor.cursorWordLeft": ["%"],
    "tui.editor.cursorWordRight": ["%", "%"],
    "tui.editor.cursorLineStart": ["%"],
    "tui.editor.cursorLineEnd": ["%"],
    "tui.editor.jumpForward": ["%", "l"],
    "tui.editor.jumpBackward": ["%", "l"],
    "tui.editor.pageUp": ["%"],
    "tui.editor.pageDown": ["%"],
    "tui.editor.deleteCharBackward": ["%"],
    "tui.editor.deleteCharForward": ["%"],
    "tui.editor.deleteWordBackward": ["%", "%"],
    "tui.editor.deleteWordForward": ["%", "%"],
    "tui.editor.deleteToLineStart": ["%", "%"],
    "tui.editor.deleteToLineEnd": ["%", "%"],
    "tui.editor.yank": [KEYS.ctrl("k"), KEYS.up, "%"],
    "tui.editor.yankPop": [KEYS.ctrl("k"), KEYS.left, KEYS.ctrl("u"), KEYS.ctrl("y"), "%"],
    "tui.editor.undo": [..."ab cd", "%"],
    "tui.input.newLine": ["%"],
    "tui.input.submit": ["%"],
    "tui.input.tab": ["%"],
  },
  list: {
    "tui.select.up": ["%"],
    "tui.select.down": ["%"],
    "tui.select.pageUp": ["%"],
    "tui.select.pageDown": ["%"],
    "tui.select.confirm": ["%"],
    "tui.select.cancel": ["%"],
  },
};

describe.each(Object.keys(TOOLKIT))("as in pi's %s", (stage) => {
  test.each(Object.entries(TOOLKIT[stage]))("%s", async (action, keys) => {
    async function after(kit, bound) {
      kit.setKeybindings(new kit.KeybindingsManager(kit.TUI_KEYBINDINGS, bound));
      const [press, state] = STAGES[stage](kit);
      for (const key of keys) press(key === "%" ? keyOf(action).bytes : key);
      await new Promise(setImmediate);
      return state();
    }
    const bound = bindings({ [action]: keys });
    expect(await after(ours, bound)).toEqual(await after(theirs, bound));
    expect(await after(ours, bound)).not.toEqual(await after(ours, {}));
  });
});

/** Starts the application with every action of a table bound anew. */
function openWith(table, place, args, options) {
  writeFiles(place.agentDir, { "keybindings.json": bindings(table) });
  return open(place, args, options);
}

/** Presses each action's key in turn. A row has what the screen then shows, and further keys with what they show. */
async function tour(rein, table) {
  for (const [action, [wanted, ...then]] of Object.entries(table)) {
    await rein.press(keyOf(action).bytes, wanted).catch((error) => expect.unreachable(`${action}: ${error.message}`));
    for (const [keys, shown] of then) await rein.press(keys, shown);
  }
}

const ESCAPE = "\x1b[27u";
const lacks = (text) => (screen) => !screen.includes(text);
const CLOSE = [ESCAPE, (screen) => !/escape (close|cancel)/.test(screen)];

test("the transcript's keys", async () => {
  const place = await world(({ index }) => numbered(`- row${index}`, 60).join("\n"));
  const top = (text) => new RegExp(`^.*${text}\\b`);
  const found = (text) => () => rein.screen().includes(text) && rein.cell(text).isInverse();
  const table = {
    "tui.altScreen.top": [/❯ first/],
    "tui.altScreen.nextPrompt": [top("❯ first")],
    "tui.altScreen.pageDown": [top("row0 20")],
    "tui.altScreen.halfPageDown": [top("row0 31")],
    "tui.altScreen.lineDown": [top("row0 32")],
    "tui.altScreen.pageUp": [top("row0 10")],
    "tui.altScreen.lineUp": [top("row0 9")],
    "tui.altScreen.halfPageUp": [top("❯ first")],
    "tui.altScreen.bottom": ["row1 59"],
    "tui.altScreen.previousPrompt": [top("❯ second")],
    "tui.altScreen.search": ["Find:", ["row0 4", found("row0 49")]],
    "tui.altScreen.searchPrevious": [found("row0 48")],
    "tui.altScreen.searchNext": [found("row0 49")],
    "tui.altScreen.searchClose": [lacks("Find:")],
  };
  const rein = openWith(table, place, ["first", "second"]);
  await rein.settled("row1 59");
  await tour(rein, table);
});

test("the keys of a conversation", async () => {
  const files = { "bin/wl-paste": '#!/bin/sh\ncase "$*" in *image*) exit 1;; esac; printf PASTED' };
  const script = [call("bash", { command: "seq 100 140" }), { thinking: "PONDERED", text: "Counted." }, held()];
  const place = await world(script, { files, model: { reasoning: true } });
  chmodSync(join(place.cwd, "bin/wl-paste"), 0o755);
  const env = {
    PATH: `${place.cwd}/bin:${process.env.PATH}`,
    WAYLAND_DISPLAY: "w",
    VISUAL: "",
    EDITOR: "echo EDITED >",
    PI_CLIPBOARD_OSC52: "1",
  };
  const editor = (text) => (screen) => editorOf(screen) === text;
  const table = {
    "app.thinking.toggle": [lacks("PONDERED")],
    "app.tools.expand": ["│ 120"],
    "app.thinking.cycle": ["high"],
    "app.message.copy": [() => rein.output().includes(btoa("Counted."))],
    "app.clipboard.pasteImage": [editor("PASTED")],
    "app.clear": [editor("")],
    "app.editor.external": [editor("EDITED"), [KEYS.enter, /[⠀-⣿]/], ["later", editor("later")]],
    "app.message.followUp": [/later.*to edit/s],
    "app.message.dequeue": [editor("later")],
    "app.interrupt": [(screen) => !/[⠀-⣿]/.test(screen)],
    "app.session.fork": [/Fork.*count/is, CLOSE],
    "app.session.new": [lacks("Counted.")],
  };
  const rein = openWith(table, place, ["count"], { env, rows: 60 });
  await rein.settled("Counted.");
  await tour(rein, table);
});

test("the keys for models", async () => {
  const place = await world();
  const provider = (...ids) => ({
    ...place.model.modelsJson.providers.scripted,
    models: ids.map((id) => ({ id, reasoning: true })),
  });
  writeFiles(place.agentDir, { "models.json": { providers: { near: provider("ant", "bee"), far: provider("cow") } } });
  const table = {
    "app.model.cycleForward": ["Model: near/bee"],
    "app.model.cycleBackward": ["Model: near/ant"],
    "app.model.select": ["type to search", ["cow", /→.*cow/]],
    "app.models.save": [lacks("type to search"), [`/thinking${KEYS.enter}`, "Thinking level"], [KEYS.down, /→.*high/]],
    "app.thinking.save": ["also for new sessions", [`/scoped-models${KEYS.enter}`, "cycle through: all"]],
    "app.models.enableAll": ["cycle through: 3"],
    "app.models.clearAll": ["cycle through: all"],
    "app.models.toggleProvider": [/cycle through: 2.*ant.*bee/s],
    "app.models.reorderDown": [/cycle through: 2.*bee.*ant/s],
    "app.models.reorderUp": [/cycle through: 2.*ant.*bee/s],
  };
  const rein = openWith(table, place, ["--model", "near/ant"]);
  await rein.waitFor(/ of \d+k/);
  await tour(rein, table);
  const saved = JSON.parse(readFileSync(join(place.agentDir, "settings.json"), "utf8"));
  expect(saved).toMatchObject({ defaultModel: "cow", defaultThinkingLevel: "high" });
});

test("the keys of the tree and of the list of sessions", async () => {
  const place = await world(["One.", "Two.", call("bash", { command: "echo RESULT" }), "Done."]);
  for (const prompt of ["oldest", "older"]) await place.rein(["-p", prompt]);
  const tree = (filter, shown, hidden) => (screen) => {
    const [, title, rows = ""] = /Session tree *(\S*)(.*)/s.exec(screen) ?? [];
    return title === filter && rows.includes(shown) && !rows.includes(hidden);
  };
  const table = {
    "app.session.tree": [tree("", "Done.", "setting")],
    "app.tree.editLabel": ["Label", [`MARK${KEYS.enter}`, "[MARK]"]],
    "app.tree.toggleLabelTimestamp": [/\[MARK \d{4}-/],
    "app.tree.foldOrUp": [/→.*you go/, [keyOf("app.tree.foldOrUp").bytes, tree("", "⊞", "Done.")]],
    "app.tree.unfoldOrDown": [tree("", "Done.", "⊞")],
    "app.tree.filter.noTools": [tree("no-tools", "Done.", "RESULT")],
    "app.tree.filter.userOnly": [tree("user-only", "you go", "Done.")],
    "app.tree.filter.cycleBackward": [tree("no-tools", "Done.", "RESULT")],
    "app.tree.filter.labeledOnly": [tree("labeled-only", "Done.", "you go")],
    "app.tree.filter.cycleForward": [tree("all", "setting", "⊞")],
    "app.tree.filter.default": [tree("", "RESULT", "setting")],
    "app.tree.filter.all": [tree("all", "setting", "⊞"), CLOSE],
    "app.session.resume": [/Resume a session.*older.*oldest/s, [KEYS.down, /→ older/]],
    "app.session.togglePath": ["sessions/"],
    "app.session.toggleSort": ["last used first"],
    "app.session.delete": ["Delete this session", [KEYS.enter, /→ oldest/]],
    "app.session.rename": ["Name this session", [`Named${KEYS.enter}`, /→ Named/]],
    "app.session.toggleNamedFilter": [/named, this folder(?!.*open)/s],
    "app.session.deleteNoninvasive": ["Delete this session", [KEYS.enter, "No session here"]],
  };
  const rein = openWith(table, place, ["go"]);
  await rein.settled("Done.");
  await tour(rein, table);
  expect(place.sessionFiles()).toHaveLength(1);
});
