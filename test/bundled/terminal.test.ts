import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/world.ts";
import { app, held, KEYS, open } from "../terminal/support.ts";
import { toolsOf } from "./support.ts";

const saved = ({ agentDir }) => JSON.parse(readFileSync(join(agentDir, "settings.json"), "utf8")).rein?.features;

test("/features shows the costs, and a switch holds at once and for good", async () => {
  const rein = await app([call("todo", { items: [{ text: "Write the parser", status: "doing" }] }), "On it."]);
  await rein.run("/features", /\[ \] todo +100 /);
  await rein.press(KEYS.down + KEYS.enter, "[x] todo");
  await rein.press(KEYS.escape, "Saved: todo on.");
  expect(saved(rein)).toEqual(["todo"]);
  await rein.run("go", "● Write the parser");
  await rein.settled("On it.");
  await rein.run("/features -todo ask", "Saved: todo off, ask on.");
  expect(rein.screen()).not.toContain("● Write the parser");
  await rein.run("/features nothing", 'no feature "nothing"');
});

test("they are offered once", async () => {
  const first = await app(["Hello."], { ready: "/features adds" });
  const second = open(first);
  await second.run("hi", "Hello.");
  expect(second.screen()).not.toContain("/features adds");
});

test("/plan works while its feature is off, and the plan is approved with one key", async () => {
  const rein = await app([call("submit_plan", { markdown: "1. Rename the flag" }), "Doing it."]);
  await rein.run("/plan rename it", "Approve, and carry it out");
  expect(rein.output()).toContain("until /plan approve or /plan off");
  expect(rein.screen()).toMatch(/Rename the flag.*plan mode/s);
  await rein.press(KEYS.enter, "Doing it.");
  expect(rein.screen()).not.toContain("plan mode\n");
  expect(rein.requests.map((request) => toolsOf(request).includes("submit_plan"))).toEqual([true, false]);
});

test("a subagent's steps show while it works", async () => {
  const report = held("All fine.");
  const script = [call("subagent", { task: "Check a.txt" }), call("read", { path: "a.txt" }), report, "Checked."];
  const rein = await app(script, { args: ["--with", "subagents"], files: { "a.txt": "text" } });
  await rein.run("go", "→ read a.txt");
  report.release();
  await rein.settled("Checked.");
  expect(rein.screen().match(/a\.txt/g)).toHaveLength(2);
});
