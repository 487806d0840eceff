import { Editor } from "../../../tui/editor/editor.ts";
import type { TerminalHost } from "../host.ts";
import { editOutside } from "../input/outside.ts";
import { getEditorTheme } from "../views/themes.ts";
import { framed, heading, hint, hintLines } from "./frame.ts";

/** Asks for several lines of text. */
export function editText(
  app: TerminalHost,
  title: string,
  prefill = "",
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { tui, keys, stage } = app.screen;
  return stage.ask<string>(
    (done) => {
      const editor = new Editor(tui, getEditorTheme());
      editor.setText(prefill);
      editor.focused = true;
      editor.onSubmit = done;
      const hints = [
        hint("tui.input.submit", "accept"),
        hint("tui.input.newLine", "new line"),
        hint("app.editor.external", "your editor"),
        hint("tui.select.cancel", "cancel"),
      ];
      return {
        capturesViewportInput: true,
        invalidate() {},
        handleInput(data) {
          if (keys.matches(data, "tui.select.cancel")) done();
          else if (!keys.matches(data, "app.editor.external")) editor.handleInput(data);
          else void app.attempt(() => editor.setText(editOutside(app, editor.getExpandedText())));
        },
        render: (width) =>
          framed([...heading(title, undefined, width), ...editor.render(width - 2), ...hintLines(hints, width)], width),
      };
    },
    { signal, isQuestion: true },
  );
}
