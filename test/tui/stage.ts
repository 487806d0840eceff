import { onTestFinished } from "vitest";
import { emulator } from "../support/terminal.ts";

/** A renderer on an emulated terminal in this process. `draw` shows a frame and returns the bytes that it took. */
export function stage(Renderer, columns, rows, options) {
  const view = emulator(columns, rows);
  let written = "";
  const terminal = {
    get columns() {
      return view.term.cols;
    },
    get rows() {
      return view.term.rows;
    },
    start() {},
    stop() {},
    showCursor() {},
    write(data) {
      written += data;
    },
  };
  const tui = new Renderer(terminal, false, undefined, options);
  tui.start();
  onTestFinished(() => tui.stop({ preserveScreen: true }));
  async function draw(...keys) {
    for (const key of keys) tui.handleTerminalInput(key);
    tui.renderNow();
    const bytes = written;
    written = "";
    await new Promise((resolve) => view.term.write(bytes, resolve));
    return bytes;
  }
  return { ...view, tui, draw };
}

export const fixed = (lines) => ({
  lines,
  invalidate() {},
  render() {
    return this.lines;
  },
});
