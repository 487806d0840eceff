import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { withOAuth } from "../mcp/remote.ts";
import { mcpWorld, shop } from "../mcp/support.ts";

test.each([
  ["startPi", "rein"],
  ["start", "pi"],
])("a sign-in made by %s is used and renewed by %s", async (first, second) => {
  const remote = await withOAuth(shop());
  const place = await mcpWorld({ "my-shop": { url: remote.url } });
  const { output, done } = place[first](["mcp", "login", "my-shop"], { input: null });
  await fetch(await vi.waitFor(() => /(http:\S+authorize\S+)\n/.exec(output.stdout + output.stderr)[1], 30_000));
  expect((await done).code).toBe(0);
  remote.access.clear();
  expect(await place[second](["mcp", "list"])).toMatchObject({ code: 0 });
  expect(remote.grants).toEqual(["authorization_code", "refresh_token"]);
});

test("mcp add writes what pi writes, and mcp list --json says what pi says", async () => {
  const { command, args } = shop(1);
  const commands = [
    ["shop", "--env", "A=b", "--exposure", "direct", "--description", "Stock", "--", command, ...args],
    ["gone", "--", "no-such-program"],
  ];
  const place = await mcpWorld(undefined);
  const seen = {};
  for (const program of ["pi", "rein"]) {
    for (const words of commands) await place[program](["mcp", "add", ...words]);
    const file = JSON.parse(readFileSync(join(place.agentDir, "mcp.json"), "utf8"));
    const { code, stdout } = await place[program](["mcp", "list", "--json"]);
    seen[program] = { file, code, list: JSON.parse(stdout, (key, value) => (key === "error" ? typeof value : value)) };
  }
  expect(seen.rein).toEqual(seen.pi);
});
