import { join } from "node:path";
import { expect, test } from "vitest";
import { toolsOf } from "../bundled/support.ts";
import { PI_PACKAGE, ROOT, world } from "../support/world.ts";

test("--plan goes to pi's plan-mode example where that is installed", async () => {
  const { rein, requests } = await world(["ok"]);
  const run = await rein(["-e", join(PI_PACKAGE, "examples/extensions/plan-mode"), "--plan", "-p", "go"]);
  expect(run).toMatchObject({ code: 0, stderr: "" });
  expect(requests[0].text).toMatch(/plan mode/i);
  expect(toolsOf(requests[0])).not.toContain("submit_plan");
  expect(toolsOf(requests[0])).not.toContain("write");
});

test("todo steps aside for rpiv-todo", async () => {
  const { rein, requests } = await world(["ok"]);
  const run = await rein(["-e", join(ROOT, "peer/node_modules/@juicesharp/rpiv-todo"), "--with", "todo", "-p", "go"]);
  expect(run).toMatchObject({ code: 0, stderr: "" });
  const todos = requests[0].body.tools.filter((tool) => tool.function.name === "todo");
  expect(todos.map((tool) => "action" in tool.function.parameters.properties)).toEqual([true]);
});
