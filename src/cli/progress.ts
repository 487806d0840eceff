import type { Progress } from "../ai/local/model.ts";
import { report } from "../frontends/output.ts";

const WIDTH = 30;

/** Shows a local model's set-up on standard error: a bar on a terminal, and a line for each tenth in a log. */
export function progressReporter(): (progress: Progress) => void {
  const { stderr } = process;
  let [lastMessage, lastStep] = ["", -1];
  return ({ message, done = 0, total, routine }) => {
    if (routine) return;
    if (message !== lastMessage) report(message);
    lastMessage = message;
    if (!total) return;
    const percent = Math.min(100, Math.floor((done / total) * 100));
    const step = stderr.isTTY ? percent : Math.floor(percent / 10);
    if (step === lastStep) return;
    lastStep = step;
    const bar = "#".repeat(Math.round((percent / 100) * WIDTH)).padEnd(WIDTH, ".");
    stderr.write(`[${bar}] ${percent}%${stderr.isTTY && percent < 100 ? "\r" : "\n"}`);
  };
}
