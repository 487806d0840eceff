// A small program on the built toolkit: it lists what is submitted, and obeys a few words.
import { getSelectListTheme } from "rein-agent";
import { Container, Editor, matchesKey, ProcessTerminal, Text, TuiAltScreen, TuiMainScreen } from "rein-agent/tui";

const tui = new (process.argv[2] === "fullscreen" ? TuiAltScreen : TuiMainScreen)(new ProcessTerminal());
const notes = new Container();
const editor = new Editor(tui, { borderColor: String, selectList: getSelectListTheme() });
editor.onSubmit = (text) => {
  if (text === "crash") throw new Error("it broke");
  if (text === "exit") process.exit(3);
  if (text === "stop") tui.stop();
  notes.addChild(new Text(`note: ${text}`, 0, 0));
};
tui.addInputListener((data) => {
  if (!matchesKey(data, "ctrl+z")) return undefined;
  tui.suspend();
  return { consume: true };
});
tui.children = [notes, editor];
tui.setFocus(editor);
tui.start();
