import { readFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { NODE } from "./agents.js";

const SIZE = { cols: 120, rows: 40 };
const PATIENCE_MS = 300_000;

/** Starts a trial's agent in a pseudo-terminal, with an emulator that answers its queries as a terminal would. */
export function inTerminal({ agent, home, cwd, env, defer }, args, { usage } = {}) {
  const report = join(home, "usage.json");
  const probe = usage ? ["--require", join(import.meta.dirname, "usage-probe.cjs")] : [];
  const term = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  const pty = spawn(NODE, [...probe, agent.command, ...args], {
    ...SIZE,
    name: "xterm-256color",
    cwd,
    env: { ...env, COLORTERM: "truecolor", REIN_LOCAL_SERVERS: "", BENCH_USAGE: report },
  });
  // Forking takes longer the larger this process is, which says nothing about the agent.
  const started = performance.now();
  let ended = false;
  const exited = new Promise((resolve) => pty.onExit(resolve)).then(() => {
    ended = true;
  });
  defer(() => {
    if (!ended) pty.kill("SIGKILL");
    return exited;
  });

  function screen() {
    const { active } = term.buffer;
    return Array.from({ length: SIZE.rows }, (_, row) => active.getLine(active.baseY + row).translateToString()).join(
      "\n",
    );
  }
  let onFrame = () => {};
  term.onData((reply) => ended || pty.write(reply));
  pty.onData((data) => {
    // The time is that of the bytes' arrival: the emulator's own delay is not the agent's.
    const arrived = performance.now();
    term.write(data, () => term.modes.synchronizedOutputMode || onFrame(arrived));
  });

  return {
    started,
    type: (keys) => pty.write(keys),
    /** Resolves to the time at which a frame brought `text` on the screen. */
    shown: (text) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(
          () => reject(new Error(`${agent.name} never showed "${text}":\n${screen()}`)),
          PATIENCE_MS,
        );
        onFrame = (arrived) => {
          if (!screen().includes(text)) return;
          clearTimeout(timer);
          onFrame = () => {};
          resolve(arrived);
        };
      }),
    /** Quits as a user would. With `usage`, gives `cpu` in ms and `memory` in MB. */
    async quit() {
      pty.write("\x04");
      await exited;
      return usage && JSON.parse(readFileSync(report, "utf8"));
    },
  };
}
