import { closeSync, constants, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { onTestFinished } from "vitest";
import { scratch } from "./scratch.ts";

export const KEYS = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  shiftTab: "\x1b[Z",
  shiftEnter: "\x1b[13;2u",
  altEnter: "\x1b\r",
  altUp: "\x1b[1;3A",
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) & 31),
  paste: (text) => `\x1b[200~${text}\x1b[201~`,
  /** A mouse report for a cell counted from 0: button 0 presses, 32 drags, 64 and 65 turn the wheel up and down. */
  mouse: (button, x, y, release = false) => `\x1b[<${button};${x + 1};${y + 1}${release ? "m" : "M"}`,
};

/** An emulated terminal, and ways to read it. */
export function emulator(columns = 80, rows = 24) {
  const term = new xterm.Terminal({ cols: columns, rows, scrollback: 100_000, allowProposedApi: true });
  const read = (from, count) =>
    Array.from({ length: count }, (_, row) =>
      term.buffer.active
        .getLine(from + row)
        .translateToString(true, 0, term.cols)
        .trimEnd(),
    );
  const lines = () => read(term.buffer.active.baseY, term.rows);
  return {
    term,
    lines,
    screen: () => lines().join("\n").trimEnd(),
    /** The scrollback and the screen. */
    all: () => read(0, term.buffer.active.length).join("\n").trimEnd(),
    /** The cell at which `text` first starts on the screen, for its colours. */
    cell(text) {
      const row = lines().findIndex((line) => line.includes(text));
      if (row < 0) throw new Error(`"${text}" is not on the screen:\n${lines().join("\n")}`);
      return term.buffer.active.getLine(term.buffer.active.baseY + row).getCell(lines()[row].indexOf(text));
    },
  };
}

/** Runs a program in a real pseudo-terminal. It is killed when the test ends. */
export function terminal(program, args, { columns = 80, rows = 24, cwd, env = process.env } = {}) {
  const view = emulator(columns, rows);
  const { TMUX, TERM_PROGRAM, KITTY_WINDOW_ID, ...inherited } = env;
  const pty = spawn(program, args, {
    name: "xterm-256color",
    cols: columns,
    rows,
    cwd,
    env: { COLORTERM: "truecolor", ...inherited },
  });
  // libuv takes a hang-up for the end of the output, and would drop what the program wrote last. This keeps one away.
  const programsEnd = openSync(pty.ptsName, constants.O_WRONLY | constants.O_NOCTTY);
  const watchers = new Set();
  let output = "";
  let ended = false;
  pty.onData((data) => {
    output += data;
    view.term.write(data, () => {
      // Halfway through a frame the screen is in a state that a terminal never shows.
      if (!view.term.modes.synchronizedOutputMode) for (const watcher of watchers) watcher();
    });
  });
  view.term.onData((reply) => ended || pty.write(reply));
  const exited = new Promise((resolve) => {
    pty.onExit((status) => {
      ended = true;
      closeSync(programsEnd);
      view.term.write("", () => resolve(status));
    });
  });
  onTestFinished(() => void (ended || pty.kill("SIGKILL")));

  return {
    ...view,
    pid: pty.pid,
    /** Resolves to `{ exitCode, signal }`. */
    exited,
    /** Every byte that the program has written. */
    output: () => output,
    type: (...keys) => pty.write(keys.join("")),
    kill: (signal) => pty.kill(signal),
    resize(width, height = view.term.rows) {
      view.term.resize(width, height);
      pty.resize(width, height);
    },
    /** Waits until the screen holds a text, matches a pattern or passes a check, and returns it. */
    waitFor(wanted, timeoutMs = 20_000) {
      const holds = (screen) =>
        typeof wanted === "function"
          ? wanted(screen)
          : typeof wanted === "string"
            ? screen.includes(wanted)
            : wanted.test(screen);
      return new Promise((resolve, reject) => {
        const timer = setTimeout(
          () => reject(new Error(`Waited for ${wanted}, but the screen is:\n${view.screen()}`)),
          timeoutMs,
        );
        const check = () => {
          if (!holds(view.screen())) return;
          clearTimeout(timer);
          watchers.delete(check);
          resolve(view.screen());
        };
        watchers.add(check);
        if (!view.term.modes.synchronizedOutputMode) check();
      });
    },
  };
}

/** As `terminal`, with keys that are in the terminal before the program starts. */
export async function typedAhead(keys, program, args, options) {
  const gate = join(scratch(), "gate");
  const wait = 'until [ -e "$0" ]; do sleep 0.01; done; exec "$@"';
  const screen = terminal("/bin/sh", ["-c", wait, gate, program, ...args], options);
  screen.type(keys);
  await screen.waitFor(() => screen.output() === keys.replaceAll(KEYS.enter, "\r\n"));
  writeFileSync(gate, "");
  return screen;
}
