import { expect, test } from "vitest";
import { world } from "../support/world.ts";

const toolsOf = (request) => request.body.tools.map((tool) => tool.function.name);

test.each([
  ["--with", ["--with", "Todo"], {}],
  ["-e", ["-ne", "-e", "builtin:todo"], {}],
  ["rein.features", [], { rein: { features: ["todo"] } }],
  ["extensions", [], { extensions: ["+builtin:todo"] }],
])("%s switches a feature on", async (_name, args, settings) => {
  const { rein, requests } = await world(["hi"], { settings });
  expect(await rein([...args, "-p", "go"])).toMatchObject({ code: 0, stderr: "" });
  expect(toolsOf(requests[0])).toContain("todo");
});
