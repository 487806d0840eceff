import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { NODE } from "./agents.js";

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);

function amount(value, unit) {
  if (value === undefined) return "";
  return `${value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 1 : 0 })} ${unit}`.trim();
}

export function printHeader() {
  const version = execFileSync(NODE, ["--version"], { encoding: "utf8" }).trim();
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${version}\n`);
  row(["Workload", "Figure", "pi", "Rein", "Ratio", "Must", "Goal", "Reached"]);
  row(["---", "---", "--:", "--:", "--:", "--:", "--:", "---"]);
}

export function printRow({ title, name, unit, must = 1, goal, pi, rein }) {
  const ratio = pi / rein;
  const reached = ratio >= goal ? "goal" : ratio >= must ? "must" : "**no**";
  const verdict = ratio ? [`${ratio.toFixed(1)}x`, `${must}x`, goal ? `${goal}x` : "", reached] : ["", "", "", ""];
  row([title, name, amount(pi, unit), amount(rein, unit), ...verdict]);
}
